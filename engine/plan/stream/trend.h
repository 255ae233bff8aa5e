#pragma once

#include <optional>
#include <vector>

#include "engine/functions/aggregate_call.h"
#include "engine/plan/logical/column_bounds.h"
#include "engine/types/row.h"

// How Flink's planner expects each column to move when a row is updated. It chooses the Top-N operator by
// this, and whether MIN and MAX need a history. Its rules are not all sound, and weir follows them anyway.
namespace weir {

enum class Trend : uint8_t { Constant, Rising, Falling, Any };

/// One for each column. Empty where Flink takes it that rows can be deleted.
using Trends = std::optional<std::vector<Trend>>;

Trends uniformTrends(size_t width, Trend trend);
/// Of rows that are updated in any way but for their key.
Trends keyedTrends(size_t width, const ColumnIndexes& key);
bool areConstant(const Trends& trends);
bool areConstant(const Trends& trends, const ColumnIndexes& columns);
/// Of an operator that makes no updates of its own, and about whose columns Flink knows no more.
Trends opaqueTrends(const Trends& input, size_t width);

Trends calcTrends(const Trends& input, const Expressions& conditions, const Expressions& projections);
/// Of the keys, then the results. `arguments` tells, for each call, the sign of what is summed.
Trends aggregateTrends(const Trends& input, const ColumnIndexes& keys, const AggregateCalls& calls,
                       const std::vector<Bounds>& arguments);

}  // namespace weir
