#include "engine/plan/search/search.h"

#include <map>

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/set_difference.h"
#include "engine/plan/search/cost.h"
#include "engine/plan/search/rules.h"
#include "engine/plan/search/set_filters.h"

namespace weir {
namespace {

// Some rules can follow each other for ever, as they do on Flink.
constexpr int kMostRulesAtOnePlace = 6;
constexpr size_t kMostTriesPerNode = 200;

size_t nodeCount(const LogicalNode& node) {
  size_t count = 1;
  for (const LogicalPtr& input : node.inputs) count += nodeCount(*input);
  return count;
}

class Search {
 public:
  Search(const LogicalNode& plan, const Session& session)
      : session_(session), triesLeft_(kMostTriesPerNode * nodeCount(plan)) {}

  LogicalPtr cheapest(const LogicalPtr& node, int rulesApplied) {
    if (const auto known = cheapest_.find(node); known != cheapest_.end()) return known->second;
    const LogicalPtr asItIs = merged(node);
    const LogicalPtr overCheapest =
        merged(withEachInput(asItIs, [&](const LogicalPtr& input) { return cheapest(input, 0); }));
    LogicalPtr best = overCheapest;
    // A rule may need an input in a form that is not the cheapest for that input alone.
    tryRules(asItIs, rulesApplied, best);
    if (overCheapest != asItIs) tryRules(overCheapest, rulesApplied, best);
    if (rulesApplied == 0) tryMistakenFilters(*asItIs, best);
    tryLateFilter(best);
    if (rulesApplied == 0) tryMistakenSemiJoins(best);
    cheapest_[best] = best;
    return cheapest_[node] = best;
  }

 private:
  static LogicalPtr merged(LogicalPtr node) {
    while (const auto* calc = node->as<LogicalCalc>()) {
      LogicalPtr next = calc->changesNothing() ? calc->input() : calc->mergedWithInput();
      if (!next) break;
      node = std::move(next);
    }
    return node;
  }

  void tryRules(const LogicalPtr& node, int rulesApplied, LogicalPtr& best) {
    if (rulesApplied == kMostRulesAtOnePlace) return;
    for (const LogicalPtr& other : otherFormsOf(*node, session_)) {
      if (triesLeft_ == 0) return;
      --triesLeft_;
      const LogicalPtr candidate = cheapest(other, rulesApplied + 1);
      if (costs_.of(candidate).isBelow(costs_.of(best))) best = candidate;
    }
  }

  /// A filter below a join hardly lowers its guessed rows, but Flink keeps the guess that it made with the
  /// filter above.
  void tryMistakenFilters(const LogicalNode& node, LogicalPtr& best) {
    if (node.as<LogicalCalc>() == nullptr) return;
    for (const LogicalPtr& other : withConditionsBeforeSets(*node.as<LogicalCalc>(), session_)) {
      const LogicalNode& filtered = *other->input()->input()->input();
      const LogicalPtr candidate = cheapest(other, 1);
      if (filtered.as<LogicalJoin>() != nullptr || costs_.of(candidate).isBelow(costs_.of(best)))
        best = candidate;
    }
  }

  /// No rule follows this one, as the first would move the filter back.
  void tryLateFilter(LogicalPtr& best) {
    const auto* calc = best->as<LogicalCalc>();
    const LogicalPtr after = calc == nullptr ? nullptr : withFilterAfterSemiJoins(*calc);
    if (after && costs_.of(after).isBelow(costs_.of(best))) best = after;
  }

  /// An aggregate keeps the cost that it had while a filter stood after the semi joins below it, although the
  /// filter moves back. What is left of that is the filter's columns.
  void tryMistakenSemiJoins(LogicalPtr& best) {
    const auto* calc = best->as<LogicalAggregate>() == nullptr ? nullptr : best->input()->as<LogicalCalc>();
    const LogicalPtr after = calc == nullptr ? nullptr : withFilterAfterSemiJoins(*calc);
    if (!after || calc->computedColumns() > 0 || after->as<LogicalCalc>()->columnsRead().isAll()) return;
    if (!costs_.of(best->withInputs({after})).isBelow(costs_.of(best))) return;
    const LogicalPtr before = withFilterColumnsInSemiJoins(*calc);
    best = best->withInputs({costs_.of(after).isBelow(costs_.of(before)) ? after : before});
  }

  const Session& session_;
  size_t triesLeft_;
  Costs costs_;
  std::map<LogicalPtr, LogicalPtr> cheapest_;
};

}  // namespace

LogicalPtr withoutIdleJoinsOnDifferences(const LogicalPtr& plan) {
  const auto takesProjections = [](const LogicalNode& node) {
    return node.as<LogicalSetDifference>() != nullptr && node.as<LogicalSetDifference>()->all;
  };
  if (findNode(*plan, takesProjections) == nullptr) return plan;
  return fromLeaves(plan, [&](const LogicalPtr& node) {
    const auto* join = node->as<LogicalCalc>() == nullptr ? nullptr : node->input()->as<LogicalJoin>();
    const LogicalPtr freed = join == nullptr ? nullptr : withoutIdleJoin(*node->as<LogicalCalc>(), *join);
    return freed && findNode(*freed, takesProjections) != nullptr ? withProjectionsPushed(freed) : node;
  });
}

LogicalPtr cheapestPlan(const LogicalPtr& plan, const Session& session) {
  return Search(*plan, session).cheapest(plan, 0);
}

}  // namespace weir
