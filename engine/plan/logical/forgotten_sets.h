#pragma once

#include "engine/plan/logical/node.h"

// As Flink makes a semi or an anti join of a correlated subquery, it forgets the grouping sets in it.
namespace weir {

/// The plan with each aggregate grouped by the keys of all its sets. A subquery within it is not yet a join
/// when Flink does this, and so is spared.
LogicalPtr groupedByAllKeys(const LogicalPtr& plan);

/// Throws an Unsupported error if the plan tells its grouping sets apart, as GROUPING does.
void requireUnreadSetNumbers(const LogicalNode& plan);

}  // namespace weir
