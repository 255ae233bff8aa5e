#include "engine/operators/join/window_join.h"

#include <fmt/core.h>

#include "engine/plan/stream/join.h"
#include "engine/plan/stream/window_function.h"

namespace weir {
namespace {

/// Removes the equalities between a bound of the left window and the same bound of the right, and gives the
/// columns of one of them.
std::optional<BothSides<size_t>> takeEqualBounds(Expressions& conditions, const ColumnIndexes& left,
                                                 const ColumnIndexes& right, size_t leftWidth) {
  std::optional<BothSides<size_t>> found;
  std::erase_if(conditions, [&](const ExpressionPtr& condition) {
    const auto [leftKey, rightKey] = splitJoinKeys({condition}, leftWidth).columns;
    if (leftKey.empty() || !containsColumn(left, leftKey[0]) || !containsColumn(right, rightKey[0]))
      return false;
    if (!found) found = {leftKey[0], rightKey[0]};
    return true;
  });
  return found;
}

class StreamWindowJoin final : public StreamJoin {
 public:
  StreamWindowJoin(const StreamNodes& sides, const LogicalJoin& join, const Expressions& conditions,
                   WindowJoinSpec bounds)
      : StreamJoin("WindowJoin", sides, sides[kRightSide]->columns, join.kind, conditions, join.span),
        bounds_(std::move(bounds)) {
    for (const StreamPtr& side : inputs)
      requireChanges(*side, ChangelogMode::insertOnly(), "a window join", span);
    window = input()->window;
    watermarkUse = WatermarkUse::Batched;
    if (!window->spec.onEventTime) {
      throwInvalid(span, "Flink cannot join windows of processing time",
                   "window both tables by event time, or use an interval join");
    }
    if (isSemiOrAnti(kind_)) return;
    for (const auto part : {&WindowColumns::starts, &WindowColumns::ends, &WindowColumns::times}) {
      for (const size_t column : (*inputs[kRightSide]->window).*part)
        ((*window).*part).push_back(leftWidth_ + column);
    }
  }

  size_t addTo(JobBuilder& builder) const override {
    WindowJoinSpec windowed = bounds_;
    windowed.join = spec(builder);
    OperatorPlan plan = describe();
    plan.details.push_back("window: " + toSql(window->spec));
    plan.state = "the rows of both sides, until their window closes";
    plan.create = windowJoin(std::move(windowed));
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  WindowJoinSpec bounds_;
};

}  // namespace

StreamPtr translateWindowJoin(const LogicalJoin& join, const StreamNodes& inputs,
                              const StreamContext& context) {
  const std::optional<WindowColumns>& left = inputs[kLeftSide]->window;
  const std::optional<WindowColumns>& right = inputs[kRightSide]->window;
  if (!left || !right || toSql(left->spec) != toSql(right->spec) ||
      left->partitionKeys != right->partitionKeys)
    return nullptr;
  Expressions conditions = join.conditions;
  const auto starts = takeEqualBounds(conditions, left->starts, right->starts, join.leftWidth());
  const auto ends = takeEqualBounds(conditions, left->ends, right->ends, join.leftWidth());
  if (!starts || !ends) return nullptr;
  if (left->timeType != right->timeType) {
    context.warnings.push_back(
        {fmt::format(
             "these windows are cut by a {} and by a {}, so Flink makes a regular join of this: it emits at "
             "once and keeps every row (quirk time-types-undo-window-join)",
             left->timeType.toString(), right->timeType.toString()),
         join.span.locate(), "weir does the same; give both time columns one type, NOT NULL included"});
    return nullptr;
  }
  return std::make_shared<StreamWindowJoin>(
      inputs, join, conditions,
      WindowJoinSpec{.startColumns = *starts, .endColumns = *ends, .zone = left->spec.zone});
}

}  // namespace weir
