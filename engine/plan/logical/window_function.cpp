#include "engine/plan/logical/window_function.h"

#include <algorithm>

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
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

}  // namespace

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
                                             ColumnIndexes partitionKeys, bool repeatsWindowTime)
    : LogicalNode({std::move(source)}, windowing.spec.span),
      windowing(std::move(windowing)),
      partitionKeys(std::move(partitionKeys)),
      repeatsWindowTime(repeatsWindowTime) {
  columns = input()->columns;
  for (Column& column : windowColumns(columns[this->windowing.timeColumn]))
    columns.push_back(std::move(column));
}

LogicalPtr LogicalWindowFunction::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalWindowFunction>(newInputs[0], windowing, partitionKeys, repeatsWindowTime);
}

std::optional<Pruned> LogicalWindowFunction::narrowed(const ColumnSet& needed) const {
  const size_t width = input()->columns.size();
  ColumnSet kept = needed;
  kept.add(windowing.timeColumn);
  kept.add(partitionKeys);
  kept.add(columnRange(width, columns.size() - width));
  if (kept.isAll()) return std::nullopt;
  const bool repeats = repeatsWindowTime || isNamedWindowTime(*input(), windowing.timeColumn);
  return Pruned{
      std::make_shared<LogicalWindowFunction>(selectColumns(input(), kept.slice(0, width).list()),
                                              Windowing{windowing.spec, kept.narrow(windowing.timeColumn)},
                                              kept.narrow(partitionKeys), repeats),
      kept};
}

}  // namespace weir
