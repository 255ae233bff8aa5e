#pragma once

#include "engine/plan/logical/node.h"

namespace weir {

/// Throws an Unsupported error for a join that a setting has Flink reorder, or run with its multi-way
/// operator. Either changes the changelog.
void requireUsualJoins(const LogicalNode& plan, const Options& settings);

}  // namespace weir
