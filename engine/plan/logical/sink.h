#pragma once

#include "engine/catalog/table.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// The root of a statement's plan. Its columns are the written row, which its input's can be stored in.
class LogicalSink final : public LogicalNode {
 public:
  LogicalSink(LogicalPtr source, TablePtr table, Schema written, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;

  const TablePtr table;  ///< Null for a bare SELECT.
};

}  // namespace weir
