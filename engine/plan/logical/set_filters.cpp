#include "engine/plan/logical/set_filters.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"

namespace weir {
namespace {

/// `tested` has positions in the aggregate's keys, and `places` the input column of each key. The result has
/// the keys in the order of those.
bool seemInEverySet(const ColumnIndexes& tested, const LogicalAggregate& aggregate,
                    const ColumnIndexes& places) {
  ColumnIndexes everywhere;
  for (const size_t key : aggregate.keysInEverySet()) everywhere.push_back(places[key]);
  return std::ranges::all_of(tested, [&](size_t key) {
    const auto before = std::ranges::count_if(places, [&](size_t place) { return place < places[key]; });
    return containsColumn(everywhere, static_cast<size_t>(before));
  });
}

/// Flink tries the aggregate directly on each node below its projections, with and without the unused
/// columns.
bool canBeMistaken(const ColumnIndexes& tested, const LogicalAggregate& aggregate) {
  ColumnIndexes places = aggregate.keys;
  ColumnSet needed = aggregate.columnsRead();
  for (const LogicalNode* source = aggregate.input().get();; source = source->input().get()) {
    if (seemInEverySet(tested, aggregate, places) || seemInEverySet(tested, aggregate, needed.narrow(places)))
      return true;
    const auto* calc = source->as<LogicalCalc>();
    if (calc == nullptr) return false;
    ColumnSet below = ColumnSet::none(calc->input()->columns.size());
    below.add(calc->conditions);
    for (const size_t column : needed.list()) {
      if (!calc->projections[column]->isColumn()) return false;
      below.add(calc->projections[column]->column);
    }
    for (size_t& place : places) place = calc->projections[place]->column;
    needed = std::move(below);
  }
}

}  // namespace

void requireFiltersStayAboveSets(const LogicalNode& plan) {
  for (const LogicalPtr& input : plan.inputs) requireFiltersStayAboveSets(*input);
  const auto* calc = plan.as<LogicalCalc>();
  const auto* aggregate = calc == nullptr ? nullptr : calc->input()->as<LogicalAggregate>();
  if (aggregate == nullptr || aggregate->sets.empty()) return;
  for (const ExpressionPtr& condition : calc->conditions) {
    if (!readsOnly(*condition, columnRange(0, aggregate->keys.size())) ||
        readsOnly(*condition, aggregate->keysInEverySet()))
      continue;
    ColumnSet tested = ColumnSet::none(aggregate->columns.size());
    tested.add(Expressions{condition});
    if (!canBeMistaken(tested.list(), *aggregate)) continue;
    throwUnsupported(aggregate->span,
                     "a filter on a rolled-up key, in grouping sets that all have another key",
                     "Flink can apply it before the grouping, and then gives rows that fail it; test "
                     "GROUPING of the key, or leave the unwanted sets out");
  }
}

}  // namespace weir
