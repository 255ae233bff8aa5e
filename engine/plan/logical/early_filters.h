#pragma once

#include <vector>

#include "engine/base/error.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// In a statement with an UNNEST or a correlated subquery, Flink moves filters once before its other rules
/// run, and by other rules: it copies none to the other side of a join, and only then can one pass an UNNEST
/// or a temporal join.
/// It also drops the check that a subquery over one aggregated row gives one row. Any other statement is
/// returned as it is.
LogicalPtr withEarlyFilters(const LogicalPtr& statement, const Session& session,
                            std::vector<Diagnostic>& warnings);

}  // namespace weir
