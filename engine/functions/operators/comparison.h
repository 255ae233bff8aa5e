#pragma once

#include "engine/expr/expression.h"

namespace weir {

/// Whether it is an IS NOT DISTINCT FROM of two numbers, or of two timestamps, that were written in different
/// types. weir has cast them to one, as it does for =, and Flink has not.
bool isNullSafeTestOfTwoTypes(const Expression& test);
/// The opposite of such a test, or of an IS DISTINCT FROM like it. Null for any other.
ExpressionPtr negatedTestOfTwoTypes(const Expression& test);

}  // namespace weir
