#include "engine/plan/logical/decorrelation_limits.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/plan/logical/decorrelate.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/sort.h"
#include "engine/plan/logical/unnest.h"

namespace weir {
namespace {

/// The join that brings in the outer query's values has the span of the whole `subquery`, and those do not
/// count.
bool readsLimit(const LogicalNode& node, Span subquery) {
  if (const auto* sort = node.as<LogicalSort>(); sort != nullptr && sort->limit) return true;
  if (node.as<LogicalJoin>() != nullptr && node.span.file == subquery.file &&
      node.span.begin == subquery.begin && node.span.end == subquery.end)
    return readsLimit(*node.input(), subquery);
  return std::ranges::any_of(node.inputs,
                             [&](const LogicalPtr& input) { return readsLimit(*input, subquery); });
}

bool isDecorrelatedOverLimit(const LogicalNode& node) {
  return isDecorrelatedJoin(node) && readsLimit(*node.inputs[kRightSide], node.span);
}

}  // namespace

bool isCorrelatedUnnest(const LogicalNode& node) {
  const auto* unnest = node.as<LogicalUnnest>();
  return unnest != nullptr && !readsOnly(*unnest->collection, {});
}

bool isDecorrelatedJoin(const LogicalNode& node) {
  return node.as<LogicalJoin>() != nullptr && node.as<LogicalJoin>()->decorrelated;
}

bool hasLateralJoin(const LogicalNode& plan) {
  const auto isLateral = [](const LogicalNode& node) {
    if (const auto* join = node.as<LogicalJoin>()) return join->right != Joining::Right::Stream;
    return isCorrelatedUnnest(node);
  };
  return findNode(plan, isLateral) != nullptr;
}

void requireDecorrelatable(const LogicalPtr& plan, const Session& session) {
  const LogicalNode& statement = *plan;
  const LogicalNode* subquery = findNode(statement, isDecorrelatedJoin);
  if (subquery == nullptr) return;
  const LogicalPtr simplest = rewrite(plan, session);
  if (hasLateralJoin(*simplest) != hasLateralJoin(statement) ||
      findNode(*simplest, isDecorrelatedJoin) == nullptr) {
    throwUnsupported(subquery->span, "a correlated subquery beside a condition that can never hold",
                     "whether Flink can plan it depends on when it notices; remove what gives no rows");
  }
  if (const LogicalNode* limited = findNode(statement, isDecorrelatedOverLimit)) {
    throwInvalid(limited->span,
                 "Flink cannot plan a correlated subquery that reads the result of a LIMIT: it reports an "
                 "unexpected correlate variable",
                 "write the subquery as a join");
  }
  if (hasValues(statement)) {
    throwInvalid(subquery->span,
                 "Flink cannot plan this correlated subquery in a statement that also has VALUES or a SELECT "
                 "without FROM: it reports an unexpected correlate variable",
                 "write the subquery as a join");
  }
  if (!hasLateralJoin(statement)) return;
  throwInvalid(
      subquery->span,
      "Flink cannot plan this correlated subquery in a statement that also has UNNEST or FOR SYSTEM_TIME "
      "AS OF: it reports an unexpected correlate variable",
      "write the subquery as a join");
}

}  // namespace weir
