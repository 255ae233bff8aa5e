#pragma once

#include <vector>

#include "engine/base/error.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// Flink takes a NOT NULL field of a row that may be NULL never to be NULL. Warns of each IS NULL that it so
/// decides, and throws an Unsupported error for the other tests that it gets wrong. The plan must be as it
/// was bound, since the rules take those tests out.
void checkTestsOfRequiredFields(const LogicalNode& plan, std::vector<Diagnostic>& warnings);

}  // namespace weir
