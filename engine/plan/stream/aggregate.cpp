#include "engine/plan/stream/aggregate.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/functions/aggregates/aggregate_function.h"
#include "engine/operators/aggregate/group_aggregate.h"
#include "engine/operators/expand.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/distinct_split.h"
#include "engine/plan/stream/mini_batch.h"

namespace weir {
namespace {

class StreamExpand final : public ForwardingNode {
 public:
  StreamExpand(StreamPtr source, ExpandSpec spec, Span span)
      : ForwardingNode("Expand", {std::move(source)}, span), spec_(std::move(spec)) {
    for (const size_t key : spec_.keys)
      columns.push_back({columns[key].name + "$", columns[key].type.withNullable(true)});
    columns.push_back({"$e", DataType::of(TypeKind::BigInt).notNull()});
    for (ColumnIndexes& key : upsertKeys) key.push_back(columns.size() - 1);
  }

  Trends trends() const override { return opaqueTrends(input()->trends(), columns.size()); }

  size_t addTo(JobBuilder& builder) const override {
    OperatorPlan plan{.create = expandOperator(spec_), .notedColumns = spec_.keys};
    plan.noteColumns(spec_.order);
    for (const size_t set : spec_.order) {
      const std::vector<bool>& hasKey = spec_.setHasKey[set];
      std::vector<std::string> names;
      for (size_t key = 0; key < hasKey.size(); ++key) {
        if (hasKey[key]) names.push_back(columns[spec_.keys[key]].name);
      }
      plan.details.push_back(listDetail("set", names));
    }
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  ExpandSpec spec_;
};

class StreamGroupAggregate final : public StreamNode {
 public:
  /// `arguments` has the bounds of what each call aggregates.
  StreamGroupAggregate(PlannedAggregate aggregate, const std::vector<Bounds>& arguments,
                       std::optional<int64_t> ttlMs)
      : StreamNode("GroupAggregate", {aggregate.input}, aggregate.span),
        aggregate_(std::move(aggregate)),
        ttlMs_(ttlMs),
        trends_(aggregateTrends(input()->trends(), aggregate_.keys, aggregate_.calls, arguments)) {
    columns = aggregate_.columns();
    changelog = {.updatesAfter = true, .deletes = !input()->changelog.isInsertOnly()};
    upsertKeys = {columnRange(0, aggregate_.keys.size())};
    for (size_t i = 0; trends_ && i < aggregate_.calls.size(); ++i)
      aggregate_.calls[i].ignoresRetractions = (*trends_)[aggregate_.keys.size() + i] != Trend::Any;
  }

  Trends trends() const override { return trends_; }

  bool runsInTwoPhases(const Session& session) const {
    return isMiniBatchOn(session) &&
           session.settings.choice("table.optimizer.agg-phase-strategy",
                                   {"AUTO", "ONE_PHASE", "TWO_PHASE"}) != "ONE_PHASE" &&
           std::ranges::all_of(aggregate_.calls,
                               [](const AggregateCall& call) { return call.function->merges; });
  }

  /// Takes over the work of the aggregate below, which has further keys. What the planner concluded of the
  /// two stays.
  void fuseWith(const StreamGroupAggregate& partial) {
    bucketedKeys_ = partial.aggregate_.keys;
    const size_t keyCount = aggregate_.keys.size();
    aggregate_ = partial.aggregate_;
    aggregate_.keys.resize(keyCount);
    inputs = {aggregate_.input};
  }

  size_t addTo(JobBuilder& builder) const override {
    const Ttl ttl = ttlMs_ ? Ttl{*ttlMs_} : builder.stateTtl();
    OperatorPlan plan = aggregate_.describe();
    plan.state = "the aggregates of each group, " + keptUntil(ttl);
    const int64_t batchRows = miniBatchRows(*builder.session);
    const bool inTwoPhases = runsInTwoPhases(*builder.session);
    if (batchRows > 0)
      plan.details.emplace_back(inTwoPhases ? "mini-batch: two phases" : "mini-batch: one phase");
    std::optional<BundleKey> bucketedKey;
    if (bucketedKeys_) {
      plan.details.push_back(listDetail("batched first by", namesOf(input()->columns, *bucketedKeys_)));
      bucketedKey = bundleKeyOf(input()->columns, *bucketedKeys_);
    }
    plan.create = groupAggregate({.key = bundleKeyOf(input()->columns, aggregate_.keys),
                                  .calls = aggregate_.calls,
                                  .inputUpdates = !input()->changelog.isInsertOnly(),
                                  .emitsUpdateBefore = changelog.updatesBefore,
                                  .ttl = ttl,
                                  .miniBatchRows = batchRows,
                                  .inTwoPhases = inTwoPhases,
                                  .bucketedKey = std::move(bucketedKey),
                                  .session = builder.session,
                                  .span = span});
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  PlannedAggregate aggregate_;
  std::optional<int64_t> ttlMs_;
  Trends trends_;
  std::optional<ColumnIndexes> bucketedKeys_;
};

std::vector<Bounds> boundsOfArguments(const AggregateCalls& calls, const LogicalNode& input) {
  std::vector<Bounds> bounds;
  for (const AggregateCall& call : calls) {
    const bool sums = call.name() == "SUM" || call.name() == "$SUM0" || call.name() == "AVG";
    bounds.push_back(sums ? boundsOfArgument(call, input) : Bounds());
  }
  return bounds;
}

StreamPtr splitAggregate(const DistinctSplit& split, const LogicalAggregate& logical,
                         const Session& session) {
  const AggregateCalls& calls = split.partial().calls;
  // What a FILTER tells of a value does not reach the second aggregate.
  AggregateCalls unfiltered = split.origins();
  for (AggregateCall& call : unfiltered) call.filter = nullptr;
  std::vector<Bounds> bounds = boundsOfArguments(unfiltered, *logical.input());
  const auto partial = std::make_shared<StreamGroupAggregate>(split.partial(), bounds, logical.ttlMs);
  for (size_t i = 0; i < calls.size(); ++i) {
    if (calls[i].name() == "COUNT") bounds[i] = {.least = 0};
  }
  const auto total = std::make_shared<StreamGroupAggregate>(split.total(partial), bounds, logical.ttlMs);
  if (partial->runsInTwoPhases(session) &&
      session.settings.boolean("table.optimizer.incremental-agg-enabled").value_or(true))
    total->fuseWith(*partial);
  return split.results(total);
}

/// Flink splits no aggregate over sessions or processing time, even where it cannot run it as a window's.
bool keepsDistinctWhole(const LogicalAggregate& aggregate, const StreamNode& input) {
  return input.window && input.window->boundedBy(aggregate.keys) &&
         (input.window->spec.kind == WindowSpec::Kind::Session || !input.window->spec.onEventTime);
}

}  // namespace

Schema PlannedAggregate::columns() const {
  Schema schema;
  for (const size_t key : keys) schema.push_back({input->columns[key].name, input->columns[key].type});
  for (const AggregateCall& call : calls) schema.push_back({toSql(call, input->columns), call.type});
  return schema;
}

OperatorPlan PlannedAggregate::describe() const {
  OperatorPlan plan{.partitionedBy = {keys}};
  if (!keys.empty()) plan.details.push_back(listDetail("group by", namesOf(input->columns, keys)));
  if (!calls.empty())
    plan.details.push_back(
        listDetail("aggregate", namesOf(columns(), columnRange(keys.size(), calls.size()))));
  for (const AggregateCall& call : calls) plan.noteColumns(call);
  return plan;
}

void PlannedAggregate::prepare(const std::vector<ColumnIndexes>& sets, SetOrder order) {
  ColumnSet read = ColumnSet::none(input->columns.size());
  read.add(keys);
  addColumnsOf(calls, read);
  input = materializeProcessingTime(input, read.list());
  if (sets.empty()) return;

  ExpandSpec spec{.setHasKey = std::vector<std::vector<bool>>(sets.size()),
                  .order = columnRange(0, sets.size())};
  if (order == SetOrder::OfInput) {
    std::ranges::stable_sort(spec.order, setPrecedes, [&](size_t set) {
      ColumnSet members = ColumnSet::none(input->columns.size());
      for (const size_t position : sets[set]) members.add(keys[position]);
      return members.list();
    });
  }
  size_t nextColumn = input->columns.size();
  for (size_t position = 0; position < keys.size(); ++position) {
    const auto hasKey = [&](const ColumnIndexes& set) { return containsColumn(set, position); };
    if (std::ranges::all_of(sets, hasKey)) continue;
    for (size_t set = 0; set < sets.size(); ++set) spec.setHasKey[set].push_back(hasKey(sets[set]));
    spec.keys.push_back(std::exchange(keys[position], nextColumn++));
  }
  keys.push_back(nextColumn);
  rolledUp = spec.keys;
  input = std::make_shared<StreamExpand>(input, std::move(spec), span);
}

void PlannedAggregate::filterByKeys(const Expressions& conditions) {
  input = filtered(input, substitute(conditions, referencesTo(input->columns, keys)));
}

StreamPtr translateAggregate(const LogicalAggregate& aggregate, const StreamContext& context) {
  const StreamPtr input = translate(*aggregate.input(), context);
  if (aggregate.legacyWindow) return translateLegacyWindowAggregate(aggregate, input, context);
  if (StreamPtr windowed = translateWindowAggregate(aggregate, input, context)) return windowed;
  PlannedAggregate planned{input, aggregate.keys, aggregate.calls, aggregate.span};
  // Where Flink has merged the projection below into the aggregate, it has sorted the sets anew.
  const bool isProjected = underRenames(aggregate.input())->as<LogicalCalc>() != nullptr;
  planned.prepare(aggregate.sets, isProjected ? SetOrder::AsGiven : SetOrder::OfInput);
  planned.filterByKeys(aggregate.setConditions);
  if (DistinctSplit::applies(planned.calls, context.session) && !keepsDistinctWhole(aggregate, *input))
    return splitAggregate(DistinctSplit(planned, *aggregate.input(), context.session), aggregate,
                          context.session);
  return std::make_shared<StreamGroupAggregate>(
      std::move(planned), boundsOfArguments(aggregate.calls, *aggregate.input()), aggregate.ttlMs);
}

}  // namespace weir
