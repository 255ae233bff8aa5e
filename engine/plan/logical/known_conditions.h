#pragma once

#include "engine/plan/logical/node.h"

// Before it moves any filter, Flink simplifies each filter and projection by what it knows of their rows.
namespace weir {

/// The constants that follow from all that is known of the node's rows, its joins' conditions included.
Expressions undisputedConstantsOf(const LogicalNode& node, const Session& session);

/// The conditions on rows of `input`, with each test of a column decided where what is known settles it.
Expressions withKnownTestsDecided(Expressions conditions, const LogicalNode& input, const Session& session);

}  // namespace weir
