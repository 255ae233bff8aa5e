#pragma once

#include "engine/plan/logical/node.h"

namespace weir {

struct SetDifference {
  bool intersects = false;
  bool all = false;
  /// Whether Flink has moved a projection below it that leaves out some of what was to be compared.
  bool lostColumns = false;
};

/// INTERSECT or EXCEPT, of two inputs whose columns have the same types but for nullability.
class LogicalSetDifference final : public LogicalNode, public SetDifference {
 public:
  LogicalSetDifference(LogicalNodes operands, SetDifference difference, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
  LogicalPtr rewritten(const Session& session) const override;
  LogicalPtr absorbing(Expressions& conditions, const Session& session) const override;
  LogicalPtr projectingEachInput(const LogicalCalc& above) const override;

  /// As Flink writes it with other operations, once filters and projections have moved.
  LogicalPtr writtenOut(const Session& session) const;
};

}  // namespace weir
