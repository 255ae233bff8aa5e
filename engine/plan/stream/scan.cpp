#include "engine/plan/stream/scan.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/operators/calc.h"
#include "engine/plan/stream/job_builder.h"

namespace weir {
namespace {

/// A table's own setting wins over the job's, where its source makes the watermarks.
int64_t idleTimeoutMs(const Table& table, const SourceTraits& traits, const Session& session) {
  const std::optional<int64_t> own = table.options.durationMs("scan.watermark.idle-timeout");
  if (own && traits.watermarkPerPartition) return *own;
  return session.settings.durationMs("table.exec.source.idle-timeout").value_or(0);
}

/// In a table with a computed column, Flink puts a projection between the scan and the watermark, and the
/// time attribute arises only there. It does without one if the query needs just the stored row: each column,
/// and unless a filter comes first, in its order.
bool isTimeless(const LogicalScan& scan, const LogicalCalc* reader) {
  const Table& table = *scan.table;
  if (!table.watermark || table.columns.size() == scan.columns.size()) return false;
  if (scan.wasProjected || reader == nullptr) return scan.wasProjected;
  Expressions values = reader->conditions;
  std::ranges::copy(reader->projections, std::back_inserter(values));
  values.push_back(columnValues(table)[table.watermark->column]);
  ColumnIndexes needed;
  for (const ExpressionPtr& value : values) {
    const bool readsClock = anyPart(*value, [&](const Expression& part) {
      if (part.isColumn() && std::ranges::count(needed, part.column) == 0) needed.push_back(part.column);
      return part.isCallTo("PROCTIME");
    });
    if (readsClock) return true;
  }
  return needed.size() < scan.columns.size() ||
         (reader->conditions.empty() && !std::ranges::is_sorted(needed));
}

}  // namespace

StreamScan::StreamScan(const LogicalScan& scan, const LogicalCalc* reader, std::vector<Diagnostic>& warnings)
    : StreamNode("TableSourceScan", {}, scan.span),
      table(scan.table),
      traits(describeSource(*scan.table, warnings)),
      used_(reader == nullptr ? ColumnSet::all(scan.columns.size()) : reader->columnsRead()),
      isTimeless_(isTimeless(scan, reader)) {
  if (!traits.scans) {
    throwInvalid(span, fmt::format("`{}` can only be looked up, not read whole", table->name.name),
                 "join it with FOR SYSTEM_TIME AS OF a processing-time column");
  }
  columns = scan.columns;
  changelog = traits.changelog;
  if (!scan.primaryKey.empty()) upsertKeys = {scan.primaryKey};
  if (!changelog.isInsertOnly()) used_.add(scan.primaryKey);
}

size_t StreamScan::addTo(JobBuilder& builder) const {
  JobSource source{.table = table, .session = builder.session, .traits = traits};
  JobNode node{.name = name,
               .details = {fmt::format("table: {} ({})", table->name.name,
                                       table->options.text("connector").value_or("no connector"))},
               .span = span,
               .columns = columns,
               .changelog = traits.changelog,
               .upsertKeys = upsertKeys};
  ColumnSet used = used_;
  if (const std::optional<WatermarkDefinition>& definition = table->watermark) {
    const Expressions values = columnValues(*table);
    const Expressions times = {values[definition->column],
                               definition->expression->isCallTo("SOURCE_WATERMARK")
                                   ? values[definition->column]
                                   : substitute(definition->expression, values)};
    used.add(times);
    source.eventTime = compile(*times[0], *builder.session);
    source.watermark = compile(*times[1], *builder.session);
    source.idleTimeoutMs = idleTimeoutMs(*table, traits, *builder.session);
    node.details.push_back(fmt::format("watermark: {}{}",
                                       toSql(*definition->expression, schemaOf(table->columns)),
                                       traits.watermarkPerPartition ? ", for each partition" : ""));
    if (source.idleTimeoutMs > 0) node.details.push_back("idle after: " + durationText(source.idleTimeoutMs));
  }
  for (size_t column = 0; column < columns.size(); ++column)
    source.usedColumns.push_back(used.contains(column));

  builder.firstScanIsTimeless.try_emplace(table->name, isTimeless_);
  const size_t place = builder.addSource(std::move(source), std::move(node));
  if (changelog.updatesBefore || !traits.changelog.updatesBefore) return place;
  return builder.addNode({.name = "DropUpdateBefore",
                          .span = span,
                          .inputs = {{place, std::nullopt}},
                          .columns = columns,
                          .changelog = changelog,
                          .upsertKeys = upsertKeys,
                          .create = dropUpdateBeforeOperator()});
}

}  // namespace weir
