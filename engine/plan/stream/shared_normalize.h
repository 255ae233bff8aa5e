#pragma once

#include <optional>

#include "engine/plan/stream/translate.h"

namespace weir {

/// The conditions of `calc` that move into the normalisation of the scan below it, along with its choice of
/// columns. Where a statement reads the table twice, Flink hopes to share one operator: it moves only the
/// conditions that all readers have, and if there are none it moves nothing at all.
std::optional<Expressions> movedConditions(const LogicalCalc& calc, const LogicalNode& statement);

/// Conditions that nobody wrote, over the scan's columns, which Flink adds to those when it mistakes one
/// reader's normalisation for another's. Warns of them, and throws where the mistake crashes its planner.
Expressions misplacedConditions(const LogicalCalc& calc, const StreamContext& context);

/// A filter above a window function comes to stand on the table too, once the function is merged with its
/// aggregate. Throws an Unsupported error where it may then be moved twice.
void requireNoSharedFilterOverWindows(const LogicalScan& scan, const LogicalNode& statement);

}  // namespace weir
