#include "engine/plan/logical/window_function.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

/// Flink loses the names that a SELECT with OVER gives. It also drops a projection that only renames, as one
/// does that it has copied below its own filter.
bool losesNames(const LogicalCalc& calc) {
  if (calc.conditions.empty()) return calc.onlyRenames() || calc.input()->as<LogicalOver>() != nullptr;
  // A literal may stand for a column that the filter fixes.
  const auto isOrWas = [](const ExpressionPtr& value, size_t column) {
    return value->isLiteral() || (value->isColumn() && value->column == column);
  };
  return std::ranges::equal(calc.projections, calc.columnsRead().list(), isOrWas);
}

bool isNamedWindowTime(const LogicalNode& node, size_t column) {
  if (const auto* calc = node.as<LogicalCalc>()) {
    const Expression& value = *calc->projections[column];
    return value.isColumn() && losesNames(*calc) && isNamedWindowTime(*node.input(), value.column);
  }
  if (node.inputs.empty() || node.as<LogicalAggregate>() != nullptr) return false;
  const size_t width = node.input()->columns.size();
  if (column < width) return isNamedWindowTime(*node.input(), column);
  if (node.inputs.size() > 1) return isNamedWindowTime(*node.inputs.back(), column - width);
  return node.as<LogicalWindowFunction>() != nullptr;
}

bool isWindowFunction(const LogicalNode& node) { return node.as<LogicalWindowFunction>() != nullptr; }

bool repeatsWindowTime(const LogicalCalc& select) {
  const auto* function = select.input()->as<LogicalWindowFunction>();
  return function != nullptr && function->narrowed(select.columnsRead()) &&
         findNode(*function->input(), isWindowFunction) != nullptr &&
         isNamedWindowTime(*withProjectionsPushed(function->input()), function->windowing.timeColumn);
}

/// An aggregate needs no projection of its own if it reads all that the function passes on, the time too.
bool groupsWithBothWindowTimes(const LogicalAggregate& aggregate) {
  const Projected read = underProjections(aggregate.input());
  const auto* function = read.source->as<LogicalWindowFunction>();
  if (function == nullptr) return false;
  ColumnSet used = ColumnSet::none(function->columns.size());
  for (const size_t column : aggregate.columnsRead().list()) {
    if (!read.values[column]->isColumn()) return false;
    used.add(*read.values[column]);
  }
  const size_t time = function->windowing.timeColumn;
  return used.contains(time) && used.contains(function->columns.size() - 1) && function->narrowed(used) &&
         isNamedWindowTime(*function->input(), time);
}

/// An aggregate's own projection keeps the names apart, but goes if nobody reads what it computes.
bool mayRepeatWindowTime(const LogicalNode& node) {
  if (const auto* grouping = node.as<LogicalAggregate>()) return groupsWithBothWindowTimes(*grouping);
  const auto* select = node.as<LogicalCalc>();
  if (select == nullptr) return false;
  const auto* aggregate = node.input()->as<LogicalAggregate>();
  const auto* own = aggregate == nullptr ? nullptr : aggregate->input()->as<LogicalCalc>();
  if (own == nullptr) return repeatsWindowTime(*select);
  Expressions used;
  for (const size_t column : aggregate->columnsRead().list()) used.push_back(own->projections[column]);
  return own->computedColumns() > 0 &&
         !select->columnsRead().slice(aggregate->firstResultColumn(), aggregate->calls.size()).isAll() &&
         repeatsWindowTime(LogicalCalc(own->input(), own->conditions, used,
                                       namesOf(own->columns, aggregate->columnsRead().list()), own->span));
}

}  // namespace

void requireDistinctWindowNames(const LogicalNode& statement) {
  const LogicalNode* select = findNode(statement, mayRepeatWindowTime);
  if (select == nullptr) return;
  throwUnsupported(
      select->input()->span,
      "a window function over another one's window_time, of whose table only some columns are used",
      "Flink's planner can crash on this; let the table select just the columns that are used");
}

Schema windowColumns(const Column& time) {
  const DataType bound = DataType::timestamp(3).notNull();
  return {{"window_start", bound},
          {"window_end", bound},
          {"window_time", eventTimeType(time.type).notNull(), time.time}};
}

Schema legacyWindowColumns(const Column& time) {
  Schema columns = windowColumns(time);
  columns.back().type.nullable = time.type.nullable;
  return columns;
}

LogicalWindowFunction::LogicalWindowFunction(LogicalPtr source, Windowing windowing,
                                             ColumnIndexes partitionKeys)
    : LogicalNode({std::move(source)}, windowing.spec.span),
      windowing(std::move(windowing)),
      partitionKeys(std::move(partitionKeys)) {
  columns = input()->columns;
  for (Column& column : windowColumns(columns[this->windowing.timeColumn]))
    columns.push_back(std::move(column));
}

LogicalPtr LogicalWindowFunction::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalWindowFunction>(newInputs[0], windowing, partitionKeys);
}

std::optional<Pruned> LogicalWindowFunction::narrowed(const ColumnSet& needed) const {
  const size_t width = input()->columns.size();
  ColumnSet kept = needed;
  kept.add(windowing.timeColumn);
  kept.add(partitionKeys);
  kept.add(columnRange(width, columns.size() - width));
  if (kept.isAll()) return std::nullopt;
  return Pruned{std::make_shared<LogicalWindowFunction>(
                    selectColumns(input(), kept.slice(0, width).list()),
                    Windowing{windowing.spec, kept.narrow(windowing.timeColumn)}, kept.narrow(partitionKeys)),
                kept};
}

}  // namespace weir
