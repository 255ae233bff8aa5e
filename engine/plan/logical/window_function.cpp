#include "engine/plan/logical/window_function.h"

#include "engine/plan/logical/calc.h"
#include "engine/plan/time_attributes.h"

namespace weir {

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
