#pragma once

#include "engine/expr/expression.h"
#include "engine/expr/session.h"

// Flink's planner holds the tests of one value against literals as one set of ranges. It reckons as if there
// were values between any two, even of a whole number.
namespace weir {

/// One of =, <>, <, <=, > and >=.
bool isComparison(const Expression& test);

/// The one value that the condition compares with literals, or tests for NOT NULL, through any ANDs and ORs.
/// Null for any other condition.
ExpressionPtr valueTestedBy(const Expression& condition);

/// The lower and the upper bound that some tests of one value come to. Empty if they come to anything else.
Expressions asOneRange(const Expressions& conjuncts, const Session& session);

/// Each test of one value that the known conditions settle becomes FALSE, or a test for NOT NULL.
ExpressionPtr withTestsDecided(const ExpressionPtr& condition, const Expressions& known,
                               const Session& session);

/// Whether it is a text literal that ends in a space.
bool isPaddedText(const Expression& value);
/// Where Flink merges the tests of any value, it writes the others anew, without the spaces that end a bound.
/// Throws an Unsupported error if it would in this AND or OR, whose simplified `operands` are given.
void requireUnpaddedBounds(const Expression& condition, const Expressions& operands, const Session& session);
/// Throws an Unsupported error for a condition under IS NULL that wants a value both NULL and in a list.
void requireSatisfiableUnderNullTest(const Expression& tested);

/// For an AND or an OR in which NULL counts as FALSE: the tests of each value become one where they can, and
/// a test for NOT NULL goes where a comparison implies it.
ExpressionPtr withRangesMerged(const ExpressionPtr& condition, const Session& session);

}  // namespace weir
