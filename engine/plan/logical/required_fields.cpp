#include "engine/plan/logical/required_fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/expr/connectives.h"
#include "engine/expr/missing_item.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"

namespace weir {
namespace {

bool holdsRequiredField(const LogicalNode& node, size_t column);

/// `node` gives the columns that the value reads. Null for a join's condition.
bool isNullWithRequiredField(const Expression& value, const LogicalNode* node) {
  if (value.isColumn()) return node != nullptr && holdsRequiredField(*node, value.column);
  const auto isSuch = [&](const ExpressionPtr& operand) { return isNullWithRequiredField(*operand, node); };
  return isRequiredField(value) || ((isNullWithAnyArgument(value) || isLosslessCast(value)) &&
                                    std::ranges::any_of(value.arguments, isSuch));
}

bool holdsRequiredField(const LogicalNode& node, size_t column) {
  const auto* calc = node.as<LogicalCalc>();
  if (calc == nullptr) return false;
  const Expression& value = *calc->projections[column];
  return value.isColumn() ? holdsRequiredField(*node.input(), value.column)
                          : isNullWithRequiredField(value, nullptr);
}

void checkEach(const Expressions& expressions, const LogicalNode* input, std::vector<Diagnostic>& warnings) {
  for (const ExpressionPtr& part : expressions) {
    checkEach(part->arguments, input, warnings);
    const auto isSuch = [&](const ExpressionPtr& operand) {
      return isNullWithRequiredField(*operand, input);
    };
    const bool isTest = part->kind == Expression::Kind::Call && part->function->name.starts_with("IS ");
    if (!isTest || std::ranges::none_of(part->arguments, isSuch)) continue;
    const std::string_view test = part->function->name;
    if (test.ends_with("DISTINCT FROM") || test == "IS NOT TRUE" || test == "IS NOT FALSE") {
      throwUnsupported(
          part->span, fmt::format("{} on a NOT NULL field of a ROW that may be NULL", test),
          "Flink overlooks that NULL here (quirk field-of-null-row-is-not-null); test the ROW itself");
    }
    if (!test.ends_with(" NULL")) continue;
    warnings.push_back(
        {"Flink takes a NOT NULL field never to be NULL, even where its ROW is (quirk "
         "field-of-null-row-is-not-null)",
         part->span.locate(), "weir does the same; test the ROW itself"});
  }
}

}  // namespace

void checkTestsOfRequiredFields(const LogicalNode& plan, std::vector<Diagnostic>& warnings) {
  for (const LogicalPtr& input : plan.inputs) checkTestsOfRequiredFields(*input, warnings);
  if (const auto* join = plan.as<LogicalJoin>()) checkEach(join->conditions, nullptr, warnings);
  if (const auto* calc = plan.as<LogicalCalc>()) {
    checkEach(calc->conditions, plan.input().get(), warnings);
    checkEach(calc->projections, plan.input().get(), warnings);
  }
}

}  // namespace weir
