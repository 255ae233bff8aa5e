#pragma once

#include "engine/plan/logical/node.h"

namespace weir {

/// Flink's optimiser guesses how many values the keys of each aggregate and join have. It can crash where a
/// key comes from an aggregate of a column that grouping sets also roll up, and where they roll up a copy of
/// another key. Throws an Unsupported error for those.
void requireGuessableKeys(const LogicalNode& plan);

}  // namespace weir
