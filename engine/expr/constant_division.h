#pragma once

#include "engine/expr/expression.h"

namespace weir {

/// Flink's planner works out each largest constant part of an expression. If that part is a division, it
/// takes the divisor for a literal, and crashes on any other. Throws an Invalid error for such a part.
void requireLiteralDivisors(const Expressions& expressions);

}  // namespace weir
