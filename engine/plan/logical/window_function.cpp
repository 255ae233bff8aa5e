#include "engine/plan/logical/window_function.h"

#include "engine/base/error.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

bool isWindowTime(const LogicalNode& node, size_t column) {
  if (const auto* calc = node.as<LogicalCalc>()) {
    const Expression& value = *calc->projections[column];
    return value.isColumn() && isWindowTime(*node.input(), value.column);
  }
  if (node.inputs.empty() || node.as<LogicalAggregate>() != nullptr) return false;
  if (column >= node.input()->columns.size()) return node.as<LogicalWindowFunction>() != nullptr;
  return isWindowTime(*node.input(), column);
}

bool mayRepeatWindowTime(const LogicalNode& node) {
  const auto* select = node.as<LogicalCalc>();
  const auto* function =
      select == nullptr ? nullptr : underRenames(node.input())->as<LogicalWindowFunction>();
  if (function == nullptr) return false;
  const LogicalPtr source = underRenames(function->input());
  ColumnSet read = select->columnsRead().slice(0, source->columns.size());
  read.add(function->windowing.timeColumn);
  const auto* calc = source->as<LogicalCalc>();
  const bool isProjected = calc != nullptr ? !calc->isBareFilter : source->inputs.size() > 1;
  return !read.isAll() && !isProjected && isWindowTime(*source, function->windowing.timeColumn);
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
