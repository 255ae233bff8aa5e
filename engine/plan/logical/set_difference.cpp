#include "engine/plan/logical/set_difference.h"

#include <utility>

#include "engine/base/error.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/logical/unnest.h"
#include "engine/plan/logical/values.h"

namespace weir {
namespace {

ExpressionPtr weightOf(std::optional<int64_t> weight) {
  return makeLiteral(weight ? Value::integer(*weight) : Value(), DataType::of(TypeKind::BigInt));
}

/// Flink casts a column that only the other side lets be NULL, and its rules do not look through that.
LogicalPtr castLike(const LogicalPtr& operand, const LogicalNode& other) {
  Expressions values = referencesTo(operand->columns);
  for (size_t column = 0; column < values.size(); ++column) {
    if (!values[column]->type.nullable && other.columns[column].type.nullable)
      values[column] = makeColumn(column, values[column]->type.withNullable(true));
  }
  return project(operand, std::move(values), namesOf(operand->columns));
}

LogicalPtr distinctMatches(const LogicalPtr& left, const LogicalPtr& right, JoinKind kind,
                           const Session& session, Span span) {
  const Expressions both = referencesTo(joinedSchema(JoinKind::Inner, left->columns, right->columns));
  const size_t width = left->columns.size();
  Expressions conditions;
  for (size_t column = 0; column < width; ++column) {
    conditions.push_back(
        makeCall("IS NOT DISTINCT FROM", {both[column], both[width + column]}, session, span));
  }
  return distinct(makeJoin(castLike(left, *right), right, kind, std::move(conditions), span), span);
}

/// Each distinct row of both inputs, and then `function` of each of the weights that its copies are given.
LogicalPtr tally(const LogicalNodes& inputs, const BothSides<Expressions>& weights, std::string_view function,
                 const Session& session, Span span) {
  const size_t width = inputs[kLeftSide]->columns.size();
  std::vector<std::string> names = namesOf(inputs[kLeftSide]->columns);
  names.resize(width + weights[kLeftSide].size(), "weight");
  LogicalNodes weighted;
  for (const size_t side : {kLeftSide, kRightSide}) {
    Expressions values = referencesTo(inputs[side]->columns);
    values.insert(values.end(), weights[side].begin(), weights[side].end());
    weighted.push_back(project(inputs[side], std::move(values), names));
  }
  const LogicalPtr all = std::make_shared<LogicalUnion>(std::move(weighted), span);
  Aggregation byRow{.keys = columnRange(0, width)};
  for (const ExpressionPtr& weight : referencesTo(all->columns, columnRange(width, names.size() - width))) {
    const AggregateCall call{
        .function = findAggregateFunction(function), .arguments = {weight}, .span = span};
    byRow.calls.push_back(bindAggregate(call, false, session));
  }
  return std::make_shared<LogicalAggregate>(all, std::move(byRow), span);
}

/// The compared columns of each row, as many times as `copies` says.
LogicalPtr repeat(const LogicalSetDifference& difference, const LogicalPtr& tallied,
                  const ExpressionPtr& copies, const Session& session) {
  const size_t width = difference.columns.size();
  ColumnAppender appender(filter(tallied, {makeCall(">", {copies, weightOf(0)}, session, difference.span)}));
  ColumnIndexes kept = columnRange(0, width);
  kept.push_back(appender.add(copies));
  const LogicalNodes& operands = difference.inputs;
  const LogicalPtr cast = difference.withInputs({castLike(operands[kLeftSide], *operands[kRightSide]),
                                                 castLike(operands[kRightSide], *operands[kLeftSide])});
  const Unnesting repetition{.collection = makeColumn(width, copies->type),
                             .lostColumns = difference.lostColumns,
                             .copiesOnce = isUniqueBy(*cast, columnRange(0, width))};
  return selectColumns(
      std::make_shared<LogicalUnnest>(selectColumns(appender.finish(), kept), repetition, difference.span),
      columnRange(0, width));
}

}  // namespace

LogicalSetDifference::LogicalSetDifference(LogicalNodes operands, SetDifference difference, Span span)
    : LogicalNode(std::move(operands), span), SetDifference(difference) {
  columns = combinedSchema(inputs);
  constants = input()->constants;
}

LogicalPtr LogicalSetDifference::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalSetDifference>(std::move(newInputs),
                                                static_cast<const SetDifference&>(*this), span);
}

LogicalPtr LogicalSetDifference::rewritten(const Session& /*session*/) const {
  const bool isEmpty =
      isEmptyRelation(*inputs[kLeftSide]) || (intersects && isEmptyRelation(*inputs[kRightSide]));
  if (isEmpty) return emptyRelation(columns, span);
  if (!isEmptyRelation(*inputs[kRightSide])) return nullptr;
  return all ? input() : distinct(input(), span);
}

LogicalPtr LogicalSetDifference::absorbing(Expressions& conditions, const Session& /*session*/) const {
  return withInputs(filterEach(inputs, std::exchange(conditions, {})));
}

/// Flink takes every operation with ALL for one that a projection may pass.
LogicalPtr LogicalSetDifference::projectingEachInput(const LogicalCalc& above) const {
  if (!all) return nullptr;
  ColumnSet copied = ColumnSet::none(columns.size());
  for (const ExpressionPtr& value : above.projections) {
    if (value->isColumn()) copied.add(value->column);
    if (isDeterministic(*value)) continue;
    throwUnsupported(value->span,
                     "a clock or a random value that is selected from an INTERSECT ALL or an EXCEPT ALL",
                     "Flink computes it first, and compares the rows by it too");
  }
  return std::make_shared<LogicalSetDifference>(
      projectEach(inputs, above), SetDifference{intersects, all, lostColumns || !copied.isAll()}, span);
}

LogicalPtr LogicalSetDifference::writtenOut(const Session& session) const {
  if (!all) {
    return distinctMatches(inputs[kLeftSide], inputs[kRightSide],
                           intersects ? JoinKind::Semi : JoinKind::Anti, session, span);
  }
  if (!intersects) {
    const LogicalPtr tallied =
        tally(inputs, {Expressions{weightOf(1)}, Expressions{weightOf(-1)}}, "SUM", session, span);
    return repeat(*this, tallied, referencesTo(tallied->columns).back(), session);
  }
  const LogicalPtr tallied =
      tally(inputs, {Expressions{weightOf(1), weightOf({})}, Expressions{weightOf({}), weightOf(1)}}, "COUNT",
            session, span);
  const Expressions counts = referencesTo(tallied->columns, columnRange(columns.size(), 2));
  return repeat(*this, tallied, makeCall("LEAST", counts, session, span), session);
}

}  // namespace weir
