#pragma once

#include "engine/plan/stream/aggregate.h"

namespace weir {

/// For an aggregate that has just taken over the window function at `span`. Flink goes on to try the same
/// with one directly below. Throws where that fails, or succeeds.
void requirePlannableStack(const PlannedAggregate& aggregate, Span span);

}  // namespace weir
