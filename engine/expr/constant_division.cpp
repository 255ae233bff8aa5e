#include "engine/expr/constant_division.h"

#include "engine/base/error.h"
#include "engine/expr/simplify.h"

namespace weir {
namespace {

bool isConstant(const Expression& expression) {
  const auto isRead = [](const Expression& part) {
    return part.isColumn() || part.kind == Expression::Kind::OuterColumn;
  };
  return !anyPart(expression, isRead) && isDeterministic(expression);
}

/// Whether Flink has made a literal of a constant before it computes any.
bool isLiteralAlready(const Expression& constant) {
  if (constant.isCallTo("CAST")) return isLiteralAlready(*constant.arguments[0]);
  return constant.isLiteral() || constant.isCallTo("CASE") || constant.isCallTo("NULLIF") ||
         constant.isCallTo("COALESCE");
}

bool isNull(const Expression& value) { return value.isLiteral() && value.literal.isNull(); }

bool isDivision(const Expression& part) { return part.isCallTo("/"); }

void checkLargestConstants(const Expression& expression) {
  if (!isConstant(expression)) {
    for (const ExpressionPtr& argument : expression.arguments) checkLargestConstants(*argument);
  } else if (isDivision(expression) && !isNull(*expression.arguments[0]) &&
             !isLiteralAlready(*expression.arguments[1])) {
    throwInvalid(
        expression.span, "Flink's planner crashes on a constant that is divided by a computed one",
        "write the divisor as a number, or take the column in: `x * 180 / PI()` for `x * (180 / PI())`");
  }
}

}  // namespace

void requireLiteralDivisors(const Expressions& expressions) {
  for (const ExpressionPtr& expression : expressions) {
    if (anyPart(*expression, isDivision))
      checkLargestConstants(*transform(expression, withoutIdentityOperand));
  }
}

}  // namespace weir
