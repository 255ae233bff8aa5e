#include "engine/plan/search/hidden_rank.h"

#include "engine/base/error.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/search/row_counts.h"

namespace weir {
namespace {

bool hidesRank(const LogicalNode& node) {
  const auto* calc = node.as<LogicalCalc>();
  const auto* over = calc == nullptr ? nullptr : calc->input()->as<LogicalOver>();
  if (over == nullptr || over->calls.size() > 1 || over->calls.front().call.name() != "ROW_NUMBER")
    return false;
  ColumnSet tested = ColumnSet::none(over->columns.size());
  tested.add(calc->conditions);
  if (!tested.contains(over->columns.size() - 1)) return false;
  // Flink writes a test of a CASE as an OR, whose share of the rows weir cannot tell.
  const auto hasCase = [](const ExpressionPtr& condition) {
    return anyPart(*condition, [](const Expression& part) { return part.isCallTo("CASE"); });
  };
  return RowCounts().shareAfterProjection(*calc) ||
         (calc->computedColumns() > 0 && !calc->columnsRead().isAll() &&
          std::ranges::any_of(calc->conditions, hasCase));
}

}  // namespace

void requireVisibleRanks(const LogicalNode& plan) {
  const LogicalNode* calc = findNode(plan, hidesRank);
  if (calc == nullptr) return;
  throwUnsupported(
      calc->input()->span, "a Top-N with this further filter, from whose rows a value is computed",
      "Flink's optimiser loses sight of such a Top-N, and then mostly refuses its ORDER BY; compute "
      "the value before the ROW_NUMBER");
}

}  // namespace weir
