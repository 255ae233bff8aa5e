#pragma once

#include "engine/plan/logical/node.h"

namespace weir {

/// Rows written out in the SQL. Their expressions read no column.
class LogicalValues final : public LogicalNode {
 public:
  LogicalValues(Schema schema, std::vector<Expressions> rows, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;

  const std::vector<Expressions> rows;
  /// Those in which Flink sees that no value repeats.
  ColumnIndexes uniqueColumns;
  /// Whether Flink has put this in the place of a side of a cross join.
  bool replacesJoinedRows = false;
};

LogicalPtr emptyRelation(Schema schema, Span span);
bool isEmptyRelation(const LogicalNode& node);

}  // namespace weir
