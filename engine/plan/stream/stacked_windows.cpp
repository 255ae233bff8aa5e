#include "engine/plan/stream/stacked_windows.h"

#include <algorithm>

#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/window_function.h"

namespace weir {

void requirePlannableStack(const PlannedAggregate& aggregate, Span span) {
  Expressions values = referencesTo(aggregate.input->columns);
  Expressions conditions;
  const StreamNode* node = aggregate.input.get();
  for (; const auto* calc = node->as<StreamCalc>(); node = node->input().get()) {
    values = substitute(std::move(values), calc->projections);
    conditions = substitute(std::move(conditions), calc->projections);
    conditions.insert(conditions.end(), calc->conditions.begin(), calc->conditions.end());
  }
  if (node->as<StreamWindowFunction>() == nullptr) return;

  ColumnSet aggregated = ColumnSet::none(values.size());
  addColumnsOf(aggregate.calls, aggregated);
  ColumnSet computedWith = ColumnSet::none(node->columns.size());
  computedWith.add(conditions);
  ColumnIndexes copied;
  bool aggregatesBound = false;
  for (size_t column = 0; column < values.size(); ++column) {
    const Expression& value = *values[column];
    // A time attribute is cast before it is aggregated or grouped by.
    const bool isCast = aggregate.input->columns[column].time != TimeAttribute::None &&
                        (aggregated.contains(column) || containsColumn(aggregate.keys, column));
    if (!value.isColumn() || isCast) {
      computedWith.add(value);
    } else if (containsColumn(node->window->all(), value.column)) {
      copied.push_back(value.column);
      aggregatesBound |= aggregated.contains(column);
    }
  }
  if (std::ranges::any_of(node->window->all(), [&](size_t column) { return computedWith.contains(column); }))
    return;
  const std::string hint = "aggregate the first window's rows, or leave it out";
  if (!node->window->boundedBy(copied))
    throwInvalid(span, "Flink's planner fails on an aggregate over a window function that reads another one",
                 hint);
  if (!aggregatesBound)
    throwUnsupported(span, "grouping by the bounds of two window functions, of which one reads the other",
                     hint);
}

}  // namespace weir
