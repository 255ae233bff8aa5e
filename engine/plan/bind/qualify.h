#pragma once

#include "engine/plan/bind/binder.h"
#include "engine/plan/logical/over.h"

namespace weir {

/// The condition of a QUALIFY as Flink's planner has it, with its faults. `items` are what the SELECT gives.
/// Both are over the columns of `over`.
ExpressionPtr asFlinkQualifies(const ExpressionPtr& condition, const Expressions& items,
                               const LogicalOver& over, const BindContext& context);

}  // namespace weir
