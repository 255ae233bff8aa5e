#include "engine/plan/logical/column_bounds.h"

#include <algorithm>

#include "engine/expr/coercion.h"
#include "engine/expr/kernel.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/rank.h"
#include "engine/plan/logical/sort.h"
#include "engine/plan/logical/union.h"

namespace weir {
namespace {

constexpr Bounds kNoValues{Bounds::kNone, -Bounds::kNone};

Bounds either(Bounds one, Bounds other) {
  return {std::min(one.least, other.least), std::max(one.most, other.most)};
}
Bounds both(Bounds one, Bounds other) {
  return {std::max(one.least, other.least), std::min(one.most, other.most)};
}

/// A comparison widens a column, where Flink compares it as it is.
bool isColumnOrWidened(const Expression& value, size_t column) {
  if (value.isCallTo("CAST")) return isColumnOrWidened(*value.arguments[0], column);
  return value.isColumn() && value.column == column;
}

Bounds boundsWhere(const Expression& condition, size_t column) {
  if (condition.isCallTo("AND") || condition.isCallTo("OR")) {
    const bool all = condition.isCallTo("AND");
    Bounds bounds = all ? Bounds() : kNoValues;
    for (const ExpressionPtr& part : condition.arguments)
      bounds = (all ? both : either)(bounds, boundsWhere(*part, column));
    return bounds;
  }
  if (condition.arguments.size() != 2) return {};
  const bool columnFirst = condition.arguments[1]->isLiteral();
  const ExpressionPtr& literal = condition.arguments[columnFirst ? 1 : 0];
  if (!literal->isLiteral() || !isColumnOrWidened(*condition.arguments[columnFirst ? 0 : 1], column))
    return {};
  const Bounds point = boundsOfLiteral(literal);
  const bool less = condition.isCallTo("<") || condition.isCallTo("<=");
  if (!less && !condition.isCallTo(">") && !condition.isCallTo(">="))
    return condition.isCallTo("=") ? point : Bounds();
  return less == columnFirst ? Bounds{.most = point.most} : Bounds{.least = point.least};
}

/// Whether Flink has yet to find its window aggregates and Top-Ns, or has found them.
enum class Stage : uint8_t { Early, Late };

Bounds boundsOfColumn(const LogicalNode& node, size_t column, Stage stage);

Bounds boundsOfValue(const ExpressionPtr& value, const LogicalNode& input, Stage stage) {
  if (value->isLiteral()) return boundsOfLiteral(value);
  if (value->isColumn()) return boundsOfColumn(input, value->column, stage);
  if (!value->isCallTo("CASE")) return {};
  Bounds bounds = boundsOfValue(value->arguments.back(), input, stage);
  for (size_t i = 1; i < value->arguments.size(); i += 2)
    bounds = either(bounds, boundsOfValue(value->arguments[i], input, stage));
  return bounds;
}

bool isWindowBound(const LogicalNode& node, size_t column) {
  if (const auto* calc = node.as<LogicalCalc>())
    return calc->projections[column]->isColumn() &&
           isWindowBound(*node.input(), calc->projections[column]->column);
  return node.as<LogicalWindowFunction>() != nullptr && column >= node.input()->columns.size();
}

/// Flink knows none of an aggregate over windows.
Bounds boundsOfAggregate(const LogicalAggregate& aggregate, size_t column, Stage stage) {
  const auto isBound = [&](size_t key) { return isWindowBound(*aggregate.input(), key); };
  if (aggregate.legacyWindow || (stage == Stage::Late && std::ranges::count_if(aggregate.keys, isBound) >= 2))
    return {};
  if (column < aggregate.keys.size())
    return boundsOfColumn(*aggregate.input(), aggregate.keys[column], stage);
  if (column < aggregate.firstResultColumn()) return {};
  const AggregateCall& call = aggregate.calls[column - aggregate.firstResultColumn()];
  if (call.name() == "COUNT") return {.least = 0};
  if (call.name() != "SUM" && call.name() != "$SUM0") return {};
  const Bounds each = boundsOfValue(call.arguments[0], *aggregate.input(), stage);
  if (each.isNeverNegative()) return {.least = each.least};
  return each.isNeverPositive() ? each : Bounds();
}

Bounds boundsOfColumn(const LogicalNode& node, size_t column, Stage stage) {
  if (const auto* calc = node.as<LogicalCalc>()) {
    const ExpressionPtr& value = calc->projections[column];
    Bounds bounds = boundsOfValue(value, *node.input(), stage);
    if (!value->isColumn()) return bounds;
    for (const ExpressionPtr& condition : calc->conditions)
      bounds = both(bounds, boundsWhere(*condition, value->column));
    return bounds;
  }
  if (const auto* aggregate = node.as<LogicalAggregate>())
    return boundsOfAggregate(*aggregate, column, stage);
  if (node.as<LogicalUnion>() != nullptr) {
    Bounds bounds = kNoValues;
    for (const LogicalPtr& input : node.inputs)
      bounds = either(bounds, boundsOfColumn(*input, column, stage));
    return bounds;
  }
  if (node.as<LogicalOver>() != nullptr && stage == Stage::Early && column < node.input()->columns.size())
    return boundsOfColumn(*node.input(), column, stage);
  const bool joins = node.as<LogicalJoin>() != nullptr;
  if (!joins && node.as<LogicalRank>() == nullptr && node.as<LogicalSort>() == nullptr) return {};
  const size_t width = node.input()->columns.size();
  if (column < width) return boundsOfColumn(*node.input(), column, stage);
  return joins ? boundsOfColumn(*node.inputs.back(), column - width, stage) : Bounds{.least = 1};
}

}  // namespace

Bounds boundsOfLiteral(const ExpressionPtr& literal) {
  if (literal->literal.isNull()) return kNoValues;
  if (!literal->type.isNumber()) return {};
  const double number = evaluateConstant(*makeCast(literal, DataType::of(TypeKind::Double)), {}).asFloating();
  return {number, number};
}

Bounds earlyBoundsOf(const LogicalNode& node, size_t column) {
  return boundsOfColumn(node, column, Stage::Early);
}

Bounds boundsOfArgument(const AggregateCall& call, const LogicalNode& input) {
  const ExpressionPtr& argument = call.arguments[0];
  const Bounds bounds = boundsOfValue(argument, input, Stage::Late);
  const auto* calc = input.as<LogicalCalc>();
  if (!call.filter || calc == nullptr || !argument->isColumn()) return bounds;
  const Expression& value = *calc->projections[argument->column];
  if (!value.isColumn()) return bounds;
  return both(bounds, boundsWhere(*calc->projections[call.filter->column], value.column));
}

}  // namespace weir
