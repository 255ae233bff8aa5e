#pragma once

#include "engine/plan/search/row_counts.h"

namespace weir {

/// What Flink's optimiser reckons that a plan takes. Each figure only breaks ties in the one before.
struct Cost {
  double work = 0;
  double bytes = 0;
  double rows = 0;

  bool isBelow(const Cost& other) const;
};

/// Remembers each node that it is asked about, and keeps it alive.
class Costs {
 public:
  /// With all that is below the node.
  Cost of(const LogicalPtr& node);

 private:
  Cost ownCost(const LogicalPtr& node);

  RowCounts rows_;
  std::map<LogicalPtr, Cost> known_;
};

}  // namespace weir
