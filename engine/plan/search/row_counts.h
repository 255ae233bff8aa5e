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

 private:
  double guess(const LogicalPtr& node);
  double ofAggregate(const LogicalAggregate& aggregate);
  double ofJoin(const LogicalJoin& join);
  double ofSemiJoin(const LogicalJoin& join);
  /// Known only for a table's key.
  std::optional<double> distinctValues(const LogicalPtr& node, const ColumnIndexes& columns);
  /// The share of its tables' rows that filters have left.
  double shareLeft(const LogicalPtr& node);

  std::map<LogicalPtr, double> known_;
};

/// The share of rows that it guesses to meet all the conditions.
double shareMeeting(const Expressions& conditions);

}  // namespace weir
