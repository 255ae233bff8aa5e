#pragma once

#include <vector>

#include "engine/base/error.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// In a WHERE, Flink decides each comparison of a column with itself as if no value were NULL. This does the
/// same to the plan that ends in the WHERE, and warns where the column allows NULL.
LogicalPtr withSelfComparisonsDecided(const LogicalPtr& filtered, std::vector<Diagnostic>& warnings);

}  // namespace weir
