#include "engine/plan/logical/over.h"

#include <fmt/core.h>

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/stream/rank.h"

namespace weir {
namespace {

/// Flink's OVER in the order of a plain column mixes up results and accumulators, and shares the latter
/// between rows. That is harmless only where the accumulator is the result.
void requirePlainAccumulator(const AggregateCall& call) {
  for (const char* name : {"COUNT", "SUM", "$SUM0", "MIN", "MAX", "ROW_NUMBER", "RANK", "DENSE_RANK"}) {
    if (call.name() == name && !call.distinct) return;
  }
  throwUnsupported(call.span,
                   fmt::format("{}{} in the order of a column that is not a time attribute", call.name(),
                               call.distinct ? " with DISTINCT" : ""),
                   "Flink accepts this, but its results are corrupt; order by the table's time attribute");
}

class StreamOver final : public StreamNode {
 public:
  StreamOver(StreamPtr source, const LogicalOver& over)
      : StreamNode("OverAggregate", {std::move(source)}, over.span),
        window_(over.calls.front().window),
        calls_(over.aggregateCalls()),
        time_(input()->columns[window_.order[0].column].time) {
    columns = overSchema(calls_, input()->columns);
    upsertKeys = keysAfterShuffle(input()->upsertKeys, window_.partition);
    if (window_.order.size() > 1 || window_.order[0].descending) {
      throwInvalid(
          span, "on a stream, OVER takes one column in its ORDER BY, in ascending order",
          "only a ROW_NUMBER with a filter such as `rn <= 3`, and no other test of `rn`, takes any order");
    }
    if (time_ == TimeAttribute::None) {
      if (window_.frame.preceding)
        requireTimeAttribute(*input(), window_.order[0].column, "a bounded frame", span);
      requireOrderable(window_.order, columns, span);
      std::ranges::for_each(calls_, requirePlainAccumulator);
      changelog = ChangelogMode::all();
      return;
    }
    requireChanges(*input(), ChangelogMode::insertOnly(), "OVER in the order of time", span);
    if (time_ == TimeAttribute::EventTime) watermarkUse = WatermarkUse::Batched;
    if (time_ == TimeAttribute::ProcessingTime && window_.frame == OverFrame{true, 0})
      throwUnsupported(span, "a frame of 0 PRECEDING rows in processing time", "use the value itself");
  }

  Trends trends() const override { return uniformTrends(columns.size(), Trend::Constant); }

  size_t addTo(JobBuilder& builder) const override {
    const OverSpec spec{window_.partition, window_.order[0], window_.frame, calls_, builder.stateTtl(), span};
    OperatorPlan plan = describeOrder(window_.partition, window_.order, columns);
    plan.details.push_back("frame: " + frameText());
    plan.details.push_back(
        listDetail("aggregate", namesOf(columns, columnRange(input()->columns.size(), calls_.size()))));
    for (const AggregateCall& call : calls_) plan.noteColumns(call);
    const bool cleansItself = window_.frame.preceding && !window_.frame.countsRows;
    if (time_ == TimeAttribute::None) {
      plan.state = "every row with its results, " + keptUntil(spec.ttl);
      plan.create = sortedOver(spec);
    } else {
      plan.state =
          window_.frame.preceding ? "the rows in each partition's frame" : "the aggregates of each partition";
      if (!cleansItself) plan.state += ", " + keptUntil(spec.ttl);
      plan.create = time_ == TimeAttribute::EventTime ? eventTimeOver(spec) : processingTimeOver(spec);
    }
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  std::string frameText() const {
    const auto& [countsRows, preceding, following] = window_.frame;
    std::string reach = "UNBOUNDED";
    if (preceding) reach = countsRows ? std::to_string(*preceding) : durationText(*preceding);
    return fmt::format("{} {} PRECEDING", countsRows ? "ROWS" : "RANGE", reach);
  }

  OverWindow window_;
  AggregateCalls calls_;
  TimeAttribute time_;
};

}  // namespace

StreamPtr translateOver(const LogicalOver& over, const StreamContext& context) {
  for (const auto& [call, window] : over.calls) {
    if (window == over.calls.front().window) continue;
    throwInvalid(call.span, "all the OVER clauses of one SELECT must have the same window",
                 "compute the other in a subquery\nROW_NUMBER counts ROWS, while LAG, RANK and an aggregate "
                 "without a frame have a RANGE");
  }
  if (over.calls.front().window.order.empty()) {
    throwInvalid(over.span, "on a stream, OVER needs an ORDER BY that is not a constant",
                 "order by the table's time attribute; for one result for each key, use GROUP BY");
  }
  const StreamPtr input = translate(*over.input(), context);
  for (size_t column = 0; column < input->columns.size(); ++column) {
    if (over.columns[column].time == input->columns[column].time) continue;
    const std::string& name = over.columns[column].name;
    const auto* join = over.input()->as<LogicalJoin>();
    if (join != nullptr && join->right == Joining::Right::Versioned && join->kind == JoinKind::Left) {
      throwUnsupported(over.span, "an OVER directly on a temporal LEFT JOIN",
                       "Flink plans some of these, and reports a type mismatch for most; filter in between");
    }
    throwInvalid(over.span,
                 fmt::format("Flink cannot plan this OVER, as it still takes {} for a time attribute: it "
                             "reports a type mismatch",
                             name.starts_with('$') ? "a computed time" : fmt::format("`{}`", name)),
                 "CAST the time attribute to a plain timestamp before a join, a GROUP BY or arithmetic");
  }
  return std::make_shared<StreamOver>(input, over);
}

}  // namespace weir
