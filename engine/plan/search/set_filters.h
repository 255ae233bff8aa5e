#pragma once

#include <vector>

#include "engine/base/error.h"
#include "engine/plan/logical/calc.h"

// A filter may move below grouping sets if it tests only keys that are in every set. Flink looks for the
// keys' places in the result among the sets' places in the input, and so can take a rolled-up key for one of
// those.
namespace weir {

/// The forms of the Calc in which such a filter has moved.
LogicalNodes withConditionsBeforeSets(const LogicalCalc& calc, const Session& session);

/// Warns of each filter that can move. Whether it does depends on costs, and so on a table's connector too.
void warnOfConditionsBeforeSets(const LogicalNode& plan, const Session& session,
                                std::vector<Diagnostic>& warnings);

}  // namespace weir
