#pragma once

#include "engine/operators/over/over.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// The calls with OVER of one SELECT. Its columns are the input's, then their results.
class LogicalOver final : public LogicalNode {
 public:
  LogicalOver(LogicalPtr source, std::vector<OverCall> calls);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;

  AggregateCalls aggregateCalls() const;

  const std::vector<OverCall> calls;
};

Schema overSchema(const AggregateCalls& calls, const Schema& input);

/// Adds the input columns that the call and its window read.
void addColumnsOf(const OverCall& over, ColumnSet& columns);
/// The call over a row in which column n is at `places[n]`.
OverCall moved(OverCall over, const ColumnIndexes& places);

}  // namespace weir
