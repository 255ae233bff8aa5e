#include "engine/plan/bind/self_comparisons.h"

#include "engine/expr/connectives.h"
#include "engine/expr/value_ranges.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"

namespace weir {
namespace {

/// Two names may stand for one column, which shows once the filter has moved below their projection. In
/// moving below an aggregate it is simplified soundly.
bool areOneColumn(const LogicalNode& node, size_t one, size_t other) {
  if (one == other) return true;
  if (const auto* join = node.as<LogicalJoin>()) {
    const size_t side = one < join->leftWidth() ? kLeftSide : kRightSide;
    const size_t offset = join->offsetOf(side);
    return (one < join->leftWidth()) == (other < join->leftWidth()) &&
           !keepsUnmatched(join->kind, otherSide(side)) &&
           areOneColumn(*node.inputs[side], one - offset, other - offset);
  }
  const auto* calc = node.as<LogicalCalc>();
  return calc != nullptr && node.input()->as<LogicalAggregate>() == nullptr &&
         calc->projections[one]->isColumn() && calc->projections[other]->isColumn() &&
         areOneColumn(*node.input(), calc->projections[one]->column, calc->projections[other]->column);
}

ExpressionPtr decided(const ExpressionPtr& condition, const LogicalNode& input,
                      std::vector<Diagnostic>& warnings) {
  Expressions parts = condition->arguments;
  if (isComparison(*condition) && parts[0]->isColumn() && parts[1]->isColumn() &&
      areOneColumn(input, parts[0]->column, parts[1]->column)) {
    if (!condition->type.nullable) return condition;
    const bool holds = condition->function->name.ends_with('=');
    if (holds) {
      warnings.push_back(
          {"both sides are one column, so Flink takes this for TRUE, even where that is NULL "
           "(quirk null-equals-itself)",
           condition->span.locate(),
           "if two tables have the column, name each; to drop NULLs, write IS NOT NULL"});
    }
    return makeTruth(holds, condition->span);
  }
  for (ExpressionPtr& part : parts) part = decided(part, input, warnings);
  return parts == condition->arguments ? condition : withArguments(*condition, std::move(parts));
}

}  // namespace

LogicalPtr withSelfComparisonsDecided(const LogicalPtr& filtered, std::vector<Diagnostic>& warnings) {
  const auto* calc = filtered->as<LogicalCalc>();
  if (calc == nullptr) return filtered;
  Expressions conditions = calc->conditions;
  for (ExpressionPtr& condition : conditions) condition = decided(condition, *calc->input(), warnings);
  return conditions == calc->conditions ? filtered : calc->with(calc->input(), conditions, calc->projections);
}

}  // namespace weir
