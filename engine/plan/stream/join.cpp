#include "engine/plan/stream/join.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/operators/join/regular_join.h"
#include "engine/plan/bind/scope.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/mini_batch.h"

namespace weir {
namespace {

Schema withUniqueNames(Schema schema) {
  const std::vector<std::string> names = uniqueNames(namesOf(schema));
  for (size_t column = 0; column < schema.size(); ++column) schema[column].name = names[column];
  return schema;
}

class StreamRegularJoin final : public StreamJoin {
 public:
  StreamRegularJoin(const StreamNodes& sides, const LogicalJoin& join)
      : StreamJoin("Join", sides, sides[kRightSide]->columns, join.kind, join.conditions, join.span),
        ttlMs_(join.ttlMs) {
    const ChangelogMode right = inputs[kRightSide]->changelog;
    const bool revises = kind_ != JoinKind::Inner && kind_ != JoinKind::Semi;
    changelog = {.updatesAfter = revises || changelog.updatesAfter || right.updatesAfter,
                 .deletes = revises || changelog.deletes || right.deletes};
  }

  /// Without -U, a row whose join key changes would stay under its old key.
  bool canOmitUpdatesBefore() const override {
    const auto keepsItsKey = [&](size_t side) {
      return !inputs[side]->changelog.updatesAfter ||
             !keysAfterShuffle(inputs[side]->upsertKeys, keys_.columns[side]).empty();
    };
    return keepsItsKey(kLeftSide) && keepsItsKey(kRightSide) && ForwardingNode::canOmitUpdatesBefore();
  }

  size_t addTo(JobBuilder& builder) const override {
    RegularJoinSpec regular{.join = spec(builder)};
    OperatorPlan plan = describe();
    for (const size_t side : {kLeftSide, kRightSide}) {
      StoredRowsSpec& stored = regular.stored[side];
      stored = storageOf(side);
      stored.ttl = ttlMs_[side] ? Ttl{*ttlMs_[side]} : builder.stateTtl();
      plan.state += fmt::format("{} {}, {}", side == kLeftSide ? "on the left" : "; on the right",
                                explain(stored, side), keptUntil(stored.ttl));
    }
    if (!isSemiOrAnti(kind_)) regular.miniBatchRows = miniBatchRows(*builder.session);
    if (regular.miniBatchRows > 0) plan.details.emplace_back("mini-batch");
    regular.keyTypes = bundleKeyOf(input()->columns, keys_.columns[kLeftSide]).types;
    plan.create = regularJoin(std::move(regular));
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  StoredRowsSpec storageOf(size_t side) const {
    using enum StoredRowsSpec::Layout;
    const StreamNode& source = *inputs[side];
    if (hasKeyWithin(source.upsertKeys, keys_.columns[side])) return {.layout = OnePerKey};
    StoredRowsSpec stored{.layout = Counted, .identity = columnRange(0, source.columns.size())};
    if (!source.upsertKeys.empty()) {
      stored = {.layout = ByUniqueKey,
                .identity = std::ranges::min(source.upsertKeys, {}, &ColumnIndexes::size)};
    }
    stored.missesRetractions = source.upsertKeys.empty() && stampsEachChange(source);
    for (const size_t column : stored.identity) stored.identityTypes.push_back(source.columns[column].type);
    return stored;
  }

  std::string explain(const StoredRowsSpec& stored, size_t side) const {
    switch (stored.layout) {
      case StoredRowsSpec::Layout::Counted: return "every row";
      case StoredRowsSpec::Layout::OnePerKey: return "one row for each join key";
      case StoredRowsSpec::Layout::ByUniqueKey: break;
    }
    return fmt::format("one row for each ({})",
                       weir::join(namesOf(inputs[side]->columns, stored.identity), ", "));
  }

  BothSides<std::optional<int64_t>> ttlMs_;
};

}  // namespace

StreamJoin::StreamJoin(std::string name, StreamNodes inputs, const Schema& right, JoinKind kind,
                       const Expressions& conditions, Span span)
    : ForwardingNode(std::move(name), std::move(inputs), span),
      kind_(kind),
      leftWidth_(columns.size()),
      paired_(withUniqueNames(joinedSchema(JoinKind::Inner, columns, right))),
      keys_(splitJoinKeys(conditions, leftWidth_)) {
  columns = withUniqueNames(joinedSchema(kind, columns, right));
  window.reset();
  BothSides<Keys> ordered;
  for (size_t side = 0; side < this->inputs.size(); ++side) {
    ordered[side] = keysAfterShuffle(this->inputs[side]->upsertKeys, keys_.columns[side]);
  }
  upsertKeys = keysOfJoin(kind, ordered, keys_.columns, leftWidth_);
}

/// Flink overlooks that an outer join deletes its padded rows.
Trends StreamJoin::trends() const {
  Trends left = inputs[kLeftSide]->trends();
  const Trends right = inputs[kRightSide]->trends();
  if (kind_ == JoinKind::Anti || !areConstant(left, keys_.columns[kLeftSide]) ||
      !areConstant(right, keys_.columns[kRightSide]))
    return std::nullopt;
  if (!keys_.rest.empty() && !(areConstant(left) && areConstant(right))) return std::nullopt;
  if (kind_ != JoinKind::Semi) left->insert(left->end(), right->begin(), right->end());
  return left;
}

JoinSpec StreamJoin::spec(const JobBuilder& builder) const {
  const Session& session = *builder.session;
  return {.kind = kind_,
          .widths = {leftWidth_, paired_.size() - leftWidth_},
          .keys = keys_.columns,
          .nullRejectingKeys = keys_.nullRejecting,
          .condition = keys_.rest.empty()
                           ? nullptr
                           : builder.compile(*allOf(readingClock(keys_.rest, paired_, session), session)),
          .span = span};
}

OperatorPlan StreamJoin::describe() const {
  constexpr std::array<std::string_view, 6> kKindNames = {"inner",      "left outer", "right outer",
                                                          "full outer", "semi",       "anti"};
  OperatorPlan plan{.details = {fmt::format("type: {}", kKindNames[static_cast<size_t>(kind_)])}};
  std::vector<std::string> pairs;
  for (size_t i = 0; i < keys_.columns[kLeftSide].size(); ++i) {
    pairs.push_back(fmt::format("{} {} {}", paired_[keys_.columns[kLeftSide][i]].name,
                                containsColumn(keys_.nullRejecting, i) ? "=" : "IS NOT DISTINCT FROM",
                                paired_[leftWidth_ + keys_.columns[kRightSide][i]].name));
  }
  if (!pairs.empty()) plan.details.push_back(listDetail("key", pairs));
  if (!keys_.rest.empty()) plan.details.push_back("where: " + toSql(keys_.rest, paired_));
  if (inputs.size() == 2) plan.partitionedBy = {keys_.columns[kLeftSide], keys_.columns[kRightSide]};
  return plan;
}

StreamPtr translateJoin(const LogicalJoin& join, const StreamContext& context) {
  if (join.right == Joining::Right::LookedUp) return translateLookupJoin(join, context);
  StreamNodes inputs = {translate(*join.inputs[kLeftSide], context),
                        translate(*join.inputs[kRightSide], context)};
  for (const StreamPtr& input : inputs) requireReadableWindow(*input, join.span);
  if (join.right == Joining::Right::Versioned) return translateTemporalJoin(join, inputs);
  if (StreamPtr interval = translateIntervalJoin(join, inputs, context)) return interval;
  if (StreamPtr windowed = translateWindowJoin(join, inputs, context)) return windowed;
  if (context.session.settings.choice("table.optimizer.delta-join.strategy", {"AUTO", "FORCE", "NONE"}) ==
      "FORCE") {
    throwUnsupported(join.span, "a delta join",
                     "to run it as a regular join, pass --set table.optimizer.delta-join.strategy=NONE");
  }
  // A regular join emits rows of any age, so no time attribute survives it.
  for (StreamPtr& input : inputs) input = materializeTime(input, columnRange(0, input->columns.size()));
  return std::make_shared<StreamRegularJoin>(inputs, join);
}

}  // namespace weir
