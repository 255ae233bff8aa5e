#include "engine/plan/stream/join.h"
#include "engine/plan/stream/rank.h"
#include "engine/plan/stream/window_function.h"

namespace weir {
namespace {

class StreamWindowRank final : public StreamNode {
 public:
  StreamWindowRank(StreamPtr source, const Ranking& ranking, Span span)
      : StreamNode("WindowRank", {std::move(source)}, span) {
    const Schema& from = input()->columns;
    window = input()->window;
    watermarkUse = WatermarkUse::Batched;
    spec_ = {ranking, window->spec, *std::ranges::find_first_of(ranking.partition, window->starts),
             *std::ranges::find_first_of(ranking.partition, window->ends)};
    std::erase_if(spec_.partition, [&](size_t column) { return containsColumn(window->all(), column); });
    columns = rankedSchema(ranking, from);
    if (deduplicatesByTime(ranking, from)) {
      name = "WindowDeduplicate";
      spec_.newestWinsTies = ranking.order[0].descending;
    } else {
      // Flink leaves the window out of these keys too.
      upsertKeys = keysOfRanking(spec_, input()->upsertKeys, from.size());
    }

    requireChanges(*input(), ChangelogMode::insertOnly(), "a window Top-N", span);
    requireOrderable(ranking.order, from, span);
    if (!window->spec.onEventTime)
      throwInvalid(span, "Flink cannot rank the rows of a window of processing time", "window by event time");
    if (ranking.range.lastColumn) throwInvalid(span, "the last rank of a window Top-N must be a constant");
  }

  size_t addTo(JobBuilder& builder) const override {
    OperatorPlan plan = describeRanking(spec_, columns);
    plan.details.insert(plan.details.begin(),
                        "window: " + toSql(window->spec) + " ending at " + columns[spec_.endColumn].name);
    plan.state = "the top rows of each partition and window, until it closes";
    plan.create = windowRank(spec_);
    return builder.addOperator(*this, std::move(plan));
  }

  bool hasOnePartition() const { return name == "WindowRank" && spec_.partition.empty(); }

 private:
  WindowRankSpec spec_;
};

bool anyAtOrBelow(const StreamNode& node, bool (*test)(const StreamNode&)) {
  return test(node) ||
         std::ranges::any_of(node.inputs, [&](const StreamPtr& input) { return anyAtOrBelow(*input, test); });
}

bool pairsAllRows(const StreamNode& node) {
  return node.inputs.size() == 2 && node.as<StreamJoin>() != nullptr && node.as<StreamJoin>()->pairsAllRows();
}

bool leavesFewOfAllPairs(const StreamNode& node) {
  const auto* rank = node.as<StreamWindowRank>();
  return (node.name == "Limit" || (rank != nullptr && rank->hasOnePartition())) &&
         anyAtOrBelow(node, pairsAllRows);
}

}  // namespace

StreamPtr translateWindowRank(const LogicalRank& rank, const StreamPtr& input) {
  requireReadableWindow(*input, rank.span);
  if (!input->window || !input->window->boundedBy(rank.partition)) return nullptr;
  // Flink chooses by cost, and beside that of so many pairs the difference for a few rows is lost in
  // rounding.
  if (anyAtOrBelow(*input, leavesFewOfAllPairs)) {
    throwUnsupported(
        rank.span,
        "a window Top-N of the few rows that a LIMIT or another Top-N leaves of a join without a key",
        "Flink may make a regular Top-N of it; give the join a key");
  }
  return std::make_shared<StreamWindowRank>(input, rank, rank.span);
}

}  // namespace weir
