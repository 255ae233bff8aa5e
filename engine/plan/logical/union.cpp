#include "engine/plan/logical/union.h"

#include <algorithm>
#include <utility>

#include "engine/base/error.h"
#include "engine/expr/value_ranges.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/values.h"

namespace weir {
namespace {

bool isRowNumber(const LogicalNode& node, size_t column) {
  if (const auto* calc = node.as<LogicalCalc>())
    return calc->projections[column]->isColumn() &&
           isRowNumber(*node.input(), calc->projections[column]->column);
  const auto* over = node.as<LogicalOver>();
  return over != nullptr && column + 1 == node.columns.size() &&
         over->calls.back().call.name() == "ROW_NUMBER";
}

/// Flink casts an operand's column that only another operand lets be NULL. A single test of the column sheds
/// that CAST again, but a range or a list keeps it, and is then no bound of a Top-N.
void requirePlainRankTests(const LogicalUnion& all, const Expressions& conditions) {
  std::vector<size_t> tests(all.columns.size());
  for (const ExpressionPtr& condition : conditions) {
    const ExpressionPtr value = valueTestedBy(*condition);
    if (!value || !value->isColumn() || condition->isCallTo("IS NOT NULL")) continue;
    const size_t column = value->column;
    tests[column] += condition->isCallTo("OR") ? 2U : 1U;
    if (tests[column] < 2 || !all.columns[column].type.nullable) continue;
    if (std::ranges::none_of(all.inputs,
                             [&](const LogicalPtr& operand) { return isRowNumber(*operand, column); }))
      continue;
    throwUnsupported(condition->span,
                     "a range or a list of ranks, after a UNION with a column that can be NULL",
                     "Flink then loses sight of the Top-N; test the rank before the UNION");
  }
}

}  // namespace

LogicalUnion::LogicalUnion(LogicalNodes operands, Span span) : LogicalNode(std::move(operands), span) {
  columns = combinedSchema(inputs);
  constants = input()->constants;
  constants.resize(columns.size());
  for (const LogicalPtr& operand : inputs) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const ExpressionPtr constant = operand->constants.empty() ? nullptr : operand->constants[i];
      if (constants[i] && !(constant && sameExpression(*constant, *constants[i]))) constants[i] = nullptr;
    }
  }
}

LogicalPtr LogicalUnion::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalUnion>(std::move(newInputs), span);
}

LogicalPtr LogicalUnion::rewritten(const Session& /*session*/) const {
  LogicalNodes live = inputs;
  if (std::erase_if(live, [](const LogicalPtr& operand) { return isEmptyRelation(*operand); }) == 0)
    return nullptr;
  if (live.empty()) return emptyRelation(columns, span);
  live[0] = project(live[0], referencesTo(live[0]->columns), namesOf(columns));
  return live.size() == 1 ? live[0] : withInputs(std::move(live));
}

LogicalPtr LogicalUnion::absorbing(Expressions& conditions, const Session& /*session*/) const {
  requirePlainRankTests(*this, conditions);
  return withInputs(filterEach(inputs, std::exchange(conditions, {})));
}

LogicalPtr LogicalUnion::projectingEachInput(const LogicalCalc& above) const {
  return withInputs(projectEach(inputs, above));
}

Schema combinedSchema(const LogicalNodes& operands) {
  Schema schema = operands.front()->columns;
  for (const LogicalPtr& operand : operands) {
    for (size_t i = 0; i < schema.size(); ++i) schema[i].type.nullable |= operand->columns[i].type.nullable;
  }
  return schema;
}

LogicalNodes filterEach(LogicalNodes operands, const Expressions& conditions) {
  for (LogicalPtr& operand : operands) operand = filter(operand, conditions);
  return operands;
}

LogicalNodes projectEach(LogicalNodes operands, const LogicalCalc& projection) {
  for (LogicalPtr& operand : operands) operand = projection.withInputs({operand});
  return operands;
}

}  // namespace weir
