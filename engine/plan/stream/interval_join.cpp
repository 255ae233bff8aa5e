#include "engine/operators/join/interval_join.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/base/error.h"
#include "engine/operators/window/window_time.h"
#include "engine/plan/stream/join.h"

namespace weir {
namespace {

/// A comparison between a time attribute of each input, turned round if need be to have the left one first.
struct TimeComparison {
  ExpressionPtr condition;
  BothSides<ExpressionPtr> terms;
  BothSides<size_t> columns{};
  bool boundsBelow = false;
  bool boundsAbove = false;
  bool isStrict = false;
};

std::optional<size_t> onlyTimeAttributeIn(const Expression& term, const Schema& columns) {
  std::vector<size_t> read;
  anyPart(term, [&](const Expression& part) {
    if (part.isColumn()) read.push_back(part.column);
    return false;
  });
  return read.size() == 1 && columns[read[0]].time != TimeAttribute::None ? std::optional(read[0])
                                                                          : std::nullopt;
}

std::optional<TimeComparison> asTimeComparison(const ExpressionPtr& condition, const Schema& columns,
                                               size_t leftWidth) {
  const bool less = condition->isCallTo("<") || condition->isCallTo("<=");
  const bool greater = condition->isCallTo(">") || condition->isCallTo(">=");
  if (!less && !greater && !condition->isCallTo("=")) return std::nullopt;
  const Expressions& terms = condition->arguments;
  const std::optional<size_t> first = onlyTimeAttributeIn(*terms[0], columns);
  const std::optional<size_t> second = onlyTimeAttributeIn(*terms[1], columns);
  if (!first || !second || columns[*first].time != columns[*second].time) return std::nullopt;
  const bool inOrder = *first < leftWidth;
  if (inOrder == (*second < leftWidth)) return std::nullopt;
  return TimeComparison{.condition = condition,
                        .terms = {terms[inOrder ? 0 : 1], terms[inOrder ? 1 : 0]},
                        .columns = {std::min(*first, *second), std::max(*first, *second)},
                        .boundsBelow = !(inOrder ? less : greater),
                        .boundsAbove = !(inOrder ? greater : less),
                        .isStrict = condition->isCallTo("<") || condition->isCallTo(">")};
}

/// Flink finds a term's offset by evaluating it at the epoch, so a month is always 31 days.
int64_t offsetMsOf(const ExpressionPtr& term, const Session& session) {
  const ExpressionPtr atEpoch = transform(term, [](const ExpressionPtr& part) {
    const bool isTime =
        part->isColumn() ||
        (part->isCallTo("CAST") && part->type.kind == TypeKind::Timestamp && part->arguments[0]->isLiteral());
    return isTime ? makeLiteral(Value::timestampMs(0), part->type, part->span) : part;
  });
  const Value time =
      term->type.isTimestamp() && isDeterministic(*term) ? evaluateConstant(*atEpoch, session) : Value();
  if (time.isNull() || std::abs(time.asTimestamp().ms) > kMaxWindowTimeMs) {
    throwUnsupported(term->span, "weir cannot tell what bound Flink makes of this in an interval join",
                     "write the bound as a time attribute plus or minus an INTERVAL");
  }
  return time.asTimestamp().ms;
}

/// If the conditions bound the distance between a time attribute of each input on both sides, removes those
/// conditions, and gives the times and the bounds.
std::optional<IntervalJoinSpec> takeIntervalBounds(Expressions& conditions, const Schema& columns,
                                                   size_t leftWidth, const Session& session) {
  std::vector<TimeComparison> found;
  for (const ExpressionPtr& condition : conditions) {
    if (auto comparison = asTimeComparison(condition, columns, leftWidth))
      found.push_back(std::move(*comparison));
  }
  if (std::ranges::count(found, true, &TimeComparison::boundsBelow) != 1 ||
      std::ranges::count(found, true, &TimeComparison::boundsAbove) != 1) {
    return std::nullopt;
  }

  const BothSides<size_t> times = found[0].columns;
  IntervalJoinSpec spec{.onEventTime = columns[times[kLeftSide]].time == TimeAttribute::EventTime,
                        .timeColumns = {times[kLeftSide], times[kRightSide] - leftWidth}};
  if (spec.onEventTime && columns[times[kLeftSide]].type.kind != columns[times[kRightSide]].type.kind) {
    throwInvalid(found[0].condition->span,
                 "an interval join cannot compare a TIMESTAMP with a TIMESTAMP_LTZ time attribute",
                 "declare both tables' watermarks on columns of the same type");
  }
  for (const TimeComparison& comparison : found) {
    const int64_t boundMs =
        offsetMsOf(comparison.terms[kRightSide], session) - offsetMsOf(comparison.terms[kLeftSide], session);
    if (comparison.boundsBelow) spec.lowerBoundMs = boundMs + (comparison.isStrict ? 1 : 0);
    if (comparison.boundsAbove) spec.upperBoundMs = boundMs - (comparison.isStrict ? 1 : 0);
    std::erase(conditions, comparison.condition);
  }
  return spec;
}

class StreamIntervalJoin final : public StreamJoin {
 public:
  StreamIntervalJoin(const StreamNodes& sides, const LogicalJoin& join, const Expressions& conditions,
                     IntervalJoinSpec bounds)
      : StreamJoin("IntervalJoin", sides, sides[kRightSide]->columns, join.kind, conditions, join.span),
        bounds_(std::move(bounds)) {
    for (const StreamPtr& side : inputs)
      requireChanges(*side, ChangelogMode::insertOnly(), "an interval join", span);
    if (bounds_.onEventTime) watermarkUse = WatermarkUse::Batched;
    const auto eventTime = std::ranges::find(columns, TimeAttribute::EventTime, &Column::time);
    if (!bounds_.onEventTime && eventTime != columns.end()) {
      throwInvalid(
          span,
          fmt::format("an interval join on processing time cannot take the event-time attribute `{}`",
                      eventTime->name),
          "CAST it to a plain timestamp in a subquery before the join");
    }
  }

  Trends trends() const override { return uniformTrends(columns.size(), Trend::Constant); }

  size_t addTo(JobBuilder& builder) const override {
    IntervalJoinSpec interval = bounds_;
    interval.join = spec(builder);
    interval.cleanupDelayMs =
        builder.session->settings.durationMs("table.exec.interval-join.min-cleanup-interval").value_or(0);
    OperatorPlan plan = describe();
    plan.details.push_back(
        fmt::format("{} - {}: from {} to {}", paired_[interval.timeColumns[kLeftSide]].name,
                    paired_[leftWidth_ + interval.timeColumns[kRightSide]].name,
                    durationText(interval.lowerBoundMs), durationText(interval.upperBoundMs)));
    plan.state = fmt::format("the rows of both sides, until the {} passes their last possible match",
                             interval.onEventTime ? "watermark" : "clock");
    plan.create = intervalJoin(std::move(interval));
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  IntervalJoinSpec bounds_;
};

}  // namespace

void requireNoClockBounds(const Expressions& conditions, const Schema& paired) {
  const auto isPlainColumn = [&](const Expression& part) {
    return part.isColumn() && paired[part.column].time == TimeAttribute::None;
  };
  const auto takesNothing = [](const Expression& part) {
    return part.kind == Expression::Kind::Call && part.arguments.empty();
  };
  for (const ExpressionPtr& condition : conditions) {
    const auto isCall = [&](std::string_view sign) { return condition->isCallTo(sign); };
    if (std::ranges::none_of(std::array<std::string_view, 5>{"=", "<", "<=", ">", ">="}, isCall) ||
        anyPart(*condition, isPlainColumn) || !anyPart(*condition, takesNothing))
      continue;
    throwInvalid(condition->span,
                 "Flink's planner crashes on a comparison in ON that reads the clock or a random value, and "
                 "no column but time attributes",
                 "compute the test in a subquery before the join");
  }
}

StreamPtr translateIntervalJoin(const LogicalJoin& join, const StreamNodes& inputs,
                                const StreamContext& context) {
  if (isSemiOrAnti(join.kind)) return nullptr;
  Expressions conditions = join.conditions;
  const Schema paired =
      joinedSchema(JoinKind::Inner, inputs[kLeftSide]->columns, inputs[kRightSide]->columns);
  requireNoClockBounds(conditions, paired);
  const std::optional<IntervalJoinSpec> bounds =
      takeIntervalBounds(conditions, paired, join.leftWidth(), context.session);
  return bounds ? std::make_shared<StreamIntervalJoin>(inputs, join, conditions, *bounds) : nullptr;
}

}  // namespace weir
