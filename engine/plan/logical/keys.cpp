#include "engine/plan/logical/keys.h"

#include <algorithm>

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/rank.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/set_difference.h"
#include "engine/plan/logical/sort.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/logical/unnest.h"
#include "engine/plan/logical/values.h"

namespace weir {
namespace {

ColumnIndexes columnsWithin(const ColumnIndexes& columns, size_t first, size_t width) {
  ColumnIndexes within;
  for (const size_t column : columns) {
    if (column >= first && column < first + width) within.push_back(column - first);
  }
  return within;
}

std::optional<bool> uniquenessOfJoin(const LogicalJoin& join, const ColumnIndexes& columns) {
  if (isSemiOrAnti(join.kind)) return uniquenessOf(*join.input(), columns);
  BothSides<ColumnIndexes> asked;
  for (const size_t side : {kLeftSide, kRightSide}) {
    asked[side] = columnsWithin(columns, join.offsetOf(side), join.inputs[side]->columns.size());
    if (columns.empty() || (asked[side].empty() && keepsUnmatched(join.kind, side))) return false;
    if (asked[side].empty()) asked[side] = join.keys.columns[side];
  }
  if (join.right != Joining::Right::Stream) return std::nullopt;
  const std::optional<bool> left = uniquenessOf(*join.inputs[kLeftSide], asked[kLeftSide]);
  const std::optional<bool> right = uniquenessOf(*join.inputs[kRightSide], asked[kRightSide]);
  return left && right ? std::optional(*left && *right) : std::nullopt;
}

Keys keysOfAggregate(const LogicalAggregate& aggregate) {
  const size_t keyCount = aggregate.keys.size();
  if (!aggregate.legacyWindow) return {columnRange(0, aggregate.firstResultColumn())};
  Keys keys;
  for (size_t bound = keyCount; bound < aggregate.firstResultColumn(); ++bound)
    keys.emplace_back(columnRange(0, keyCount)).push_back(bound);
  return keys;
}

bool isUniqueInAggregate(const LogicalAggregate& aggregate, ColumnIndexes columns) {
  if (aggregate.legacyWindow) return hasKeyWithin(keysOfAggregate(aggregate), columns);
  // What Flink knows of one form of a node counts for each.
  for (size_t& column : columns) {
    if (column < aggregate.firstResultColumn() || !aggregate.hasCallsToExpand()) continue;
    column = aggregate.keyGivenBy(aggregate.calls[column - aggregate.firstResultColumn()]).value_or(column);
  }
  // It overlooks that two grouping sets can give the same keys.
  return containsColumns(columns, columnRange(0, aggregate.keys.size()));
}

Keys upsertKeysOfJoin(const LogicalJoin& join) {
  BothSides<Keys> ordered;
  for (const size_t side : {kLeftSide, kRightSide}) {
    if (side == kLeftSide || join.right == Joining::Right::Stream)
      ordered[side] = keysAfterShuffle(upsertKeysOf(*join.inputs[side]), join.keys.columns[side]);
  }
  return keysOfJoin(join.kind, ordered, join.keys.columns, join.leftWidth());
}

}  // namespace

std::optional<bool> uniquenessOf(const LogicalNode& node, const ColumnIndexes& columns) {
  if (const auto* scan = node.as<LogicalScan>()) {
    if (scan->primaryKey.empty() && !columns.empty()) return std::nullopt;
    return !columns.empty() && containsColumns(columns, scan->primaryKey);
  }
  if (const auto* values = node.as<LogicalValues>()) {
    const auto isUnique = [&](size_t column) { return containsColumn(values->uniqueColumns, column); };
    return values->rows.size() < 2 || std::ranges::any_of(columns, isUnique);
  }
  if (const auto* calc = node.as<LogicalCalc>()) {
    ColumnIndexes copied;
    for (const size_t column : columns) {
      if (isPlainCopy(*calc->projections[column], node.input()->columns))
        copied.push_back(calc->projections[column]->column);
    }
    if (copied.empty() && !calc->keepsEachColumn()) return std::nullopt;
    return uniquenessOf(*node.input(), copied);
  }
  if (const auto* aggregate = node.as<LogicalAggregate>()) {
    if (columns.empty() && aggregate->hasLostCalls) return std::nullopt;
    return isUniqueInAggregate(*aggregate, columns);
  }
  if (const auto* join = node.as<LogicalJoin>()) return uniquenessOfJoin(*join, columns);
  if (const auto* difference = node.as<LogicalSetDifference>()) {
    return (!difference->all && containsColumns(columns, columnRange(0, node.columns.size()))) ||
           ((isUniqueBy(*node.inputs[kLeftSide], columns) ||
             (difference->intersects && isUniqueBy(*node.inputs[kRightSide], columns))));
  }
  if (node.as<LogicalUnion>() != nullptr) return false;
  // The last column is the number of copies.
  const auto* copies = node.as<LogicalUnnest>();
  if (copies != nullptr && copies->copiesOnce &&
      containsColumns(columns, columnRange(0, node.columns.size() - 1)))
    return true;
  if (node.as<LogicalSort>() == nullptr && node.as<LogicalOver>() == nullptr) return std::nullopt;
  const ColumnIndexes passed = columnsWithin(columns, 0, node.input()->columns.size());
  const std::optional<bool> below = uniquenessOf(*node.input(), passed);
  return below == true || passed.size() == columns.size() ? below : std::nullopt;
}

bool hasOneRowAtMost(const LogicalNode& node) {
  if (const auto* sort = node.as<LogicalSort>())
    return sort->limit.value_or(2) <= 1 || hasOneRowAtMost(*node.input());
  if (const auto* aggregate = node.as<LogicalAggregate>()) {
    return aggregate->sets.empty() && (aggregate->firstResultColumn() == 0 || hasOneRowAtMost(*node.input()));
  }
  if (const auto* join = node.as<LogicalJoin>(); join != nullptr && !isSemiOrAnti(join->kind)) {
    return join->kind != JoinKind::Full && hasOneRowAtMost(*node.inputs[kLeftSide]) &&
           (join->decorrelated || hasOneRowAtMost(*node.inputs[kRightSide]));
  }
  const auto* difference = node.as<LogicalSetDifference>();
  if (difference != nullptr && difference->intersects && hasOneRowAtMost(*node.inputs[kRightSide]))
    return true;
  const bool addsNoRows = difference != nullptr || node.as<LogicalJoin>() != nullptr ||
                          node.as<LogicalCalc>() != nullptr || node.as<LogicalOver>() != nullptr;
  return addsNoRows && hasOneRowAtMost(*node.input());
}

Keys upsertKeysOf(const LogicalNode& node) {
  if (const auto* scan = node.as<LogicalScan>())
    return scan->primaryKey.empty() ? Keys() : Keys{scan->primaryKey};
  if (node.as<LogicalWatermark>() != nullptr) return upsertKeysOf(*node.input());
  if (const auto* calc = node.as<LogicalCalc>())
    return projectKeys(upsertKeysOf(*node.input()), calc->projections);
  if (const auto* aggregate = node.as<LogicalAggregate>()) return keysOfAggregate(*aggregate);
  if (const auto* join = node.as<LogicalJoin>()) return upsertKeysOfJoin(*join);
  if (const auto* rank = node.as<LogicalRank>())
    return keysOfRanking(*rank, upsertKeysOf(*node.input()), node.input()->columns.size());
  if (const auto* sort = node.as<LogicalSort>())
    return keysAfterShuffle(upsertKeysOf(*node.input()), columnsOf(sort->order));
  if (const auto* over = node.as<LogicalOver>())
    return keysAfterShuffle(upsertKeysOf(*node.input()), over->calls.front().window.partition);
  return {};
}

}  // namespace weir
