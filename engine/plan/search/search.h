#pragma once

#include "engine/plan/logical/node.h"

namespace weir {

/// Once a needless outer join is gone, a projection can pass an INTERSECT ALL or an EXCEPT ALL below it, and
/// so change what is compared. The search comes too late for that, as it sees those written out.
LogicalPtr withoutIdleJoinsOnDifferences(const LogicalPtr& plan);

/// Flink tries some rules and keeps what they give only where it reckons that cheaper. The choice shows in
/// the changes that a job emits, so this makes the same one: for each part of the plan, the cheapest of the
/// forms that the rules lead to.
LogicalPtr cheapestPlan(const LogicalPtr& plan, const Session& session);

}  // namespace weir
