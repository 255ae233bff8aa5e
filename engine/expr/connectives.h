#pragma once

#include <string_view>

#include "engine/expr/expression.h"

/// Conditions built from conditions that are already simple.
namespace weir {

ExpressionPtr makeTruth(bool truth, Span span = {});
bool isTruth(const Expression& expression, bool truth);

/// The terms of an "AND" or an "OR". Any other condition is its own only term.
Expressions termsUnder(std::string_view connective, const ExpressionPtr& condition);

/// `connective` is "AND" or "OR". Flattens the terms, drops those that repeat or change nothing, and takes
/// what every branch of an OR requires out in front of it, where a join can find its keys.
ExpressionPtr combineTerms(std::string_view connective, const Expressions& terms, Span span);

/// NOT `condition`, pushed inwards as far as it goes: NOT (a > b) is a <= b, even for NaN.
ExpressionPtr pushNotInto(const ExpressionPtr& condition);

/// "IS NULL" or "IS NOT NULL" of `value`. That of arithmetic or a comparison tests only the operands.
ExpressionPtr distributeNullTest(std::string_view test, const ExpressionPtr& value, Span span);

/// Whether Flink's planner takes the call to be NULL exactly when an argument is.
bool isNullWithAnyArgument(const Expression& expression);

/// Whether Flink's planner takes the expression to be a CAST that loses nothing.
bool isLosslessCast(const Expression& expression);

}  // namespace weir
