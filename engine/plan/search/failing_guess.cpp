#include "engine/plan/search/failing_guess.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/scan.h"

namespace weir {
namespace {

bool readsRolledUpKey(const AggregateCall& call, const LogicalAggregate& aggregate) {
  const ColumnIndexes everywhere = aggregate.keysInEverySet();
  return std::ranges::any_of(columnRange(0, aggregate.keys.size()), [&](size_t key) {
    return !containsColumn(everywhere, key) && std::ranges::any_of(call.arguments, [&](const auto& argument) {
      return argument->isColumn() && argument->column == aggregate.keys[key];
    });
  });
}

bool aggregatesRolledUpKey(const LogicalNode& node) {
  const auto* aggregate = node.as<LogicalAggregate>();
  return aggregate != nullptr && std::ranges::any_of(aggregate->calls, [&](const AggregateCall& call) {
           return readsRolledUpKey(call, *aggregate);
         });
}

/// The column below the projections that a key copies. An aggregate of a key, such as its MAX, is that key.
std::optional<size_t> originOf(const Expression& key, const LogicalNode& source) {
  if (!key.isColumn()) return std::nullopt;
  const auto* below = source.as<LogicalAggregate>();
  if (below == nullptr || key.column < below->firstResultColumn() || !below->hasCallsToExpand())
    return key.column;
  return below->keyGivenBy(below->calls[key.column - below->firstResultColumn()]).value_or(key.column);
}

bool rollsUpCopyOfKey(const LogicalNode& node) {
  const auto* aggregate = node.as<LogicalAggregate>();
  if (aggregate == nullptr || aggregate->sets.empty()) return false;
  const Projected below = underProjections(aggregate->input());
  std::vector<std::optional<size_t>> origins;
  for (const size_t key : aggregate->keys) origins.push_back(originOf(*below.values[key], *below.source));
  const ColumnIndexes everywhere = aggregate->keysInEverySet();
  return std::ranges::any_of(columnRange(0, origins.size()), [&](size_t key) {
    return origins[key] && !containsColumn(everywhere, key) && std::ranges::count(origins, origins[key]) > 1;
  });
}

/// Follows Flink's guess of how many values the columns have. False if it gives up.
bool canGuess(const LogicalNode& node, const ColumnSet& columns);

bool canGuessOfAggregate(const LogicalAggregate& aggregate, const ColumnSet& columns) {
  const LogicalNode& input = *aggregate.input();
  ColumnSet keys = ColumnSet::none(input.columns.size());
  for (const size_t key : columns.slice(0, aggregate.keys.size()).list()) keys.add(aggregate.keys[key]);
  if (aggregate.keys.empty() || !canGuess(input, keys)) return false;
  const ColumnIndexes results = columns.slice(aggregate.firstResultColumn(), aggregate.calls.size()).list();
  return std::ranges::all_of(results, [&](size_t result) {
    const AggregateCall& call = aggregate.calls[result];
    if (call.name() == "COUNT") return true;
    if (readsRolledUpKey(call, aggregate)) {
      throwUnsupported(call.span, "grouping or joining by an aggregate of a column that is rolled up",
                       "Flink's planner can crash on this; aggregate a copy, such as CAST(x AS BIGINT)");
    }
    ColumnSet arguments = ColumnSet::none(input.columns.size());
    arguments.add(call.arguments);
    return canGuess(input, arguments);
  });
}

/// The copied columns are guessed together, and then each computed one.
bool canGuessOfCalc(const LogicalCalc& calc, const ColumnSet& columns) {
  const size_t width = calc.input()->columns.size();
  std::vector<ColumnSet> guesses = {ColumnSet::none(width)};
  for (const size_t column : columns.list()) {
    const Expression& value = *calc.projections[column];
    (value.isColumn() ? guesses.front() : guesses.emplace_back(ColumnSet::none(width))).add(value);
  }
  return std::ranges::all_of(guesses, [&](const ColumnSet& read) { return canGuess(*calc.input(), read); });
}

bool canGuess(const LogicalNode& node, const ColumnSet& columns) {
  if (columns.list().empty()) return true;
  if (node.inputs.empty()) return node.as<LogicalScan>() == nullptr || isUniqueBy(node, columns.list());
  if (const auto* aggregate = node.as<LogicalAggregate>()) return canGuessOfAggregate(*aggregate, columns);
  if (const auto* calc = node.as<LogicalCalc>()) return canGuessOfCalc(*calc, columns);
  const auto* join = node.as<LogicalJoin>();
  bool isKnown = true;
  size_t first = 0;
  for (const LogicalPtr& input : node.inputs) {
    if (first >= node.columns.size()) break;
    isKnown &= canGuess(*input, columns.slice(first, std::min(input->columns.size(), node.columns.size())));
    if (join != nullptr) first += input->columns.size();
  }
  return isKnown;
}

void guessEachKey(const LogicalNode& node) {
  const auto guess = [](const LogicalNode& input, const ColumnIndexes& keys) {
    ColumnSet columns = ColumnSet::none(input.columns.size());
    columns.add(keys);
    canGuess(input, columns);
  };
  if (const auto* aggregate = node.as<LogicalAggregate>()) guess(*node.input(), aggregate->keys);
  if (const auto* join = node.as<LogicalJoin>()) {
    for (const size_t side : {kLeftSide, kRightSide}) guess(*node.inputs[side], join->keys.columns[side]);
  }
  const auto* over = node.as<LogicalOver>();
  if (over != nullptr && over->calls.front().call.name() == "ROW_NUMBER")
    guess(*node.input(), over->calls.front().window.partition);
  for (const LogicalPtr& input : node.inputs) guessEachKey(*input);
}

}  // namespace

void requireGuessableKeys(const LogicalNode& plan) {
  if (const LogicalNode* aggregate = findNode(plan, rollsUpCopyOfKey)) {
    throwUnsupported(aggregate->span, "grouping sets by two copies of one column",
                     "Flink's planner can crash on this; group by one of them");
  }
  if (findNode(plan, aggregatesRolledUpKey) != nullptr) guessEachKey(plan);
}

}  // namespace weir
