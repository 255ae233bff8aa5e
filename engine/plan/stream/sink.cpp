#include "engine/operators/sink.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/operators/buffer/sink_buffer.h"
#include "engine/plan/logical/sink.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/mini_batch.h"
#include "engine/plan/stream/scan.h"
#include "engine/plan/stream/translate.h"

namespace weir {
namespace {

/// What the sink takes, given what the query could send.
ChangelogMode acceptedChanges(const SinkTraits& traits, ChangelogMode query) {
  if (traits.changelog) return *traits.changelog;
  query.updatesBefore = query.updatesAfter && !traits.dropsUpdatesBefore;
  return query;
}

/// Flink's pick among several upsert keys: the shortest, then the leftmost.
ColumnIndexes smallestKey(const Keys& keys) {
  const auto smallest =
      std::ranges::min_element(keys, [](const ColumnIndexes& left, const ColumnIndexes& right) {
        return left.size() != right.size() ? left.size() < right.size() : left < right;
      });
  return smallest == keys.end() ? ColumnIndexes() : *smallest;
}

ColumnIndexes eventTimesOf(const StreamNode& query) {
  ColumnIndexes times = columnRange(0, query.columns.size());
  std::erase_if(times, [&](size_t column) { return query.columns[column].time != TimeAttribute::EventTime; });
  return times;
}

void checkOneEventTime(const StreamNode& query, const LogicalSink& sink) {
  const std::vector<std::string> times = namesOf(query.columns, eventTimesOf(query));
  if (times.size() < 2) return;
  throwInvalid(
      sink.span,
      fmt::format("a sink takes one event-time attribute at most, but this query has {}",
                  join(times, " and ")),
      fmt::format("make all but one a plain timestamp, as in CAST({} AS TIMESTAMP(3))", times.back()));
}

/// Such a time is the NULL that is left of an outer join. Flink fails on it, unless it has made the VALUES a
/// union, as it does for some casts.
void requireNoTimeBesideValues(const StreamNode& query) {
  if (query.inputs.size() != 1 || query.input()->name != "Values" || eventTimesOf(query).empty()) return;
  throwUnsupported(query.input()->span,
                   "a time attribute from an outer join with VALUES that can never match",
                   "CAST it to a plain timestamp");
}

/// JDBC buffers by default too, but a sink shows all that is written to it unless the table asks otherwise.
std::optional<SinkBufferSpec> bufferOf(const Table& table, BundleKey key) {
  constexpr int64_t kJdbcRows = 100;
  constexpr int64_t kJdbcIntervalMs = 1000;
  const std::optional<int64_t> rows = table.options.integer("sink.buffer-flush.max-rows");
  const std::optional<int64_t> intervalMs = table.options.durationMs("sink.buffer-flush.interval");
  const std::optional<std::string> connector = table.options.text("connector");
  if (connector == "jdbc" && (rows || intervalMs) && rows != 1) {
    return SinkBufferSpec{SinkBufferSpec::Connector::Jdbc, std::move(key), rows.value_or(kJdbcRows),
                          intervalMs.value_or(kJdbcIntervalMs)};
  }
  if (connector != "upsert-kafka" || (rows <= 0 && intervalMs <= 0)) return std::nullopt;
  if (rows <= 0 || intervalMs <= 0) {
    throwInvalid(
        table.span,
        "'sink.buffer-flush.max-rows' and 'sink.buffer-flush.interval' must both be above 0, or neither");
  }
  return SinkBufferSpec{SinkBufferSpec::Connector::UpsertKafka, std::move(key), *rows, *intervalMs};
}

class StreamSink final : public StreamNode {
 public:
  StreamSink(StreamPtr source, const LogicalSink& sink, const StreamContext& context)
      : StreamNode("Sink", {std::move(source)}, sink.span) {
    for (const Column& column : sink.columns) columns.push_back({column.name, column.type});
    sink_ = {.name = "result", .table = sink.table, .columns = columns};
    if (sink.table) {
      sink_.name = sink.table->name.name;
      sink_.traits = describeSink(*sink.table, context.warnings);
      sink_.primaryKey = positionsOf(sink.table->primaryKey, columns);
      checkOneEventTime(*input(), sink);
    }
    const ChangelogMode accepted = acceptedChanges(sink_.traits, input()->changelog);
    requireChanges(
        *input(), accepted, fmt::format("the sink `{}`", sink_.name), span,
        "write them to a table that has a PRIMARY KEY, with a connector such as 'upsert-kafka' or 'jdbc'");

    ColumnIndexes key = sink_.primaryKey;
    std::ranges::sort(key);
    const Keys& queryKeys = input()->upsertKeys;
    const bool keysAgree = key.empty() || std::ranges::find(queryKeys, key) != queryKeys.end();
    input()->settleUpdates(accepted.updatesBefore || !keysAgree || !input()->canOmitUpdatesBefore());
    changelog = input()->changelog;
    upsertKeys = queryKeys;

    const std::string strategy =
        context.session.settings.choice("table.exec.sink.upsert-materialize", {"AUTO", "NONE", "FORCE"})
            .value_or("AUTO");
    const bool keyHoldsQueryKey = std::ranges::any_of(
        queryKeys, [&](const ColumnIndexes& queryKey) { return containsColumns(key, queryKey); });
    // A sink that takes whatever it is offered, as 'print' does, is here offered no -U.
    const bool retracts = sink_.traits.changelog && accepted.updatesBefore;
    materializes_ = !key.empty() && !changelog.isInsertOnly() && !retracts &&
                    (strategy == "FORCE" || (strategy == "AUTO" && !keyHoldsQueryKey));
  }

  size_t addTo(JobBuilder& builder) const override {
    JobSink sink = sink_;
    sink.session = builder.session;
    size_t place =
        builder.addOperator(*this, {.details = {"table: " + sink.name}, .create = constraints(builder)});
    if (materializes_) {
      place = builder.addNode(
          {.name = "SinkMaterializer",
           .details = {listDetail("key", namesOf(columns, sink.primaryKey))},
           .state =
               "every live row, since the sink's key is not the query's, " + keptUntil(builder.stateTtl()),
           .span = span,
           .inputs = {{place, sink.primaryKey}},
           .columns = columns,
           .changelog = ChangelogMode::upsert(),
           .upsertKeys = {sink.primaryKey},
           .create = materializerOperator({sink.primaryKey, smallestKey(upsertKeys), builder.stateTtl()})});
    }
    if (sink.table) place = addBuffer(place, builder);
    sink.nodes = {place};
    builder.addSink(std::move(sink));
    return place;
  }

 private:
  size_t addBuffer(size_t writer, JobBuilder& builder) const {
    const std::optional<SinkBufferSpec> buffer =
        bufferOf(*sink_.table, bundleKeyOf(columns, sink_.primaryKey));
    if (!buffer || builder.job.batch) return writer;
    return builder.addNode({.name = "SinkBuffer",
                            .details = {fmt::format("rows: {}", buffer->mostRows),
                                        "interval: " + durationText(buffer->intervalMs)},
                            .state = sink_.primaryKey.empty() ? "each row, until a flush"
                                                              : "the last change of each key, until a flush",
                            .span = span,
                            .inputs = {{writer, std::nullopt}},
                            .columns = columns,
                            .changelog = builder.job.nodes[writer].changelog,
                            .upsertKeys = builder.job.nodes[writer].upsertKeys,
                            .create = sinkBuffer(*buffer)});
  }

  /// A union is a shuffle, and some operators hand on the very rows that were shuffled to them, in which a
  /// NULL time reads as 0.
  bool getsSerialisedRows() const {
    constexpr std::array kHandingOn = {"TemporalSort", "Rank", "Deduplicate", "SortLimit", "Limit"};
    return materializes_ || input()->name == "Union" ||
           (std::ranges::find(kHandingOn, input()->name) != kHandingOn.end() &&
            input()->columns.size() == input()->input()->columns.size());
  }

  /// A statement that copies a whole table shares the scan of an earlier one, and takes on its types.
  bool copiesTimelessScan(const JobBuilder& builder) const {
    const auto* scan = (input()->name == "ChangelogNormalize" ? input()->input() : input())->as<StreamScan>();
    if (scan == nullptr) return false;
    const auto first = builder.firstScanIsTimeless.find(scan->table->name);
    return first != builder.firstScanIsTimeless.end() && first->second;
  }

  OperatorFactory constraints(const JobBuilder& builder) const {
    using enum ConstraintSpec::Lengths;
    const Session& session = *builder.session;
    const std::string lengths =
        session.settings.choice("table.exec.sink.type-length-enforcer", {"IGNORE", "TRIM_PAD", "ERROR"})
            .value_or("IGNORE");
    const ColumnIndexes times =
        getsSerialisedRows() || copiesTimelessScan(builder) ? ColumnIndexes() : eventTimesOf(*input());
    return constraintOperator({.sink = sink_.name,
                               .columns = columns,
                               .timeColumn = times.size() == 1 ? std::optional(times[0]) : std::nullopt,
                               .dropsNulls = session.settings.choice("table.exec.sink.not-null-enforcer",
                                                                     {"ERROR", "DROP"}) == "DROP",
                               .lengths = lengths == "IGNORE"  ? Ignore
                                          : lengths == "ERROR" ? Fail
                                                               : TrimAndPad,
                               .span = span});
  }

  JobSink sink_;
  bool materializes_ = false;
};

}  // namespace

StreamPtr translateSink(const LogicalSink& sink, const StreamContext& context) {
  const StreamPtr query = translate(*sink.input(), context);
  requireNoTimeBesideValues(*query);
  return std::make_shared<StreamSink>(materializeProcessingTime(query, columnRange(0, query->columns.size())),
                                      sink, context);
}

}  // namespace weir
