#pragma once

#include "engine/plan/logical/node.h"

namespace weir {

/// A filter may move below grouping sets if it tests only keys that are in every set. Flink looks for the
/// keys' places in the result among the sets' places in the input, and so can take a rolled-up key for one of
/// those. Throws an Unsupported error where it can. The plan's filters must have moved, and its columns not.
void requireFiltersStayAboveSets(const LogicalNode& plan);

}  // namespace weir
