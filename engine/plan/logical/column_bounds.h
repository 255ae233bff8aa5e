#pragma once

#include <limits>

#include "engine/functions/aggregate_call.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// What Flink's planner knows of a number from literals, CASE and filters. It does no arithmetic on bounds.
struct Bounds {
  static constexpr double kNone = std::numeric_limits<double>::infinity();

  double least = -kNone;
  double most = kNone;

  bool isOpen() const { return least == -kNone && most == kNone; }
  bool isNeverNegative() const { return least >= 0 && least <= most; }
  /// Flink looks at the upper bound only where there is no lower one.
  bool isNeverPositive() const { return least == -kNone && most <= 0; }
};

Bounds boundsOfLiteral(const ExpressionPtr& literal);
/// As it knows them while it compares the costs of plans.
Bounds earlyBoundsOf(const LogicalNode& node, size_t column);
/// Of the first argument of a call over `input`, in the rows that pass its FILTER.
Bounds boundsOfArgument(const AggregateCall& call, const LogicalNode& input);

}  // namespace weir
