#pragma once

#include "engine/expr/expression.h"
#include "engine/expr/session.h"

namespace weir {

/// Folds constants, and applies the rules by which Flink's planner rewrites an expression. The type is kept
/// but for nullability. A part that fails on constants is left to fail at run time, and the CAST that strips
/// a time attribute stays.
ExpressionPtr simplify(const ExpressionPtr& expression, const Session& session);

/// The same for a filter or a join's condition, where NULL counts as FALSE.
ExpressionPtr simplifyCondition(const ExpressionPtr& condition, const Session& session);

/// `x + 0`, `x * 1`, `- -x` and the like as `x`. Anything else is given back.
ExpressionPtr withoutIdentityOperand(const ExpressionPtr& call);

}  // namespace weir
