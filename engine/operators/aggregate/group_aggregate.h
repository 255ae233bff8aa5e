#pragma once

#include <optional>

#include "engine/functions/aggregate_call.h"
#include "engine/operators/buffer/bundle.h"
#include "engine/operators/operator.h"

namespace weir {

/// GROUP BY without a window. Its rows are the keys, then the results.
struct GroupAggregateSpec {
  BundleKey key;
  AggregateCalls calls;
  /// Whether the input may take rows back.
  bool inputUpdates = false;
  bool emitsUpdateBefore = true;
  Ttl ttl;
  /// The size of a mini-batch, or 0 without mini-batch.
  int64_t miniBatchRows = 0;
  /// Under mini-batch: a batch of rows gives one partial result for each key, and those are batched in turn.
  bool inTwoPhases = false;
  /// For a split DISTINCT in two phases: rows, and then their results, are batched by this finer key first.
  std::optional<BundleKey> bucketedKey;
  SessionPtr session;
  Span span;
};

/// Throws an Invalid error for a call that Flink cannot run on this input.
OperatorFactory groupAggregate(GroupAggregateSpec spec);

}  // namespace weir
