#include "engine/operators/join/temporal_join.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/join.h"

namespace weir {
namespace {

void checkVersionKey(const LogicalJoin& join, const StreamNode& versions) {
  for (const size_t side : {kLeftSide, kRightSide}) {
    const Expressions& constants = join.inputs[side]->constants;
    const auto isConstant = [&](size_t column) { return !constants.empty() && constants[column] != nullptr; };
    if (std::ranges::any_of(join.keys.columns[side], isConstant)) {
      throwUnsupported(join.span, "a temporal join whose key is a constant",
                       "Flink's planner can drop such a key from the join");
    }
  }
  Keys keys = versions.upsertKeys;
  std::erase(keys, ColumnIndexes());
  if (!keys.empty()) {
    const size_t shortest = std::ranges::min(keys, {}, &ColumnIndexes::size).size();
    std::erase_if(keys, [&](const ColumnIndexes& key) { return key.size() > shortest; });
    if (containsColumns(join.keys.columns[kRightSide], firstKeyOf(keys))) return;
  }
  throwInvalid(join.span,
               "a temporal join needs an equality on every column of the versioned table's primary key",
               "the table must declare a PRIMARY KEY, or be a view that keeps the last row of each key with "
               "ROW_NUMBER()");
}

class StreamTemporalJoin final : public StreamJoin {
 public:
  StreamTemporalJoin(const StreamNodes& sides, const LogicalJoin& join)
      : StreamJoin("TemporalJoin", sides, sides[kRightSide]->columns, join.kind, join.conditions, join.span),
        timeColumns_(join.timeColumns) {
    requireNoClockBounds(join.conditions, paired_);
    checkVersionKey(join, *inputs[kRightSide]);
    watermarkUse = WatermarkUse::Batched;
  }

  bool canOmitUpdatesBefore() const override {
    return !changelog.updatesAfter || input()->canOmitUpdatesBefore();
  }

  /// A -U would erase the old version, so the versions come without them where they can.
  void settleUpdates(bool sendsBefore) override {
    noteUpdatesBefore(sendsBefore);
    inputs[kLeftSide]->settleUpdates(sendsBefore);
    inputs[kRightSide]->settleUpdates(!inputs[kRightSide]->canOmitUpdatesBefore());
  }

  size_t addTo(JobBuilder& builder) const override {
    const Ttl ttl = builder.stateTtl();
    OperatorPlan plan = describe();
    plan.details.push_back(fmt::format("version: the last {} that is not after {}",
                                       paired_[leftWidth_ + timeColumns_[kRightSide]].name,
                                       paired_[timeColumns_[kLeftSide]].name));
    plan.state = "left rows until the watermark reaches them; each key's current and later versions, " +
                 keptUntil(ttl);
    plan.create = temporalJoin({spec(builder), timeColumns_, ttl});
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  BothSides<size_t> timeColumns_;
};

}  // namespace

StreamPtr translateTemporalJoin(const LogicalJoin& join, const StreamNodes& inputs) {
  return materializeTime(std::make_shared<StreamTemporalJoin>(inputs, join),
                         columnRange(join.leftWidth(), inputs[kRightSide]->columns.size()));
}

}  // namespace weir
