#pragma once

#include "engine/plan/logical/node.h"

// The statements in which Flink cannot take a correlation out.
namespace weir {

bool isCorrelatedUnnest(const LogicalNode& node);
bool isDecorrelatedJoin(const LogicalNode& node);

/// Whether the plan has an UNNEST, a temporal join or a lookup join, which Flink holds as correlations too.
bool hasLateralJoin(const LogicalNode& plan);

/// Flink's general decorrelation gives up on a statement that has such a join anywhere. Throws an Invalid
/// error if a subquery of this one needs it.
void requireDecorrelatable(const LogicalPtr& plan, const Session& session);

}  // namespace weir
