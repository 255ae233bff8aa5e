#pragma once

#include "engine/catalog/table.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// A table's stored rows, with every column.
class LogicalScan final : public LogicalNode {
 public:
  LogicalScan(TablePtr table, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;

  const TablePtr table;
  /// Sorted. Empty if the table has none.
  ColumnIndexes primaryKey;
  /// Whether a projection came between it and its watermark, once the watermark is gone from the plan.
  bool wasProjected = false;
};

/// Where Flink's optimiser holds a table's watermark to be made: above its computed columns. No filter moves
/// below it, and most rules see no key through it. It is gone from the plan that operators are chosen from.
class LogicalWatermark final : public LogicalNode {
 public:
  LogicalWatermark(LogicalPtr source, size_t timeColumn);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
  /// As `narrowed`, which Flink does here only where it pays.
  std::optional<Pruned> keeping(ColumnSet needed) const;
  /// Its input, for a plan in which the source makes the watermark.
  LogicalPtr pushedIntoScan() const;

  const size_t timeColumn;
};

/// The value of each of a table's columns, computed ones too, over its stored row.
Expressions columnValues(const Table& table);

/// The table as a query sees it, with its computed columns.
LogicalPtr scanTable(const TablePtr& table, Span span);

}  // namespace weir
