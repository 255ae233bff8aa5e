#pragma once

#include "engine/functions/user_function.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// A user's process function, with the rows of all its outputs. It is given every column.
class LogicalProcess final : public LogicalNode {
 public:
  LogicalProcess(LogicalPtr source, const UserProcess& function, ColumnIndexes key, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;

  const UserProcess& function;
  const ColumnIndexes key;
  const std::vector<UserProcess::Output> outputs;
};

}  // namespace weir
