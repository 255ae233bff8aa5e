#include "engine/operators/window/window_aggregate.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/plan/logical/calc.h"
#include "engine/plan/stream/aggregate.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/distinct_split.h"
#include "engine/plan/stream/stacked_windows.h"
#include "engine/plan/stream/window_function.h"

namespace weir {
namespace {

/// An aggregate for each key and window. Its columns are the keys, the results, then the window's three.
class StreamWindowedAggregate : public StreamNode {
 protected:
  StreamWindowedAggregate(std::string name, PlannedAggregate aggregate, Windowing windowing,
                          const Schema& windowColumns)
      : StreamNode(std::move(name), {aggregate.input}, aggregate.span),
        aggregate_(std::move(aggregate)),
        windowing_(std::move(windowing)) {
    columns = aggregate_.columns();
    columns.insert(columns.end(), windowColumns.begin(), windowColumns.end());
  }

  size_t startColumn() const { return columns.size() - 3; }

  OperatorPlan describe(const std::string& source) const {
    OperatorPlan plan = aggregate_.describe();
    plan.details.insert(plan.details.begin(), fmt::format("window: {} {}", toSql(windowing_.spec), source));
    plan.state = "the aggregates of each key and window, until it closes";
    plan.window = windowing_.spec;
    plan.notedColumns.push_back(windowing_.timeColumn);
    return plan;
  }

  std::string onTimeColumn() const { return "on " + input()->columns[windowing_.timeColumn].name; }

  WindowAggregateSpec spec(const JobBuilder& builder) const {
    return {.window = windowing_.spec,
            .timeColumn = windowing_.timeColumn,
            .keys = aggregate_.keys,
            .calls = aggregate_.calls,
            .properties = {WindowProperty::Start, WindowProperty::End, WindowProperty::Time},
            .inputUpdates = !input()->changelog.isInsertOnly(),
            .session = builder.session};
  }

  PlannedAggregate aggregate_;
  Windowing windowing_;
};

class StreamWindowAggregate final : public StreamWindowedAggregate {
 public:
  StreamWindowAggregate(PlannedAggregate aggregate, Windowing windowing, const Column& time,
                        const DataType& timeType, std::optional<AttachedWindow> attached)
      : StreamWindowedAggregate("WindowAggregate", std::move(aggregate), std::move(windowing),
                                windowColumns(time)),
        attached_(attached) {
    if (windowing_.spec.onEventTime) watermarkUse = WatermarkUse::Batched;
    window = {windowing_.spec, {startColumn()}, {startColumn() + 1}, {startColumn() + 2}, {}, timeType};
    if (windowing_.spec.kind == WindowSpec::Kind::Session)
      window->partitionKeys = columnRange(0, aggregate_.keys.size());
  }

  size_t addTo(JobBuilder& builder) const override {
    const Schema& source = input()->columns;
    OperatorPlan plan = describe(attached_ ? fmt::format("from {} to {}", source[attached_->startColumn].name,
                                                         source[attached_->endColumn].name)
                                           : onTimeColumn());
    plan.create = windowAggregate(spec(builder), attached_);
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  std::optional<AttachedWindow> attached_;
};

class StreamLegacyWindowAggregate final : public StreamWindowedAggregate {
 public:
  StreamLegacyWindowAggregate(PlannedAggregate aggregate, Windowing windowing, const Column& time,
                              EmitStrategy emit)
      : StreamWindowedAggregate("GroupWindowAggregate", std::move(aggregate), std::move(windowing),
                                legacyWindowColumns(time)),
        emit_(emit) {
    watermarkUse = WatermarkUse::Each;
    changelog.updatesAfter = emit.updates(windowing_.spec);
    for (const size_t property : columnRange(startColumn(), 3)) {
      upsertKeys.emplace_back(columnRange(0, aggregate_.keys.size())).push_back(property);
    }
  }

  Trends trends() const override {
    if (changelog.updatesAfter || !areConstant(input()->trends())) return std::nullopt;
    return uniformTrends(columns.size(), Trend::Constant);
  }

  size_t addTo(JobBuilder& builder) const override {
    OperatorPlan plan = describe(onTimeColumn());
    if (emit_.earlyFireDelayMs)
      plan.details.push_back("early fire: " + durationText(*emit_.earlyFireDelayMs));
    if (emit_.lateFireDelayMs) {
      plan.details.push_back(fmt::format("late fire: {}, for {}", durationText(*emit_.lateFireDelayMs),
                                         durationText(emit_.allowedLatenessMs)));
    }
    plan.create = legacyWindowAggregate(spec(builder), emit_);
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  EmitStrategy emit_;
};

/// `phase` is "early" or "late".
std::optional<int64_t> fireDelayMs(const Options& settings, std::string_view phase) {
  const std::string prefix = fmt::format("table.exec.emit.{}-fire.", phase);
  if (!settings.boolean(prefix + "enabled").value_or(false)) return std::nullopt;
  const std::optional<int64_t> delay = settings.durationMs(prefix + "delay");
  if (!delay)
    throwInvalid(settings.find(prefix + "enabled")->span, fmt::format("this needs '{}delay' too", prefix));
  return delay;
}

EmitStrategy emitStrategy(const Options& settings) {
  EmitStrategy emit{fireDelayMs(settings, "early"), fireDelayMs(settings, "late")};

  if (!emit.lateFireDelayMs) return emit;
  emit.allowedLatenessMs = settings.durationMs("table.exec.emit.allow-lateness")
                               .value_or(settings.durationMs("table.exec.state.ttl").value_or(0));

  return emit;
}

/// Flink merges a window function only with an aggregate that reads it through a projection or a filter. Its
/// optimiser leaves none where all the columns are used, or where that saves computing an unused one.
bool readsWindowFunctionBare(const LogicalAggregate& aggregate) {
  const auto* function = underRenames(aggregate.input())->as<LogicalWindowFunction>();
  if (function == nullptr || !aggregate.sets.empty()) return false;
  const auto& [spec, timeColumn] = function->windowing;
  ColumnSet aggregated = ColumnSet::none(function->columns.size());
  addColumnsOf(aggregate.calls, aggregated);
  const auto isTime = [&](size_t column) { return function->columns[column].time != TimeAttribute::None; };
  return spec.onEventTime && !containsColumn(aggregate.keys, timeColumn) &&
         std::ranges::none_of(aggregated.list(), isTime);
}

/// Where nothing between the window function and the aggregate computes with a window column, Flink merges
/// the two: the rest runs first, and the aggregate cuts the windows itself. Gives the new time column.
std::optional<size_t> absorbWindowFunction(PlannedAggregate& aggregate) {
  const auto* calc = aggregate.input->as<StreamCalc>();
  const auto* function = (calc == nullptr ? aggregate.input : calc->input())->as<StreamWindowFunction>();
  if (function == nullptr) return std::nullopt;
  if (calc == nullptr) function->requireDistinctNames();
  const Expressions conditions = calc == nullptr ? Expressions() : calc->conditions;
  const Expressions projections = calc == nullptr ? referencesTo(function->columns) : calc->projections;
  const ColumnIndexes ownColumns = columnRange(0, function->input()->columns.size());
  const auto ignoresWindow = [&](const ExpressionPtr& value) { return readsOnly(*value, ownColumns); };
  if (!std::ranges::all_of(conditions, ignoresWindow)) return std::nullopt;

  ColumnSet read = ColumnSet::none(projections.size());
  read.add(aggregate.keys);
  addColumnsOf(aggregate.calls, read);
  ColumnSet kept = ColumnSet::none(projections.size());
  Expressions values;
  for (size_t column = 0; column < projections.size(); ++column) {
    if (ignoresWindow(projections[column])) {
      kept.add(column);
      values.push_back(projections[column]);
    } else if (read.contains(column)) {
      return std::nullopt;
    }
  }
  std::vector<std::string> names = namesOf(aggregate.input->columns, kept.list());
  const Column& time = function->columns[function->windowing.timeColumn];
  const ExpressionPtr timeValue = makeColumn(function->windowing.timeColumn, time.type);
  const size_t timeColumn = findExpression(values, *timeValue).value_or(values.size());
  if (timeColumn == values.size()) {
    values.push_back(timeValue);
    names.push_back(time.name);
  }
  aggregate = {makeCalc(function->input(), conditions, values, names, aggregate.input->span),
               kept.narrow(aggregate.keys), narrow(aggregate.calls, kept), aggregate.span};
  requirePlannableStack(aggregate, function->span);
  return timeColumn;
}

/// Warns of the two ways in which a WHERE between a window function and its aggregate does more than filter.
void warnOfFilter(const StreamNode& input, bool isWindowAggregate, std::vector<Diagnostic>& warnings) {
  const auto* calc = input.as<StreamCalc>();
  const auto* function = calc == nullptr ? nullptr : calc->input()->as<StreamWindowFunction>();
  if (function == nullptr) return;
  const WindowColumns& window = *function->window;
  for (const ExpressionPtr& condition : calc->conditions) {
    const bool testsPartition = readsOnly(*condition, window.partitionKeys);
    if (isWindowAggregate && window.spec.kind == WindowSpec::Kind::Session && !testsPartition) {
      warnings.push_back(
          {"Flink applies this condition before it cuts the sessions, so the rows that it removes do not "
           "hold "
           "a session open (quirk where-runs-before-session)",
           condition->span.locate(),
           "weir does the same; to keep them, move it into the aggregates' FILTER"});
    }
    const bool fixesColumn =
        condition->isCallTo("=") && std::ranges::any_of(condition->arguments, &Expression::isLiteral);
    if (!isWindowAggregate && fixesColumn && (testsPartition || readsOnly(*condition, window.all()))) {
      warnings.push_back(
          {"Flink drops a GROUP BY column that this condition makes constant, which leaves a regular "
           "aggregate: it updates with every row and keeps its state (quirk constant-key-undoes-window)",
           condition->span.locate(),
           "weir does the same; leave the condition out, or test a range of values"});
    }
  }
}

/// The time attribute that window_time stands for, even where it has been pruned.
Column timeOfWindow(const StreamNode& node) {
  if (!node.window->times.empty()) return node.columns[node.window->times.front()];
  for (const StreamPtr& input : node.inputs) {
    if (input->window) return timeOfWindow(*input);
  }
  return {"", DataType::timestamp(3), TimeAttribute::EventTime};
}

/// Flink copies each row for each grouping set, and filters it, before it cuts the sessions.
void requireSameSessionsInEachSet(const LogicalAggregate& aggregate, const StreamNode& input) {
  const auto* calc = input.as<StreamCalc>();
  if ((calc == nullptr ? input : *calc->input()).as<StreamWindowFunction>() == nullptr) return;
  ColumnIndexes everywhere;
  for (const size_t position : aggregate.keysInEverySet()) everywhere.push_back(aggregate.keys[position]);
  if (containsColumns(everywhere, input.window->partitionKeys) &&
      (calc == nullptr || calc->conditions.empty()))
    return;
  throwUnsupported(aggregate.span, "grouping sets over a SESSION, with a WHERE or without its partition key",
                   "Flink then cuts other sessions than the query says; aggregate the sessions first");
}

/// The aggregate's tests of its keys, over the rows of each set. `planned` has all keys but the window's.
Expressions inEachSet(const LogicalAggregate& aggregate, const ColumnIndexes& windowKeys,
                      const PlannedAggregate& planned) {
  ColumnIndexes places;
  size_t next = 0;
  for (const size_t key : aggregate.keys)
    places.push_back(containsColumn(windowKeys, key) ? key : planned.keys[next++]);
  return substitute(aggregate.setConditions, referencesTo(planned.input->columns, places));
}

StreamPtr windowAggregateOf(const LogicalAggregate& aggregate, const StreamPtr& input,
                            const StreamContext& context) {
  requireReadableWindow(*input, aggregate.span);
  if (!input->window) return nullptr;
  const WindowColumns& window = *input->window;
  ColumnIndexes windowKeys;
  for (const size_t position : aggregate.keysInEverySet()) {
    if (containsColumn(window.all(), aggregate.keys[position]))
      windowKeys.push_back(aggregate.keys[position]);
  }
  if (!window.boundedBy(windowKeys)) return nullptr;

  PlannedAggregate planned{input, {}, aggregate.calls, aggregate.span};
  std::vector<ColumnIndexes> sets(aggregate.sets.size());
  for (size_t position = 0; position < aggregate.keys.size(); ++position) {
    if (containsColumn(windowKeys, aggregate.keys[position])) continue;
    for (size_t set = 0; set < sets.size(); ++set) {
      if (containsColumn(aggregate.sets[set], position)) sets[set].push_back(planned.keys.size());
    }
    planned.keys.push_back(aggregate.keys[position]);
  }
  if (window.spec.kind == WindowSpec::Kind::Session && !sets.empty())
    requireSameSessionsInEachSet(aggregate, *input);
  if (window.spec.kind == WindowSpec::Kind::Session &&
      (!sets.empty() || !std::ranges::is_permutation(planned.keys, window.partitionKeys))) {
    return nullptr;
  }
  const bool splits = window.spec.onEventTime && window.spec.kind != WindowSpec::Kind::Session &&
                      DistinctSplit::applies(aggregate.calls, context.session);
  const bool isBare = readsWindowFunctionBare(aggregate) && !(splits && DistinctSplit::hasBuckets(planned));
  const std::optional<size_t> timeColumn =
      isBare || !aggregate.setConditions.empty() ? std::nullopt : absorbWindowFunction(planned);
  if (!timeColumn && !window.spec.onEventTime) return nullptr;
  const Options& settings = context.session.settings;
  if (fireDelayMs(settings, "early") || fireDelayMs(settings, "late")) {
    throwInvalid(
        window.spec.span, "an aggregate over a window table function cannot fire early or late",
        "the 'table.exec.emit' settings work only with the legacy GROUP BY TUMBLE(...) and HOP(...)");
  }
  planned.prepare(sets);
  if (!aggregate.setConditions.empty())
    planned.input = filtered(planned.input, inEachSet(aggregate, windowKeys, planned));

  const size_t firstResult = planned.keys.size();
  const size_t start = firstResult + planned.calls.size();
  ColumnIndexes order;
  size_t nextKey = 0;
  for (const size_t key : aggregate.keys) {
    const size_t property = containsColumn(window.starts, key) ? 0 : containsColumn(window.ends, key) ? 1 : 2;
    order.push_back(containsColumn(windowKeys, key) ? start + property : nextKey++);
  }
  while (nextKey < start) order.push_back(nextKey++);
  const std::optional<AttachedWindow> attached =
      timeColumn ? std::nullopt : std::optional(AttachedWindow{window.starts.front(), window.ends.front()});
  const auto aggregated = [&](PlannedAggregate part, std::optional<AttachedWindow> bounds) {
    return std::make_shared<StreamWindowAggregate>(std::move(part),
                                                   Windowing{window.spec, bounds ? 0 : *timeColumn},
                                                   timeOfWindow(*input), window.timeType, bounds);
  };
  if (!splits) return rearrange(aggregated(std::move(planned), attached), order, namesOf(aggregate.columns));
  const DistinctSplit split(planned, *aggregate.input(), context.session);
  const StreamPtr partials = aggregated(split.partial(), attached);
  const AttachedWindow bounds{partials->window->starts.front(), partials->window->ends.front()};
  return rearrange(split.results(aggregated(split.total(partials), bounds)), order,
                   namesOf(aggregate.columns));
}

}  // namespace

StreamPtr translateWindowAggregate(const LogicalAggregate& aggregate, const StreamPtr& input,
                                   const StreamContext& context) {
  StreamPtr windowed = windowAggregateOf(aggregate, input, context);
  warnOfFilter(*input, windowed != nullptr, context.warnings);
  return windowed;
}

StreamPtr translateLegacyWindowAggregate(const LogicalAggregate& aggregate, const StreamPtr& input,
                                         const StreamContext& context) {
  const Windowing& windowing = *aggregate.legacyWindow;
  // Unlike the other operators, this one is content with a time attribute in name.
  Column time = input->columns[windowing.timeColumn];
  time.time = aggregate.input()->columns[windowing.timeColumn].time;
  if (time.time == TimeAttribute::None) {
    requireTimeAttribute(*input, windowing.timeColumn, std::string(nameOf(windowing.spec.kind)),
                         windowing.spec.span);
  }
  PlannedAggregate planned{input, aggregate.keys, aggregate.calls, aggregate.span};
  planned.prepare({});
  const size_t keyCount = aggregate.keys.size();
  ColumnIndexes order = columnRange(0, aggregate.columns.size());
  std::rotate(order.begin() + static_cast<ptrdiff_t>(keyCount), order.end() - 3, order.end());
  const auto node = std::make_shared<StreamLegacyWindowAggregate>(std::move(planned), windowing, time,
                                                                  emitStrategy(context.session.settings));
  // Without keys, Flink casts a result that cannot be NULL, and that CAST keeps the type of a time attribute.
  for (size_t i = 0; keyCount == 0 && i < aggregate.calls.size(); ++i) {
    const AggregateCall& call = aggregate.calls[i];
    const bool picksTime =
        aggregate.columns[aggregate.firstResultColumn() + i].time == TimeAttribute::EventTime;
    if (picksTime && !call.filter && !call.arguments[0]->type.nullable)
      node->columns[i].time = TimeAttribute::EventTime;
  }
  return rearrange(node, order, namesOf(aggregate.columns));
}

}  // namespace weir
