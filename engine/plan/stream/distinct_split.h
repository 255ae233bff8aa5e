#pragma once

#include "engine/plan/stream/aggregate.h"

namespace weir {

/// `table.optimizer.distinct-agg.split.enabled` makes two aggregates of one that has a DISTINCT. The first
/// also groups by a bucket of the distinct value, and the second adds the buckets up.
class DistinctSplit {
 public:
  static bool applies(const AggregateCalls& calls, const Session& session);
  /// False where only keys would be put into buckets.
  static bool hasBuckets(const PlannedAggregate& whole);

  /// `whole` must be prepared. `source` is its logical input.
  DistinctSplit(const PlannedAggregate& whole, const LogicalNode& source, const Session& session);

  /// Its keys are those of the whole, and then the buckets.
  const PlannedAggregate& partial() const { return partial_; }
  /// For each of its calls, the call of the whole that it is a part of.
  const AggregateCalls& origins() const { return origins_; }
  /// The second aggregate, over the operator that runs the first.
  PlannedAggregate total(const StreamPtr& partials) const;
  /// The columns of the whole, from the operator that runs the second. Any further columns of that follow.
  StreamPtr results(const StreamPtr& totals) const;

 private:
  std::vector<ColumnIndexes> addBuckets(const LogicalNode& source);
  void keepEachCallToItsSet(const std::vector<ColumnIndexes>& sets,
                            const std::vector<ColumnIndexes>& setOfCall);
  bool isWrittenAsEventTime(const Expression& argument) const;
  AggregateCall rebound(AggregateCall call, std::string_view function) const;

  PlannedAggregate whole_;
  PlannedAggregate partial_;
  AggregateCalls origins_;
  Schema written_;
  const Session& session_;
};

}  // namespace weir
