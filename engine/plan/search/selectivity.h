#pragma once

#include "engine/plan/search/row_counts.h"

namespace weir {

/// The share of the node's rows that Flink's optimiser guesses to meet all the conditions. It has three ways
/// of guessing, and the kind of node picks one.
double shareMeeting(const Expressions& conditions, const LogicalPtr& node, RowCounts& rows);

/// The same where it knows nothing of the columns.
double shareMeeting(const Expressions& conditions);
/// The same by the kind of each test alone.
double roughShareMeeting(const Expressions& conditions);

}  // namespace weir
