#pragma once

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/translate.h"

namespace weir {

/// In which order a row is repeated for grouping sets: as they are listed, or by their input columns.
enum class SetOrder : uint8_t { AsGiven, OfInput };

/// An aggregate while its operator is being chosen.
struct PlannedAggregate {
  StreamPtr input;
  ColumnIndexes keys;
  AggregateCalls calls;
  Span span;
  /// After `prepare`: the columns that are keys in only some grouping sets.
  ColumnIndexes rolledUp = {};

  /// The keys, then the results. None is a time attribute.
  Schema columns() const;
  /// What every kind of aggregate says of itself.
  OperatorPlan describe() const;

  /// Makes ready for an operator. It reads the clock for processing-time columns, and with `sets`, which hold
  /// positions in `keys`, repeats each row for each set and adds the set's number as a last key.
  void prepare(const std::vector<ColumnIndexes>& sets, SetOrder order = SetOrder::AsGiven);
  /// After `prepare`: keeps the rows that meet conditions on the keys, which they read by position.
  void filterByKeys(const Expressions& conditions);
};

/// Null unless the aggregate groups by the window that `input` carries.
StreamPtr translateWindowAggregate(const LogicalAggregate& aggregate, const StreamPtr& input,
                                   const StreamContext& context);
StreamPtr translateLegacyWindowAggregate(const LogicalAggregate& aggregate, const StreamPtr& input,
                                         const StreamContext& context);

}  // namespace weir
