#include "engine/plan/logical/join_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/error.h"
#include "engine/plan/logical/join.h"

namespace weir {
namespace {

bool comesFromJoin(LogicalPtr node) {
  while (node->inputs.size() == 1) node = node->input();
  return node->as<LogicalJoin>() != nullptr;
}

}  // namespace

void requireUsualJoins(const LogicalNode& plan, const Options& settings) {
  for (const LogicalPtr& input : plan.inputs) requireUsualJoins(*input, settings);
  const auto* join = plan.as<LogicalJoin>();
  if (join == nullptr || join->right == Joining::Right::LookedUp) return;
  const auto refuseUnder = [&](std::string_view what, const char* key) {
    if (!settings.boolean(key).value_or(false)) return;
    throwUnsupported(join->span, fmt::format("{} under '{}'", what, key),
                     fmt::format("to test the job with Flink's usual joins, pass --set {}=false", key));
  };
  if (std::ranges::any_of(join->inputs, comesFromJoin))
    refuseUnder("a chain of joins", "table.optimizer.join-reorder-enabled");
  if (join->right == Joining::Right::Stream && !isSemiOrAnti(join->kind) && join->kind != JoinKind::Full)
    refuseUnder("this join", "table.optimizer.multi-join.enabled");
}

}  // namespace weir
