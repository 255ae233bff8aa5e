#pragma once

#include "engine/plan/logical/node.h"

namespace weir {

/// Where Flink guesses that fewer rows pass a filter over a projection than over the ROW_NUMBER under that,
/// it keeps the projection, and then does not find the Top-N. Throws an Unsupported error for that.
void requireVisibleRanks(const LogicalNode& plan);

}  // namespace weir
