#pragma once

#include "engine/plan/logical/node.h"

namespace weir {

/// UNION ALL of inputs whose columns have the same types, but for nullability.
class LogicalUnion final : public LogicalNode {
 public:
  LogicalUnion(LogicalNodes operands, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
  LogicalPtr rewritten(const Session& session) const override;
  LogicalPtr absorbing(Expressions& conditions, const Session& session) const override;
  LogicalPtr projectingEachInput(const LogicalCalc& above) const override;
};

/// The columns of rows that come from any of the operands.
Schema combinedSchema(const LogicalNodes& operands);
LogicalNodes filterEach(LogicalNodes operands, const Expressions& conditions);
LogicalNodes projectEach(LogicalNodes operands, const LogicalCalc& projection);

}  // namespace weir
