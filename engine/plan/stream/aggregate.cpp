#include "engine/plan/stream/aggregate.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/functions/aggregates/aggregate_function.h"
#include "engine/operators/aggregate/group_aggregate.h"
#include "engine/operators/expand.h"
#include "engine/plan/stream/calc.h"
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
    for (const std::vector<bool>& hasKey : spec_.setHasKey) {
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
  StreamGroupAggregate(PlannedAggregate aggregate, const LogicalAggregate& logical)
      : StreamNode("GroupAggregate", {aggregate.input}, aggregate.span),
        aggregate_(std::move(aggregate)),
        ttlMs_(logical.ttlMs),
        trends_(aggregateTrends(input()->trends(), aggregate_.keys, aggregate_.calls, *logical.input())) {
    columns = aggregate_.columns();
    changelog = {.updatesAfter = true, .deletes = !input()->changelog.isInsertOnly()};
    upsertKeys = {columnRange(0, aggregate_.keys.size())};
    for (size_t i = 0; trends_ && i < aggregate_.calls.size(); ++i)
      aggregate_.calls[i].ignoresRetractions = (*trends_)[aggregate_.keys.size() + i] != Trend::Any;
  }

  Trends trends() const override { return trends_; }

  size_t addTo(JobBuilder& builder) const override {
    const Ttl ttl = ttlMs_ ? Ttl{*ttlMs_} : builder.stateTtl();
    OperatorPlan plan = aggregate_.describe();
    plan.state = "the aggregates of each group, " + keptUntil(ttl);
    const int64_t batchRows = miniBatchRows(*builder.session);
    const bool inTwoPhases = batchRows > 0 && allowsTwoPhases(builder.session->settings);
    if (batchRows > 0)
      plan.details.emplace_back(inTwoPhases ? "mini-batch: two phases" : "mini-batch: one phase");
    plan.create = groupAggregate({.key = bundleKeyOf(input()->columns, aggregate_.keys),
                                  .calls = aggregate_.calls,
                                  .inputUpdates = !input()->changelog.isInsertOnly(),
                                  .emitsUpdateBefore = changelog.updatesBefore,
                                  .ttl = ttl,
                                  .miniBatchRows = batchRows,
                                  .inTwoPhases = inTwoPhases,
                                  .session = builder.session,
                                  .span = span});
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  bool allowsTwoPhases(const Options& settings) const {
    return settings.choice("table.optimizer.agg-phase-strategy", {"AUTO", "ONE_PHASE", "TWO_PHASE"}) !=
               "ONE_PHASE" &&
           std::ranges::all_of(aggregate_.calls,
                               [](const AggregateCall& call) { return call.function->merges; });
  }

  PlannedAggregate aggregate_;
  std::optional<int64_t> ttlMs_;
  Trends trends_;
};

/// The split makes two aggregates of one, and the second sends more updates.
void refuseDistinctSplit(const AggregateCalls& calls, const Options& settings) {
  constexpr std::string_view kKey = "table.optimizer.distinct-agg.split.enabled";
  const auto call = std::ranges::find_if(calls, &AggregateCall::distinct);
  if (call == calls.end() || !settings.boolean(kKey).value_or(false)) return;
  throwUnsupported(
      call->span, fmt::format("an aggregate with DISTINCT under '{}'", kKey),
      fmt::format("the final tables do not depend on it: to test those, pass --set {}=false", kKey));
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

void PlannedAggregate::prepare(const std::vector<ColumnIndexes>& sets) {
  ColumnSet read = ColumnSet::none(input->columns.size());
  read.add(keys);
  addColumnsOf(calls, read);
  input = materializeProcessingTime(input, read.list());
  if (sets.empty()) return;

  ExpandSpec spec{.setHasKey = std::vector<std::vector<bool>>(sets.size())};
  size_t nextColumn = input->columns.size();
  for (size_t position = 0; position < keys.size(); ++position) {
    const auto hasKey = [&](const ColumnIndexes& set) { return containsColumn(set, position); };
    if (std::ranges::all_of(sets, hasKey)) continue;
    for (size_t set = 0; set < sets.size(); ++set) spec.setHasKey[set].push_back(hasKey(sets[set]));
    spec.keys.push_back(std::exchange(keys[position], nextColumn++));
  }
  keys.push_back(nextColumn);
  input = std::make_shared<StreamExpand>(input, std::move(spec), span);
}

void PlannedAggregate::filterByKeys(const Expressions& conditions) {
  input = filtered(input, substitute(conditions, referencesTo(input->columns, keys)));
}

StreamPtr translateAggregate(const LogicalAggregate& aggregate, const StreamContext& context) {
  const StreamPtr input = translate(*aggregate.input(), context);
  if (aggregate.legacyWindow) return translateLegacyWindowAggregate(aggregate, input, context);
  refuseDistinctSplit(aggregate.calls, context.session.settings);
  if (StreamPtr windowed = translateWindowAggregate(aggregate, input, context)) return windowed;
  PlannedAggregate planned{input, aggregate.keys, aggregate.calls, aggregate.span};
  planned.prepare(aggregate.sets);
  planned.filterByKeys(aggregate.setConditions);
  return std::make_shared<StreamGroupAggregate>(std::move(planned), aggregate);
}

}  // namespace weir
