#include <algorithm>

#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/search/rules.h"

namespace weir {
namespace {

bool onlyCopies(const LogicalCalc& calc) {
  return std::ranges::all_of(calc.projections, [&](const ExpressionPtr& value) {
    return isPlainCopy(*value, calc.input()->columns);
  });
}

/// What a join's conditions read, once its left columns are `values` over a row of `width`.
Expressions followedBy(Expressions values, size_t width, const LogicalNode& right) {
  for (size_t column = 0; column < right.columns.size(); ++column)
    values.push_back(makeColumn(width + column, right.columns[column].type));
  return values;
}

/// Semi and anti joins over a filter, once they pass on all that it reads. `values` are their former columns.
struct Widened {
  LogicalPtr joins;
  Expressions conditions;
  Expressions values;
};

/// Empty if the node is no such thing. Without `filters`, the conditions are left to the caller.
std::optional<Widened> widened(const LogicalNode& node, bool filters) {
  const auto* calc = node.as<LogicalCalc>();
  if (calc != nullptr && onlyCopies(*calc) && !calc->conditions.empty()) {
    const ColumnSet read = calc->columnsRead();
    const LogicalPtr source = filters ? filter(calc->input(), calc->conditions) : calc->input();
    const LogicalPtr picked = selectColumns(source, read.list());
    const LogicalPtr merged = picked->as<LogicalCalc>()->mergedWithInput();
    return Widened{merged ? merged : picked, read.narrow(calc->conditions), read.narrow(calc->projections)};
  }
  const auto* semi = node.as<LogicalJoin>();
  const bool passes = calc != nullptr ? onlyCopies(*calc) : semi != nullptr && isSemiOrAnti(semi->kind);
  std::optional<Widened> below = passes ? widened(*node.input(), filters) : std::nullopt;
  if (!below) return std::nullopt;
  if (calc != nullptr) {
    below->values = substitute(calc->projections, below->values);
    return below;
  }
  const LogicalPtr& tested = semi->inputs[kRightSide];
  Joining moved = *semi;
  moved.conditions =
      substitute(semi->conditions, followedBy(below->values, below->joins->columns.size(), *tested));
  below->joins = std::make_shared<LogicalJoin>(below->joins, tested, std::move(moved), semi->span);
  return below;
}

LogicalPtr overWidenedJoins(const LogicalCalc& calc, bool filtersBelow) {
  const std::optional<Widened> below =
      calc.input()->as<LogicalJoin>() == nullptr ? std::nullopt : widened(*calc.input(), filtersBelow);
  if (!below) return nullptr;
  Expressions conditions = substitute(calc.conditions, below->values);
  if (!filtersBelow)
    conditions.insert(conditions.begin(), below->conditions.begin(), below->conditions.end());
  return calc.with(below->joins, std::move(conditions), substitute(calc.projections, below->values));
}

}  // namespace

LogicalPtr withFilterAfterSemiJoins(const LogicalCalc& calc) { return overWidenedJoins(calc, false); }

LogicalPtr withFilterColumnsInSemiJoins(const LogicalCalc& calc) { return overWidenedJoins(calc, true); }

LogicalPtr belowInnerJoin(const LogicalJoin& semi) {
  if (!isSemiOrAnti(semi.kind)) return nullptr;
  const auto* calc = semi.input()->as<LogicalCalc>();
  if (calc != nullptr && !onlyCopies(*calc)) return nullptr;
  const auto* inner = (calc == nullptr ? semi.input() : calc->input())->as<LogicalJoin>();
  if (inner == nullptr || inner->kind != JoinKind::Inner || inner->right == Joining::Right::Versioned)
    return nullptr;

  const LogicalPtr& tested = semi.inputs[kRightSide];
  const size_t width = inner->columns.size();
  const Expressions values =
      followedBy(calc == nullptr ? referencesTo(inner->columns) : calc->projections, width, *tested);
  Joining moved = semi;
  moved.conditions = substitute(semi.conditions, values);
  ColumnSet read = ColumnSet::none(width + tested->columns.size());
  read.add(moved.conditions);
  const bool readsLeft = !read.slice(0, inner->leftWidth()).list().empty();
  const bool readsRight = !read.slice(inner->leftWidth(), width - inner->leftWidth()).list().empty();
  if (readsLeft == readsRight || read.slice(width, tested->columns.size()).list().empty()) return nullptr;

  const size_t side = readsLeft ? kLeftSide : kRightSide;
  const auto otherWidth = static_cast<ptrdiff_t>(inner->inputs[otherSide(side)]->columns.size());
  for (ExpressionPtr& condition : moved.conditions)
    condition = shiftColumns(condition, -otherWidth, readsLeft ? width : 0);
  LogicalNodes inputs = inner->inputs;
  inputs[side] = std::make_shared<LogicalJoin>(inputs[side], tested, std::move(moved), semi.span);
  const LogicalPtr joined = inner->withInputs(std::move(inputs));
  return calc == nullptr ? joined : calc->withInputs({joined});
}

LogicalPtr belowCopies(const LogicalJoin& semi) {
  const auto* calc = isSemiOrAnti(semi.kind) ? semi.input()->as<LogicalCalc>() : nullptr;
  if (calc == nullptr || !onlyCopies(*calc)) return nullptr;
  const auto [source, copies] = beforeProjections(*calc);
  if (!source) return nullptr;
  const LogicalPtr& tested = semi.inputs[kRightSide];
  Joining moved = semi;
  moved.conditions = substitute(semi.conditions, followedBy(copies, source->columns.size(), *tested));
  return project(std::make_shared<LogicalJoin>(source, tested, std::move(moved), semi.span), copies,
                 namesOf(semi.columns), calc->span);
}

}  // namespace weir
