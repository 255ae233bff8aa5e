#pragma once

#include <optional>

#include "engine/functions/aggregate_call.h"
#include "engine/plan/logical/window_function.h"

namespace weir {

struct Aggregation {
  ColumnIndexes keys;
  /// With several grouping sets, the keys that each has, as positions in `keys`. Otherwise empty.
  std::vector<ColumnIndexes> sets;
  /// Tests of the keys, by position, that each row must pass in each set before it is aggregated.
  Expressions setConditions;
  std::optional<Windowing> legacyWindow;
  std::vector<AggregateCall> calls;
  /// From a STATE_TTL hint.
  std::optional<int64_t> ttlMs;
  /// Flink drops unused calls only once a node of its own makes the sets, which then hides the input.
  bool hasSetsWrittenOut = false;
  /// Whether calls that nobody reads were dropped. Flink's rules still see the projection that left them out.
  bool hasLostCalls = false;
  /// Whether Flink has no projection below it, as it is written with each of its input's columns in turn.
  bool readsInputAsItIs = false;
};

/// GROUP BY. Its columns are the keys; the number of the grouping set, if it has several; the three
/// columns of a legacy window, if it has one; and the calls' results.
class LogicalAggregate final : public LogicalNode, public Aggregation {
 public:
  LogicalAggregate(LogicalPtr source, Aggregation aggregation, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
  LogicalPtr rewritten(const Session& session) const override;
  LogicalPtr absorbing(Expressions& conditions, const Session& session) const override;

  size_t firstResultColumn() const { return columns.size() - calls.size(); }
  /// Positions in `keys`.
  ColumnIndexes keysInEverySet() const;
  /// Whether it has a SUM or an AVG. Flink then also tries it with all its calls made simpler.
  bool hasCallsToExpand() const;
  /// The position of the key that the call gives for every group, as MAX of a key does.
  std::optional<size_t> keyGivenBy(const AggregateCall& call) const;
  /// The input columns that it reads.
  ColumnSet columnsRead() const;
  /// The same over a row in which input column n is `values[n]`. Each that it reads must be a column.
  Aggregation reading(const Expressions& values) const;
  /// Over an input that has just the columns that it reads.
  LogicalPtr withOwnInput() const;

 private:
  LogicalPtr withoutConstantKeys() const;
};

/// As Flink first writes an aggregate: one without calls is left out where each group can have only one row.
LogicalPtr makeAggregate(const LogicalPtr& input, Aggregation aggregation, Span span);
/// SELECT DISTINCT *.
LogicalPtr distinct(const LogicalPtr& input, Span span);

/// Until operators are chosen, a function that picks one of its values passes on a time attribute as one.
Column columnOf(const AggregateCall& call, const Schema& input);

/// Adds the input columns that the calls read.
void addColumnsOf(const std::vector<AggregateCall>& calls, ColumnSet& columns);
/// The calls with `values[n]` in the place of column n.
std::vector<AggregateCall> substitute(std::vector<AggregateCall> calls, const Expressions& values);
/// The calls over a row that is cut down to `kept`.
std::vector<AggregateCall> narrow(std::vector<AggregateCall> calls, const ColumnSet& kept);
std::string toSql(const AggregateCall& call, const Schema& input);

}  // namespace weir
