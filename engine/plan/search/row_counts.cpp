#include "engine/plan/search/row_counts.h"

#include <algorithm>
#include <cmath>

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/sort.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/logical/values.h"
#include "engine/plan/search/selectivity.h"

namespace weir {
namespace {

constexpr double kRowsOfATable = 1e8;

}  // namespace

double RowCounts::of(const LogicalPtr& node) {
  if (const auto known = known_.find(node); known != known_.end()) return known->second;
  return known_[node] = std::max(1.0, guess(node));
}

double RowCounts::guess(const LogicalPtr& node) {
  if (node->as<LogicalScan>() != nullptr) return kRowsOfATable;
  if (const auto* values = node->as<LogicalValues>()) return static_cast<double>(values->rows.size());
  if (const auto* calc = node->as<LogicalCalc>()) {
    const std::optional<double> share = shareAfterProjection(*calc);
    return of(node->input()) * (share ? *share : shareMeeting(calc->conditions, node->input(), *this));
  }
  if (const auto* aggregate = node->as<LogicalAggregate>()) return ofAggregate(*aggregate);
  if (const auto* join = node->as<LogicalJoin>())
    return isSemiOrAnti(join->kind) ? ofSemiJoin(*join) : ofJoin(*join);
  double rows = 0;
  for (const LogicalPtr& input : node->inputs) rows += of(input);
  const auto* sort = node->as<LogicalSort>();
  return sort != nullptr && sort->limit ? std::min(rows, static_cast<double>(*sort->limit)) : rows;
}

std::optional<double> RowCounts::shareAfterProjection(const LogicalCalc& calc) {
  const ColumnSet read = calc.columnsRead();
  if (calc.conditions.empty() || calc.computedColumns() == 0 || read.isAll()) return std::nullopt;
  constexpr double kRounding = 1e-9;
  const double share =
      shareMeeting(read.narrow(calc.conditions), selectColumns(calc.input(), read.list()), *this);
  const bool isLess = share < (1 - kRounding) * shareMeeting(calc.conditions, calc.input(), *this);
  return isLess ? std::optional(share) : std::nullopt;
}

double RowCounts::ofAggregate(const LogicalAggregate& aggregate) {
  double inputRows = of(aggregate.input());
  auto keyCount = static_cast<double>(aggregate.keys.size());
  if (!aggregate.sets.empty()) {
    inputRows *= static_cast<double>(aggregate.sets.size()) * shareMeeting(aggregate.setConditions);
    ++keyCount;
  }
  const std::optional<double> distinct =
      aggregate.sets.empty() ? distinctValues(aggregate.input(), aggregate.keys) : std::nullopt;
  const double groups =
      distinct ? std::min(*distinct, inputRows) : inputRows * (1 - std::exp(-0.1 * keyCount));
  if (!aggregate.legacyWindow) return groups;
  const WindowSpec& window = aggregate.legacyWindow->spec;
  return window.stepMs != 0 && window.stepMs < window.sizeMs ? 4 * groups : std::min(2 * groups, inputRows);
}

double RowCounts::ofJoin(const LogicalJoin& join) {
  const BothSides<double> rows = {of(join.inputs[kLeftSide]), of(join.inputs[kRightSide])};
  const auto [left, right] = rows;
  if (join.keys.columns[kLeftSide].empty()) return left * right * shareMeeting(join.conditions);

  BothSides<std::optional<double>> distinct;
  BothSides<bool> isUnique{};
  BothSides<bool> isKnown{};
  for (const size_t side : {kLeftSide, kRightSide}) {
    if (side == kRightSide && join.right != Joining::Right::Stream) continue;
    distinct[side] = distinctValues(join.inputs[side], join.keys.columns[side]);
    const std::optional<bool> unique = uniquenessOf(*join.inputs[side], join.keys.columns[side]);
    isKnown[side] = unique.has_value();
    isUnique[side] = unique.value_or(false);
  }
  double matches = (left + right) * shareMeeting(join.conditions);
  if (distinct[kLeftSide] && distinct[kRightSide]) {
    matches =
        left * right / std::max(*distinct[kLeftSide], *distinct[kRightSide]) * shareMeeting(join.keys.rest);
  } else if (isKnown[kLeftSide] && isKnown[kRightSide] && (isUnique[kLeftSide] || isUnique[kRightSide])) {
    matches = !isUnique[kLeftSide] ? left : !isUnique[kRightSide] ? right : std::min(left, right);
    matches *= shareMeeting(join.keys.rest);
  }
  double total = matches;
  for (const size_t side : {kLeftSide, kRightSide}) {
    if (keepsUnmatched(join.kind, side)) total += std::max(0.0, rows[side] - matches);
  }
  return total;
}

double RowCounts::ofSemiJoin(const LogicalJoin& join) {
  constexpr double kLeastUnmatchedShare = 0.1;
  double matched = roughShareMeeting(join.keys.rest);
  if (!join.keys.columns[kLeftSide].empty()) matched *= shareLeft(join.inputs[kRightSide]);
  const double unmatched = matched == 1 ? kLeastUnmatchedShare : 1 - matched;
  return of(join.input()) * (join.kind == JoinKind::Semi ? matched : unmatched);
}

std::optional<double> RowCounts::distinctValues(const LogicalPtr& node, const ColumnIndexes& columns) {
  if (columns.empty()) return 1;
  if (node->as<LogicalScan>() != nullptr)
    return isUniqueBy(*node, columns) ? std::optional(of(node)) : std::nullopt;
  const auto* calc = node->as<LogicalCalc>();
  const auto* aggregate = node->as<LogicalAggregate>();
  const bool passesOn = node->as<LogicalOver>() != nullptr || node->as<LogicalSort>() != nullptr;
  ColumnIndexes below;
  double ofCounts = 1;
  for (const size_t column : columns) {
    if (calc != nullptr && calc->projections[column]->isColumn()) {
      below.push_back(calc->projections[column]->column);
    } else if (passesOn && column < node->input()->columns.size()) {
      below.push_back(column);
    } else if (aggregate != nullptr && column < aggregate->keys.size()) {
      below.push_back(aggregate->keys[column]);
    } else if (aggregate != nullptr && column >= aggregate->firstResultColumn() &&
               aggregate->calls[column - aggregate->firstResultColumn()].name() == "COUNT") {
      // As if the groups had 1, 2, 3 and so on rows.
      ofCounts *= std::sqrt(2 * of(node->input()));
    } else {
      return std::nullopt;
    }
  }
  // Even for no columns, a watermark has no answer, and Flink asks it while the aggregate stands directly on
  // it.
  if (aggregate != nullptr && below.empty() &&
      underProjections(node->input()).source->as<LogicalWatermark>() != nullptr)
    return std::nullopt;
  const std::optional<double> distinct = distinctValues(node->input(), below);
  return distinct ? std::optional(std::min(*distinct * ofCounts, of(node))) : std::nullopt;
}

double RowCounts::shareLeft(const LogicalPtr& node) {
  if (node->inputs.empty()) return 1;
  if (node->as<LogicalUnion>() != nullptr) {
    double unfiltered = 0;
    for (const LogicalPtr& input : node->inputs) unfiltered += of(input) / shareLeft(input);
    return of(node) / unfiltered;
  }
  const double below = shareLeft(node->input());
  if (const auto* join = node->as<LogicalJoin>())
    return isSemiOrAnti(join->kind) ? below : below * shareLeft(join->inputs[kRightSide]);
  return node->as<LogicalAggregate>() != nullptr ? below : below * of(node) / of(node->input());
}

}  // namespace weir
