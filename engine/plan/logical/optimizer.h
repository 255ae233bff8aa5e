#pragma once

#include <functional>

#include "engine/plan/logical/node.h"

namespace weir {

/// Applies every node's rules, from the leaves up, until none applies.
LogicalPtr rewrite(const LogicalPtr& plan, const Session& session);

/// Simplifies each filter, projection and join condition where it stands, and merges projections that stand
/// together.
LogicalPtr withEachCalcSimplified(const LogicalPtr& plan, const Session& session);

/// Narrows each join to what the projection on it reads, from the leaves up. A side of which nothing is
/// needed in the end keeps its first column, and which that is depends on this step.
LogicalPtr withJoinsNarrowedInTurn(const LogicalPtr& plan);
/// The same, ahead of `rewrite`, for a projection that a filter keeps apart from the next one. It shows in a
/// cross join, of whose unused side Flink keeps the first column that is left.
LogicalPtr withCrossJoinsNarrowedUnderFilters(const LogicalPtr& plan);

/// Moves projections down, so that operators carry fewer columns.
LogicalPtr withProjectionsPushed(const LogicalPtr& plan);

LogicalPtr withSetDifferencesWrittenOut(const LogicalPtr& plan, const Session& session);

/// The last pass: it takes out the marks of watermarks and the ranks that are not needed, and merges what
/// then stands together.
LogicalPtr tidied(const LogicalPtr& plan, const Session& session);

using Replacement = std::function<LogicalPtr(const LogicalPtr&)>;

/// The node over `replace` of each of its inputs. The same node if none changes.
LogicalPtr withEachInput(const LogicalPtr& node, const Replacement& replace);
/// Rebuilds the plan from the leaves up, putting `replace(node)` in the place of each node.
LogicalPtr fromLeaves(const LogicalPtr& plan, const Replacement& replace);

/// The first node of the plan that meets the test, or null.
const LogicalNode* findNode(const LogicalNode& plan, bool (*test)(const LogicalNode&));

}  // namespace weir
