#include "engine/plan/logical/rank_passes.h"

#include <fmt/core.h>

#include <limits>
#include <set>

#include "engine/base/error.h"
#include "engine/expr/value_ranges.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/rank.h"
#include "engine/plan/logical/sort.h"

namespace weir {
namespace {

/// What a filter says of the rank.
struct RankBounds {
  std::optional<int64_t> least;
  std::optional<int64_t> most;
  std::optional<size_t> mostColumn;
  size_t count = 0;
  /// The numbers that a `<=` or a `>=` lets in, and those that a `<>` keeps out.
  std::set<int64_t> inclusiveEnds;
  std::set<int64_t> excluded;

  /// False if a `<>` cuts the range in two. Flink reckons with ranges as if numbers need not be whole. A `<>`
  /// at the end of a range with no start is here only if Flink's simplifier has left it too.
  bool applyExclusions() {
    return std::ranges::all_of(excluded, [&, least = least, most = most](int64_t number) {
      if ((most && number > *most) || (least && number < *least)) return true;
      if (!least || !inclusiveEnds.contains(number)) return false;
      if (number == most) this->most = number - 1;
      if (number == least) this->least = number + 1;
      return number == most || number == least;
    });
  }

  /// False unless the condition compares the rank itself with a number, or limits it by a column.
  bool add(const Expression& condition, size_t rank) {
    const bool equals = condition.isCallTo("=");
    const bool less = condition.isCallTo("<") || condition.isCallTo("<=");
    const bool differs = condition.isCallTo("<>");
    if (!equals && !less && !differs && !condition.isCallTo(">") && !condition.isCallTo(">=")) return false;
    const auto isRank = [&](const ExpressionPtr& side) { return side->isColumn() && side->column == rank; };
    const bool rankFirst = isRank(condition.arguments[0]);
    const ExpressionPtr& other = condition.arguments[rankFirst ? 1 : 0];
    if ((!rankFirst && !isRank(condition.arguments[1])) || isRank(other)) return false;
    if (differs) {
      const bool isNumber = other->isLiteral() && other->type.isInteger();
      if (isNumber) excluded.insert(other->literal.asInteger());
      return isNumber;
    }
    ++count;
    const bool limits = equals || less == rankFirst;
    // Flink reads `rank < column` and `rank = column` as `rank <= column`.
    const Expression& end = other->isCallTo("CAST") ? *other->arguments[0] : *other;
    if (end.isColumn() && end.type.isInteger() && limits) {
      mostColumn = end.column;
      return true;
    }
    if (!other->isLiteral()) return false;
    if (!other->type.isInteger()) {
      throwUnsupported(condition.span, "a bound on a rank that is not a whole number",
                       "Flink reads 2.5 here as 25");
    }
    constexpr int64_t kFarthest = std::numeric_limits<int64_t>::max() - 2;
    const int64_t number = std::clamp(other->literal.asInteger(), -kFarthest, kFarthest);
    const int64_t step = condition.isCallTo("<") || condition.isCallTo(">") ? 1 : 0;
    if (step == 0) inclusiveEnds.insert(number);
    if (limits) most = std::min(most.value_or(number), number - step);
    if (!limits || equals) least = std::max(least.value_or(number), number + step);
    return true;
  }
};

void checkRange(const RankBounds& bounds, const AggregateCall& call) {
  if (bounds.most && *bounds.most <= 0) throwInvalid(call.span, "the filter on this rank ends before rank 1");
  if (call.name() != "ROW_NUMBER")
    throwInvalid(call.span, fmt::format("Flink has no Top-N by {} on a stream", call.name()),
                 "use ROW_NUMBER");
}

LogicalPtr asRank(const LogicalCalc& calc, const LogicalOver& over, const Session& session) {
  const auto& [call, window] = over.calls.front();
  if (over.calls.size() > 1 || (call.name() != "ROW_NUMBER" && !call.name().ends_with("RANK")))
    return nullptr;
  const size_t rank = over.columns.size() - 1;
  RankBounds bounds;
  Expressions others, ofRank;
  for (const ExpressionPtr& condition : calc.conditions)
    (readsOnly(*condition, columnRange(0, rank)) ? others : ofRank).push_back(condition);
  if (std::ranges::any_of(ofRank, [](const ExpressionPtr& test) { return test->isCallTo("OR"); })) {
    if (Expressions range = asOneRange(ofRank, session); !range.empty()) ofRank = std::move(range);
  }
  bool readsRankOtherwise = false;
  for (const ExpressionPtr& condition : ofRank) readsRankOtherwise |= !bounds.add(*condition, rank);
  if (bounds.least && !bounds.most && !bounds.mostColumn) {
    throwInvalid(call.span, "the filter on this rank sets no last rank, and a Top-N needs one",
                 "add a bound such as `rn <= 100`");
  }
  if (readsRankOtherwise || bounds.count == 0 || (bounds.mostColumn && bounds.count > 1) ||
      !bounds.applyExclusions())
    return nullptr;
  checkRange(bounds, call);

  const RankRange range{bounds.least.value_or(1), bounds.most.value_or(0), bounds.mostColumn};
  ColumnSet projected = ColumnSet::none(over.columns.size());
  projected.add(calc.projections);
  const Ranking ranking{window.partition, window.order, range, projected.contains(rank)};
  return calc.with(std::make_shared<LogicalRank>(over.input(), ranking, over.span), std::move(others),
                   calc.projections);
}

/// When Flink drops the columns that a Top-N does not need, it leaves the last rank's column number as it
/// was.
void checkLastColumnStays(size_t column, const ColumnIndexes& kept, Span span) {
  const std::string hint = "select every column that comes before it";
  if (column >= kept.size())
    throwInvalid(span, "Flink loses the column that gives this Top-N's last rank", hint);
  if (kept[column] != column)
    throwUnsupported(span, "a Top-N for whose last rank Flink reads the wrong column", hint);
}

LogicalPtr withRankBelowNarrowed(const LogicalPtr& node) {
  const auto* calc = node->as<LogicalCalc>();
  const LogicalPtr source = calc == nullptr ? nullptr : underRenames(calc->input());
  const auto* rank = source ? source->as<LogicalRank>() : nullptr;
  if (rank == nullptr) return node;
  const size_t width = rank->input()->columns.size();
  ColumnSet kept = calc->columnsRead();
  kept.add(rank->partition);
  kept.add(columnsOf(rank->order));
  kept.add(columnRange(width, rank->columns.size() - width));
  if (rank->range.lastColumn) kept.add(*rank->range.lastColumn);
  for (const ColumnIndexes& key : upsertKeysOf(*rank->input())) kept.add(key);
  if (kept.isAll()) return node;

  const ColumnIndexes passed = kept.slice(0, width).list();
  if (rank->range.lastColumn) checkLastColumnStays(*rank->range.lastColumn, passed, rank->span);
  const Ranking ranking{kept.narrow(rank->partition), narrow(rank->order, kept), rank->range,
                        rank->outputsRank};
  const LogicalPtr narrower = withRankBelowNarrowed(selectColumns(rank->input(), passed));
  return calc->over({std::make_shared<LogicalRank>(narrower, ranking, rank->span), kept});
}

}  // namespace

LogicalPtr withRanks(const LogicalPtr& plan, const Session& session) {
  return fromLeaves(plan, [&](const LogicalPtr& node) {
    const auto* calc = node->as<LogicalCalc>();
    const auto* over = calc == nullptr ? nullptr : calc->input()->as<LogicalOver>();
    const LogicalPtr ranked = over == nullptr ? nullptr : asRank(*calc, *over, session);
    return ranked ? ranked : node;
  });
}

LogicalPtr withRanksNarrowed(const LogicalPtr& plan) { return fromLeaves(plan, withRankBelowNarrowed); }

LogicalPtr withoutNeedlessRank(const LogicalPtr& node, const ColumnSet& needed) {
  const auto* rank = node->as<LogicalRank>();
  if (rank == nullptr || !rank->outputsRank) return nullptr;
  const RankRange& range = rank->range;
  if (needed.contains(rank->columns.size() - 1) && (range.lastColumn || range.first != range.last))
    return nullptr;
  Expressions values = referencesTo(rank->columns);
  values.back() = makeLiteral(Value::integer(range.first), values.back()->type);
  const Ranking unnumbered{rank->partition, rank->order, range, false};
  return project(std::make_shared<LogicalRank>(rank->input(), unnumbered, rank->span), std::move(values),
                 namesOf(rank->columns));
}

}  // namespace weir
