#pragma once

#include "engine/plan/logical/calc.h"

// Before it moves any filter, Flink simplifies each filter and projection by what it knows of their rows.
namespace weir {

/// The constants that follow from all that is known of the node's rows, its joins' conditions included.
Expressions undisputedConstantsOf(const LogicalNode& node, const Session& session);

/// Whether the condition adds nothing to a test against literals that the node's rows have passed.
bool isKnownToHold(const ExpressionPtr& condition, const LogicalNode& node, const Session& session);

/// The Calc, with each test of a column decided where what is known of its rows settles it. Null if it has
/// no test.
LogicalPtr withKnownTestsDecided(const LogicalCalc& calc, const Session& session);

/// The same for a join's condition, by what is known of each of its two inputs.
ExpressionPtr withKnownTestsDecided(const ExpressionPtr& condition, const LogicalNodes& inputs,
                                    const Session& session);

}  // namespace weir
