#pragma once

#include <map>

#include "engine/functions/aggregate_call.h"
#include "engine/plan/logical/calc.h"

namespace weir {

/// Collects an aggregate's calls, without repeats, and computes their arguments before it.
class CallCollector {
 public:
  /// The first call's result will be in `firstColumn`.
  CallCollector(ColumnAppender inputs, size_t firstColumn, const Session& session)
      : inputs(std::move(inputs)), firstColumn_(firstColumn), session_(session) {}

  /// Gives the call's value, over the aggregate's columns.
  ExpressionPtr add(AggregateCall call);
  /// The same, after one round of expandAggregate.
  ExpressionPtr addExpanded(const AggregateCall& call);

  ColumnAppender inputs;
  AggregateCalls calls;

 private:
  std::map<std::string, std::vector<size_t>> positions_;  // In `calls`, by text.
  size_t firstColumn_;
  const Session& session_;
};

}  // namespace weir
