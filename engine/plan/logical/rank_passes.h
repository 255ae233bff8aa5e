#pragma once

#include "engine/plan/logical/node.h"

// Flink finds a Top-N only after its other rules have run, which see an OVER and a filter instead.
namespace weir {

/// Turns each ROW_NUMBER that stands under a filter on its range into a LogicalRank. Throws an Invalid error
/// for a range without an end.
LogicalPtr withRanks(const LogicalPtr& plan, const Session& session);

/// Drops the columns that a Top-N does not need, directly before it and no further down.
LogicalPtr withRanksNarrowed(const LogicalPtr& plan);

/// For a Top-N that gives a rank which is constant, or which `needed` lacks: the same without computing it.
/// Otherwise null.
LogicalPtr withoutNeedlessRank(const LogicalPtr& node, const ColumnSet& needed);

}  // namespace weir
