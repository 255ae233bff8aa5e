#include "engine/plan/bind/self_comparisons.h"

#include <algorithm>

#include "engine/expr/connectives.h"
#include "engine/expr/value_ranges.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/bind/expression.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/decorrelate.h"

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

/// A CAST to a column's own type leaves no trace in the plan, but hides the column from this rule.
bool isWrittenInCast(const Expression& column, const ast::Expr& written) {
  if (const auto* cast = std::get_if<ast::Cast>(&written.node);
      cast != nullptr && !cast->isTry && cast->operand->span.begin == column.span.begin)
    return true;
  return std::ranges::any_of(childrenOf(written),
                             [&](const ast::Expr* part) { return isWrittenInCast(column, *part); });
}

/// TRY_CAST to a column's own type is dropped before this rule is tried.
const Expression& withoutIdleCast(const Expression& value) {
  return value.isCallTo("TRY_CAST") && value.type == value.arguments[0]->type ? *value.arguments[0] : value;
}

struct Decider {
  bool comparesOneColumn(const Expression& condition) const {
    if (!isComparison(condition) || !condition.type.nullable) return false;
    const Expression& one = withoutIdleCast(*condition.arguments[0]);
    const Expression& other = withoutIdleCast(*condition.arguments[1]);
    return one.isColumn() && other.isColumn() && (!needsTwoNames || one.column != other.column) &&
           areOneColumn(input, one.column, other.column) && !isWrittenInCast(one, written) &&
           !isWrittenInCast(other, written);
  }

  ExpressionPtr decided(const ExpressionPtr& condition) const {
    if (!comparesOneColumn(*condition)) {
      Expressions parts = condition->arguments;
      for (ExpressionPtr& part : parts) part = decided(part);
      return parts == condition->arguments ? condition : withArguments(*condition, std::move(parts));
    }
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

  const LogicalNode& input;
  const ast::Expr& written;
  std::vector<Diagnostic>& warnings;
  bool needsTwoNames = false;
};

/// Flink makes a join of such a subquery before it tries this rule, and simplifies its filter soundly.
bool isCorrelatedInSelectList(const LogicalCalc& filtered, const QueryContext& context) {
  return context.outer != nullptr && context.outer->clause == kSelectListClause &&
         std::ranges::any_of(filtered.conditions, [](const ExpressionPtr& one) { return readsOuter(*one); });
}

}  // namespace

LogicalPtr withSelfComparisonsDecided(const LogicalPtr& filtered, const ast::Expr& where,
                                      const QueryContext& context) {
  const auto* calc = filtered->as<LogicalCalc>();
  if (calc == nullptr || isCorrelatedInSelectList(*calc, context)) return filtered;
  const Decider decider{*calc->input(), where, context.statement.warnings};
  Expressions conditions = calc->conditions;
  for (ExpressionPtr& condition : conditions) condition = decider.decided(condition);
  return conditions == calc->conditions ? filtered : calc->with(calc->input(), conditions, calc->projections);
}

Expressions withSelfComparisonsDecided(Expressions conditions, const LogicalJoin& paired, JoinKind kind,
                                       const ast::Expr& on, const QueryContext& context) {
  const Decider decider{paired, on, context.statement.warnings, true};
  for (const size_t side : {kLeftSide, kRightSide}) {
    const ColumnIndexes columns = columnRange(paired.offsetOf(side), paired.inputs[side]->columns.size());
    for (ExpressionPtr& condition : conditions) {
      if (!keepsUnmatched(kind, side) && readsOnly(*condition, columns))
        condition = decider.decided(condition);
    }
  }
  return conditions;
}

}  // namespace weir
