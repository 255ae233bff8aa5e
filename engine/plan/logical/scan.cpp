#include "engine/plan/logical/scan.h"

#include <algorithm>

#include "engine/expr/coercion.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

Schema storedSchema(const Table& table) {
  Schema schema = schemaOf(table.storedColumns());
  for (Column& column : schema) {
    if (!table.watermark || column.name != table.columns[table.watermark->column].name) continue;
    column.type = eventTimeType(column.type);
    column.time = TimeAttribute::EventTime;
  }
  return schema;
}

}  // namespace

LogicalScan::LogicalScan(TablePtr table, Span span) : LogicalNode({}, span), table(std::move(table)) {
  columns = storedSchema(*this->table);
  primaryKey = positionsOf(this->table->primaryKey, columns);
  std::ranges::sort(primaryKey);
}

LogicalPtr LogicalScan::withInputs(LogicalNodes /*newInputs*/) const {
  return std::make_shared<LogicalScan>(*this);
}

LogicalWatermark::LogicalWatermark(LogicalPtr source, size_t timeColumn)
    : LogicalNode({std::move(source)}, {}), timeColumn(timeColumn) {
  columns = input()->columns;
}

LogicalPtr LogicalWatermark::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalWatermark>(newInputs[0], timeColumn);
}

LogicalPtr LogicalWatermark::pushedIntoScan() const {
  const auto* scan = input()->as<LogicalCalc>() == nullptr ? nullptr : input()->input()->as<LogicalScan>();
  if (scan == nullptr) return input();
  const auto projected = std::make_shared<LogicalScan>(*scan);
  projected->wasProjected = true;
  return input()->withInputs({projected});
}

std::optional<Pruned> LogicalWatermark::keeping(ColumnSet needed) const {
  needed.add(timeColumn);
  if (needed.isAll()) return std::nullopt;
  return Pruned{
      std::make_shared<LogicalWatermark>(selectColumns(input(), needed.list()), needed.narrow(timeColumn)),
      needed};
}

Expressions columnValues(const Table& table) {
  const Schema stored = storedSchema(table);
  Expressions values;
  size_t position = 0;
  for (const TableColumn& column : table.columns) {
    if (column.kind != TableColumn::Kind::Computed) {
      values.push_back(makeColumn(position, stored[position].type));
      ++position;
    } else if (table.watermark && table.watermark->column == values.size()) {
      values.push_back(asEventTime(column.expression));
    } else if (nominalTimeOf(*column.expression, stored) == TimeAttribute::EventTime) {
      // Flink declares the watermark after it has computed the columns, so this is a plain timestamp.
      values.push_back(makeExplicitCast(column.expression, column.type, column.span));
    } else {
      values.push_back(column.expression);
    }
  }
  return values;
}

LogicalPtr scanTable(const TablePtr& table, Span span) {
  LogicalPtr plan = std::make_shared<LogicalScan>(table, span);
  if (plan->columns.size() < table->columns.size())
    plan = project(plan, columnValues(*table), namesOf(schemaOf(table->columns)));
  return table->watermark ? std::make_shared<LogicalWatermark>(plan, table->watermark->column) : plan;
}

}  // namespace weir
