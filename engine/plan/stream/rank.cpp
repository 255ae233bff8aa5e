#include "engine/plan/stream/rank.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/plan/logical/sort.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/mini_batch.h"

namespace weir {
namespace {

constexpr std::array kRankNames = {"Rank", "SortLimit", "Limit"};

class StreamRank final : public StreamNode {
 public:
  StreamRank(StreamPtr source, Ranking ranking, RankSyntax syntax, Span span, const Session& session)
      : StreamNode(kRankNames.at(static_cast<size_t>(syntax)), {std::move(source)}, span),
        ranking_(std::move(ranking)),
        syntax_(syntax),
        takesInserts_(input()->changelog.isInsertOnly()) {
    const Schema& from = input()->columns;
    requireOrderable(ranking_.order, from, span);
    columns = rankedSchema(ranking_, from);
    const bool isRank = syntax == RankSyntax::Rank;
    upsertKeys = isRank ? keysOfRanking(ranking_, input()->upsertKeys, from.size())
                        : keysAfterShuffle(input()->upsertKeys, columnsOf(ranking_.order));
    const bool neverReplaces = syntax == RankSyntax::Limit ||
                               (isRank && ranking_.keepsOneRow() && !keepsLast() && !isMiniBatchOn(session));
    changelog = takesInserts_ && neverReplaces ? ChangelogMode::insertOnly() : ChangelogMode::all();
    deduplicates_ = isRank && takesInserts_ && deduplicatesByTime(ranking_, from);
    if (isRank && ordersByEventTime()) watermarkUse = WatermarkUse::Batched;
    if (deduplicates_) {
      using enum RowBatchSpec::Keeps;
      name = "Deduplicate";
      inputs[0] = inMiniBatches(input(), ranking_.partition,
                                ordersByEventTime() ? All
                                : keepsLast()       ? Last
                                                    : First,
                                session);
    }
    takesUpserts_ = !takesInserts_ && rowsOnlyRise() && input()->canOmitUpdatesBefore();
  }

  void settleUpdates(bool sendsBefore) override {
    noteUpdatesBefore(sendsBefore);
    input()->settleUpdates(!takesUpserts_);
  }

  Trends trends() const override {
    if (syntax_ != RankSyntax::Rank) return std::nullopt;
    const Trends from = input()->trends();
    Trends trends = keyedTrends(columns.size(), ranking_.partition);
    if (ranking_.keepsOneRow()) {
      if (!areConstant(from)) return std::nullopt;
      return keepsLast() || ordersByEventTime() ? trends : from;
    }
    if (!areConstant(from, ranking_.partition)) return std::nullopt;
    if (ranking_.outputsRank) trends->back() = Trend::Constant;
    const SortColumn& first = ranking_.order.front();
    const Trend before = timeOf(first) == TimeAttribute::None ? (*from)[first.column] : Trend::Rising;
    (*trends)[first.column] = onlyImproves(first, before) ? improving(first) : Trend::Any;
    return trends;
  }

  size_t addTo(JobBuilder& builder) const override {
    const RankSpec spec{ranking_, changelog.updatesBefore,   changelog.isInsertOnly(), builder.stateTtl(),
                        span,     stampsEachChange(*input())};
    OperatorPlan plan = describeRanking(ranking_, columns);
    const auto choose = [&](std::string_view strategy, std::string_view state, OperatorFactory create) {
      plan.details.push_back(fmt::format("strategy: {}", strategy));
      plan.state = fmt::format("{}, {}", state, keptUntil(spec.ttl));
      plan.create = std::move(create);
    };
    const SortOrder& order = ranking_.order;
    if (deduplicates_) {
      choose(keepsLast() ? "keep last" : "keep first", keepsLast() ? "the last row of each key" : "each key",
             deduplicate(spec, ordersByEventTime()));
    } else if (!takesInserts_ && !takesUpserts_) {
      choose("retract", "every row", retractTopN(spec));
    } else if (takesInserts_ && order.size() == 1 && timeOf(order[0]) == TimeAttribute::ProcessingTime &&
               !order[0].descending) {
      choose("first rows", "a count for each partition", firstN(spec));
    } else if (ranking_.range.isTopOne()) {
      choose("top one", "the best row of each partition", topOne(spec));
    } else {
      choose(takesInserts_ ? "append" : "update by key", "the top rows of each partition",
             takesInserts_ ? appendTopN(spec) : updateTopN(spec, firstKeyOf(input()->upsertKeys)));
    }
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  static Trend improving(const SortColumn& key) { return key.descending ? Trend::Rising : Trend::Falling; }
  static bool onlyImproves(const SortColumn& key, Trend trend) {
    return trend == Trend::Constant || trend == improving(key);
  }

  TimeAttribute timeOf(const SortColumn& key) const { return columns[key.column].time; }
  bool ordersByEventTime() const {
    return std::ranges::any_of(
        ranking_.order, [&](const SortColumn& key) { return timeOf(key) == TimeAttribute::EventTime; });
  }
  /// Flink asks this of every Top-1, and takes any other for one that keeps its first row.
  bool keepsLast() const { return ranking_.order.size() == 1 && ranking_.order[0].descending; }

  /// Whether Flink takes it that an update leaves a row in its partition, and never lowers its rank.
  bool rowsOnlyRise() const {
    if (ranking_.order.empty() || keysAfterShuffle(input()->upsertKeys, ranking_.partition).empty())
      return false;
    const Trends from = input()->trends();
    return from && std::ranges::all_of(ranking_.order, [&](const SortColumn& key) {
             return onlyImproves(key, (*from)[key.column]);
           });
  }

  Ranking ranking_;
  RankSyntax syntax_;
  bool takesInserts_;
  bool takesUpserts_ = false;
  bool deduplicates_ = false;
};

bool hasOrder(const DataType& type) {
  if (type.kind == TypeKind::Map || type.kind == TypeKind::Multiset || type.kind == TypeKind::Variant)
    return false;
  return type.children == nullptr ||
         std::ranges::all_of(*type.children, [](const Field& field) { return hasOrder(field.type); });
}

}  // namespace

bool deduplicatesByTime(const Ranking& ranking, const Schema& input) {
  return ranking.keepsOneRow() && ranking.order.size() == 1 &&
         input[ranking.order[0].column].time != TimeAttribute::None;
}

void requireOrderable(const SortOrder& order, const Schema& input, Span span) {
  for (const SortColumn& key : order) {
    const Column& column = input[key.column];
    if (!hasOrder(column.type))
      throwInvalid(span,
                   fmt::format("cannot order by `{}`: {} has no order", column.name, column.type.toString()));
  }
}

OperatorPlan describeOrder(const ColumnIndexes& partition, const SortOrder& order, const Schema& input) {
  OperatorPlan plan{.partitionedBy = {partition}, .notedColumns = columnsOf(order)};
  if (!partition.empty()) plan.details.push_back(listDetail("partition by", namesOf(input, partition)));
  if (!order.empty()) plan.details.push_back("order by: " + toSql(order, input));
  return plan;
}

OperatorPlan describeRanking(const Ranking& ranking, const Schema& input) {
  OperatorPlan plan = describeOrder(ranking.partition, ranking.order, input);
  const RankRange& range = ranking.range;
  if (range.lastColumn) plan.notedColumns.push_back(*range.lastColumn);
  plan.details.push_back(
      fmt::format("ranks: {} to {}{}", range.first,
                  range.lastColumn ? input[*range.lastColumn].name : std::to_string(range.last),
                  ranking.outputsRank ? ", with their numbers" : ""));
  return plan;
}

StreamPtr makeRank(StreamPtr input, Ranking ranking, RankSyntax syntax, Span span, const Session& session) {
  return std::make_shared<StreamRank>(std::move(input), std::move(ranking), syntax, span, session);
}

void warnOfProcessingTimeOrder(const Ranking& ranking, const Schema& input, Span span,
                               const StreamContext& context) {
  const auto isLatestFirst = [&](const SortColumn& key) {
    return key.descending && input[key.column].time == TimeAttribute::ProcessingTime;
  };
  if (std::ranges::none_of(ranking.order, isLatestFirst) || deduplicatesByTime(ranking, input)) return;
  context.warnings.push_back(
      {"in a Top-N all rows have the same processing time, so Flink keeps the first ones and not the latest",
       span.locate(), "order by an event time, or keep only `rn = 1` in this order alone"});
}

StreamPtr translateRank(const LogicalRank& rank, const StreamContext& context) {
  const StreamPtr input = translate(*rank.input(), context);
  if (StreamPtr windowed = translateWindowRank(rank, input)) return windowed;
  warnOfProcessingTimeOrder(rank, input->columns, rank.span, context);
  return makeRank(input, rank, RankSyntax::Rank, rank.span, context.session);
}

}  // namespace weir
