#include "engine/plan/stream/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "engine/connectors/descriptions.h"
#include "engine/functions/aggregates/aggregate_function.h"
#include "engine/operators/batch/batch.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/match_recognize.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/sink.h"
#include "engine/plan/logical/sort.h"
#include "engine/plan/stream/aggregate.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/rank.h"
#include "engine/plan/stream/window_function.h"

namespace weir {
namespace {

/// An operator that waits for the end of its input.
class BlockingNode final : public StreamNode {
 public:
  BlockingNode(std::string name, const StreamPtr& source, Schema output, OperatorPlan plan, Span span)
      : StreamNode(std::move(name), {source}, span), plan_(std::move(plan)) {
    columns = std::move(output);
    plan_.state = "its results so far, until the input ends";
  }

  size_t addTo(JobBuilder& builder) const override { return builder.addOperator(*this, plan_); }

 private:
  OperatorPlan plan_;
};

/// No operator: it hides what the planner knows of a stream, but for one time attribute if a window needs it.
class PlainRows final : public StreamNode {
 public:
  explicit PlainRows(const StreamPtr& source, std::optional<size_t> timeColumn = {})
      : StreamNode(source->name, {source}, source->span) {
    columns = source->columns;
    for (Column& column : columns) column.time = TimeAttribute::None;
    if (timeColumn) columns[*timeColumn].time = TimeAttribute::EventTime;
  }

  size_t addTo(JobBuilder& builder) const override { return input()->addTo(builder); }
};

/// Lakehouse tables give their current rows. A table that weir knows nothing of gets the benefit of the
/// doubt.
void requireBoundedInserts(const LogicalScan& scan, std::vector<Diagnostic>& warnings) {
  const Connector& connector = connectorOf(*scan.table);
  if (connector.names.empty()) return;
  const SourceTraits traits = describeSource(*scan.table, warnings);
  const std::string& name = scan.table->name.name;
  if (!traits.bounded) {
    throwInvalid(
        scan.span, fmt::format("batch mode cannot read `{}`, which has no end", name),
        "bound it, as with 'scan.bounded.mode' = 'latest-offset' for Kafka or 'number-of-rows' for datagen");
  }
  if (!traits.changelog.isInsertOnly() && connector.hasFormat()) {
    throwInvalid(scan.span, fmt::format("batch mode cannot read `{}`, which has updates or deletes", name));
  }
}

StreamPtr windowInput(const StreamPtr& rows, const Windowing& windowing) {
  const WindowSpec& window = windowing.spec;
  if (!window.onEventTime) throwInvalid(window.span, "batch mode has no windows of processing time");
  if (window.kind == WindowSpec::Kind::Session)
    throwInvalid(window.span, "batch mode has no SESSION windows");
  return std::make_shared<PlainRows>(rows, windowing.timeColumn);
}

StreamPtr withoutLostPanes(const StreamPtr& rows, const LogicalAggregate& aggregate) {
  const auto& [window, timeColumn] = *aggregate.legacyWindow;
  if (window.kind != WindowSpec::Kind::Hop || window.stepMs >= window.sizeMs ||
      std::gcd(window.sizeMs, window.stepMs) == 1)
    return rows;
  OperatorPlan plan{.partitionedBy = {aggregate.keys},
                    .create = lastPaneFilter({aggregate.keys, timeColumn, window})};
  return std::make_shared<BlockingNode>("LastPaneFilter", rows, rows->columns, std::move(plan), window.span);
}

void requireFitForLegacyWindow(const AggregateCall& call) {
  const std::string hint = "use a window table function";
  if (call.distinct) throwInvalid(call.span, "in batch mode, a window in GROUP BY takes no DISTINCT", hint);
  if (!call.function->merges) {
    throwUnsupported(call.span, fmt::format("in batch mode, {} with a window in GROUP BY", call.name()),
                     "Flink's generated code fails for some such windows; " + hint);
  }
}

StreamPtr aggregateInBatch(const LogicalAggregate& aggregate, const StreamContext& context) {
  if (aggregate.legacyWindow) {
    for (const AggregateCall& call : aggregate.calls) requireFitForLegacyWindow(call);
    const StreamPtr rows = withoutLostPanes(translate(*aggregate.input(), context), aggregate);
    return translateLegacyWindowAggregate(aggregate, windowInput(rows, *aggregate.legacyWindow), context);
  }
  PlannedAggregate planned{translate(*aggregate.input(), context), aggregate.keys, aggregate.calls,
                           aggregate.span};
  planned.prepare(aggregate.sets);
  planned.filterByKeys(aggregate.setConditions);
  OperatorPlan plan = planned.describe();
  plan.create = batchAggregate({planned.keys, planned.calls});
  return std::make_shared<BlockingNode>("HashAggregate", planned.input, planned.columns(), std::move(plan),
                                        planned.span);
}

StreamPtr sortInBatch(const LogicalSort& sort, const StreamPtr& input) {
  requireOrderable(sort.order, input->columns, sort.span);
  if (sort.offset > 0 && !sort.limit && !sort.order.empty())
    throwInvalid(sort.span, "after ORDER BY, OFFSET needs a LIMIT or a FETCH");
  OperatorPlan plan = describeOrder({}, sort.order, input->columns);
  if (sort.offset > 0) plan.details.push_back(fmt::format("offset: {}", sort.offset));
  if (sort.limit) plan.details.push_back(fmt::format("limit: {}", *sort.limit));
  plan.create = batchSort({sort.order, sort.offset, sort.limit});
  return std::make_shared<BlockingNode>("Sort", input, input->columns, std::move(plan), sort.span);
}

/// Flink gets these wrong, in ways that depend on how it groups the calls of one SELECT.
void refuseInterference(const OverCall& over, const OverCall& other) {
  const std::string_view name = over.call.name();
  const bool sortsAlike =
      over.window.partition == other.window.partition && over.window.order == other.window.order;
  const bool hasOffset = (name == "LAG" || name == "LEAD") && over.call.arguments.size() > 1;
  const bool isRanking = other.call.name().ends_with("RANK") || other.call.name() == "NTILE";
  if (hasOffset ? sortsAlike : name != "CUME_DIST" || !sortsAlike || !isRanking) return;
  throwUnsupported(over.call.span,
                   fmt::format("this {} beside that {} in batch mode, where Flink's results can be wrong",
                               name, other.call.name()),
                   "compute one of them in a subquery");
}

StreamPtr overInBatch(const LogicalOver& over, const StreamPtr& input) {
  const Schema& from = input->columns;
  OperatorPlan plan{.partitionedBy = {{}}, .create = batchOver({over.calls})};
  for (const auto& [call, window] : over.calls) {
    requireOrderable(window.order, from, call.span);
    if (call.distinct) throwInvalid(call.span, "in batch mode, an aggregate with OVER takes no DISTINCT");
    for (const OverCall& other : over.calls) refuseInterference({call, window}, other);
    plan.details.push_back(toSql(call, from));
    plan.noteColumns(call);
    plan.noteColumns(window.partition);
    plan.noteColumns(columnsOf(window.order));
    std::ranges::move(describeOrder(window.partition, window.order, from).details,
                      std::back_inserter(plan.details));
    const auto& [countsRows, preceding, following] = window.frame;
    plan.details.push_back(fmt::format("{}: {} to {}", countsRows ? "rows" : "range",
                                       preceding ? std::to_string(-*preceding) : "first",
                                       following ? std::to_string(*following) : "last"));
  }
  return std::make_shared<BlockingNode>("OverAggregate", input, over.columns, std::move(plan), over.span);
}

/// Flink takes the projection for sorted, and then finds no plan that keeps it so.
void refuseProjectionOfSortedSemiJoin(const LogicalCalc& calc) {
  const auto* join = calc.input()->as<LogicalJoin>();
  if (join == nullptr || !isSemiOrAnti(join->kind) || calc.keepsEachColumn()) return;
  const LogicalNode* rows = join->input().get();
  while (rows->as<LogicalCalc>() != nullptr) rows = rows->input().get();
  if (rows->as<LogicalSort>() == nullptr || rows->as<LogicalSort>()->order.empty()) return;
  throwUnsupported(join->span, "in batch mode, an IN or EXISTS that tests the rows of an ORDER BY",
                   "Flink's planner can fail on this; write a join");
}

StreamPtr chooseForBatch(const LogicalNode& node, const StreamContext& context) {
  if (const auto* calc = node.as<LogicalCalc>()) refuseProjectionOfSortedSemiJoin(*calc);
  if (const auto* aggregate = node.as<LogicalAggregate>()) return aggregateInBatch(*aggregate, context);
  if (const auto* sort = node.as<LogicalSort>()) return sortInBatch(*sort, translate(*node.input(), context));
  if (const auto* over = node.as<LogicalOver>()) return overInBatch(*over, translate(*node.input(), context));
  if (const auto* function = node.as<LogicalWindowFunction>()) {
    return std::make_shared<StreamWindowFunction>(
        windowInput(translate(*node.input(), context), function->windowing), function->windowing,
        ColumnIndexes());
  }
  if (node.as<LogicalMatch>() != nullptr) throwUnsupported(node.span, "MATCH_RECOGNIZE in batch mode");
  if (const auto* join = node.as<LogicalJoin>();
      join != nullptr && join->right == Joining::Right::Versioned) {
    throwInvalid(node.span, "batch mode has no join FOR SYSTEM_TIME AS OF an event time");
  }
  const LogicalNode& read = node.as<LogicalCalc>() == nullptr ? node : *node.input();
  if (const auto* scan = read.as<LogicalScan>()) requireBoundedInserts(*scan, context.warnings);
  return translateInStream(node, context);
}

}  // namespace

StreamPtr translateInBatch(const LogicalNode& node, const StreamContext& context) {
  StreamPtr chosen = chooseForBatch(node, context);
  if (node.as<LogicalSink>() != nullptr) return chosen;
  chosen = materializeProcessingTime(chosen, columnRange(0, chosen->columns.size()));
  if (!chosen->changelog.isInsertOnly()) {
    chosen = std::make_shared<BlockingNode>("FinalRows", chosen, chosen->columns,
                                            OperatorPlan{.partitionedBy = {{}}, .create = finalRows()},
                                            chosen->span);
  }
  return std::make_shared<PlainRows>(chosen);
}

}  // namespace weir
