#pragma once

#include "engine/plan/logical/node.h"

// Before it moves any filter, Flink simplifies each filter and projection by what it knows of their rows.
namespace weir {

/// The node's constants, less those of which it knows anything else: it takes that for a contradiction.
Expressions undisputedConstantsOf(const LogicalNode& node, const Session& session);

/// The conditions on rows of `input`, with each test of a column decided where what is known settles it.
Expressions withKnownTestsDecided(Expressions conditions, const LogicalNode& input, const Session& session);

}  // namespace weir
