#pragma once

#include <map>
#include <optional>

#include "engine/plan/logical/node.h"

namespace weir {

class LogicalAggregate;
class LogicalJoin;

/// How many rows Flink's optimiser guesses that a node gives, for tables without statistics. Remembers each
/// node that it is asked about, and keeps it alive.
class RowCounts {
 public:
  double of(const LogicalPtr& node);
  /// Known only for a table's key and for counts.
  std::optional<double> distinctValues(const LogicalPtr& node, const ColumnIndexes& columns);
  /// Flink drops the columns that a Calc does not read in a step of its own, if it then guesses that the Calc
  /// has fewer rows to compute from. This is their share, if so.
  std::optional<double> shareAfterProjection(const LogicalCalc& calc);

 private:
  double guess(const LogicalPtr& node);
  double ofAggregate(const LogicalAggregate& aggregate);
  double ofJoin(const LogicalJoin& join);
  double ofSemiJoin(const LogicalJoin& join);
  /// The share of its tables' rows that filters have left.
  double shareLeft(const LogicalPtr& node);

  std::map<LogicalPtr, double> known_;
};

}  // namespace weir
