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

/// Each test of one value that the known conditions settle becomes TRUE or FALSE.
ExpressionPtr withTestsDecided(const ExpressionPtr& condition, const Expressions& known,
                               const Session& session);

/// Where Flink makes one test of several, it drops the spaces that end a bound. Throws an Unsupported error
/// for an AND or an OR in which it would.
void requireUnpaddedBounds(const Expression& condition, const Session& session);

/// For an AND or an OR in which NULL counts as FALSE: the tests of each value become one where they can, and
/// a test for NOT NULL goes where a comparison implies it.
ExpressionPtr withRangesMerged(const ExpressionPtr& condition, const Session& session);

}  // namespace weir
