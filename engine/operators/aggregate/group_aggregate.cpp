#include "engine/operators/aggregate/group_aggregate.h"

#include <algorithm>

#include "engine/functions/aggregates/aggregator.h"
#include "engine/operators/buffer/mini_batch.h"
#include "engine/state/keyed_state.h"

namespace weir {
namespace {

struct GroupAggregatePlan : GroupAggregateSpec {
  explicit GroupAggregatePlan(GroupAggregateSpec spec)
      : GroupAggregateSpec(std::move(spec)), aggregator(calls, inputUpdates) {}

  Aggregator aggregator;
};

class GroupAggregate : public Operator {
 public:
  GroupAggregate(OperatorContext& context, const GroupAggregatePlan& plan)
      : Operator(context),
        plan_(plan),
        keyOf_(plan.key.columns),
        groups_(context.state(), "groups", plan.ttl) {}

  void process(size_t /*input*/, ChangeKind kind, RowView row) override {
    const RowView key = keyOf_(row);
    if (!isAddition(kind) && groups_.read(key) == nullptr) return;
    update(key, [&](Accumulator& group) { plan_.aggregator.apply(group, kind, row); });
  }

 protected:
  /// Lets `change` work on the key's accumulator, and emits the difference that it made.
  void update(RowView key, const auto& change) {
    Accumulator& group = groups_.write(key);
    const bool isNew = group.rowCount == 0;
    if (!isNew) describe(key, group, before_);
    change(group);
    if (group.rowCount == 0) {
      groups_.erase(key);
      if (!isNew) context_.emit(ChangeKind::Delete, before_);
      return;
    }
    describe(key, group, after_);
    if (isNew) return context_.emit(ChangeKind::Insert, after_);
    // Under a TTL an unchanged result is sent again, to keep the state downstream alive.
    if (!plan_.ttl.enabled() &&
        sameResults(RowView(before_).subspan(key.size()), RowView(after_).subspan(key.size())))
      return;
    if (plan_.emitsUpdateBefore) context_.emit(ChangeKind::UpdateBefore, before_);
    context_.emit(ChangeKind::UpdateAfter, after_);
  }

  const GroupAggregatePlan& plan_;
  ColumnPicker keyOf_;
  KeyedState<Accumulator> groups_;

 private:
  void describe(RowView key, const Accumulator& group, Row& out) const {
    out.assign(key.begin(), key.end());
    plan_.aggregator.appendResults(group, out);
  }

  Row before_;
  Row after_;
};

constexpr Quirk kBatchIsAbandoned{
    "mini-batch-is-abandoned",
    "When a mini-batch holds only retractions for a group that has no state, as after a TTL, Flink's "
    "one-phase "
    "aggregate drops the rest of the batch, other groups' rows too. Use two phases, or turn mini-batch off."};

/// Emits once for each key in a batch of rows.
class OnePhaseBatchAggregate final : public MiniBatching<GroupAggregate> {
 public:
  using MiniBatching::MiniBatching;

  void process(size_t /*input*/, ChangeKind kind, RowView row) override {
    batch_.at(keyOf_(row)).push_back({kind, copyOf(row)});
    if (++rowCount_ >= plan_.miniBatchRows) flush();
  }

 private:
  void flush() override {
    rowCount_ = 0;
    bool abandoned = false;
    batch_.drain([&](RowView key, const std::vector<HeldChange>& changes) {
      if (abandoned) return context_.reportQuirk(kBatchIsAbandoned, plan_.span);
      auto first = changes.begin();
      if (groups_.read(key) == nullptr) first = std::ranges::find_if(changes, isAddition, &HeldChange::kind);
      abandoned = first == changes.end();
      update(key, [&](Accumulator& group) {
        for (; first != changes.end(); ++first) plan_.aggregator.apply(group, first->kind, first->row);
      });
    });
  }

  Bundle<std::vector<HeldChange>> batch_{plan_.key};
  int64_t rowCount_ = 0;
};

/// Flink's local and global aggregates in one, and the incremental one that can come between them.
class TwoPhaseBatchAggregate final : public MiniBatching<GroupAggregate> {
 public:
  using MiniBatching::MiniBatching;

  void process(size_t /*input*/, ChangeKind kind, RowView row) override {
    plan_.aggregator.apply(local_.at(localKeyOf_(row)), kind, row);
    if (++rowCount_ >= plan_.miniBatchRows) flushLocal();
  }

 private:
  void flush() override {
    flushLocal();
    flushBuckets();
    flushGlobal();
  }

  void flushLocal() {
    rowCount_ = 0;
    local_.drain([&](RowView key, const Accumulator& partial) {
      if (!plan_.bucketedKey) return addToGlobal(key, partial);
      plan_.aggregator.merge(buckets_.at(key), partial);
      if (++bucketCount_ >= plan_.miniBatchRows) flushBuckets();
    });
  }

  void flushBuckets() {
    bucketCount_ = 0;
    Bundle<Accumulator> totals(plan_.key);
    buckets_.drain([&](RowView key, const Accumulator& partial) {
      plan_.aggregator.merge(totals.at(key.first(plan_.key.columns.size())), partial);
    });
    totals.drain([&](RowView key, const Accumulator& partial) { addToGlobal(key, partial); });
  }

  void addToGlobal(RowView key, const Accumulator& partial) {
    plan_.aggregator.merge(global_.at(key), partial);
    if (++partialCount_ >= plan_.miniBatchRows) flushGlobal();
  }

  void flushGlobal() {
    partialCount_ = 0;
    global_.drain([&](RowView key, const Accumulator& partial) {
      update(key, [&](Accumulator& group) { plan_.aggregator.merge(group, partial); });
    });
  }

  const BundleKey& localKey_ = plan_.bucketedKey ? *plan_.bucketedKey : plan_.key;
  ColumnPicker localKeyOf_{localKey_.columns};
  Bundle<Accumulator> local_{localKey_};
  Bundle<Accumulator> buckets_{localKey_};
  Bundle<Accumulator> global_{plan_.key};
  int64_t rowCount_ = 0;
  int64_t bucketCount_ = 0;
  int64_t partialCount_ = 0;
};

}  // namespace

OperatorFactory groupAggregate(GroupAggregateSpec spec) {
  GroupAggregatePlan plan(std::move(spec));
  if (plan.miniBatchRows == 0) return factoryOf<GroupAggregate>(std::move(plan));
  if (plan.inTwoPhases) return factoryOf<TwoPhaseBatchAggregate>(std::move(plan));
  return factoryOf<OnePhaseBatchAggregate>(std::move(plan));
}

}  // namespace weir
