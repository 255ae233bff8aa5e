#include "engine/plan/logical/union.h"

#include <utility>

#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/values.h"

namespace weir {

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
