#include "engine/plan/logical/optimizer.h"

#include <set>

#include "engine/base/invariant.h"
#include "engine/expr/constant_division.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/known_conditions.h"
#include "engine/plan/logical/rank_passes.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/set_difference.h"
#include "engine/plan/logical/unnest.h"
#include "engine/plan/logical/values.h"

namespace weir {
namespace {

class Rewriter {
 public:
  explicit Rewriter(const Session& session) : session_(session) {}

  LogicalPtr rewrite(LogicalPtr node) {
    constexpr int kMostRounds = 1000;
    for (int round = 0; !settled_.contains(node); ++round) {
      invariant(round < kMostRounds, "the rules come to rest");
      node = withEachInput(node, [&](const LogicalPtr& input) { return rewrite(input); });
      if (LogicalPtr simpler = node->rewritten(session_)) {
        node = std::move(simpler);
      } else {
        settled_.insert(node);
      }
    }
    return node;
  }

 private:
  const Session& session_;
  std::set<LogicalPtr> settled_;
};

LogicalPtr simplifiedOrSame(const LogicalPtr& calc, const Expressions& constantsBelow,
                            const Session& session) {
  const LogicalPtr simpler = calc->as<LogicalCalc>()->simplified(constantsBelow, session);
  return simpler ? simpler : calc;
}

LogicalPtr mergedOrSame(const LogicalPtr& calc) {
  const LogicalPtr merged = calc->as<LogicalCalc>()->mergedWithInput();
  return merged ? merged : calc;
}

LogicalPtr simplifiedInPlace(LogicalPtr node, const Session& session) {
  const Expressions constants = undisputedConstantsOf(*node->input(), session);
  requireLiteralDivisors(substitute(node->as<LogicalCalc>()->conditions, constants));
  requireLiteralDivisors(substitute(node->as<LogicalCalc>()->projections, constants));
  // In a projection, a second round decides the tests that the first has laid bare, as of a needless
  // COALESCE.
  const int rounds = node->as<LogicalCalc>()->conditions.empty() ? 2 : 1;
  for (int round = 0; round < rounds; ++round) {
    const LogicalPtr decided = withKnownTestsDecided(*node->as<LogicalCalc>(), session);
    const LogicalPtr before = decided ? decided : node;
    node = simplifiedOrSame(before, constants, session);
    if (node == before) break;
  }
  const auto onlyProjects = [](const LogicalPtr& one) {
    return one->as<LogicalCalc>() != nullptr && one->as<LogicalCalc>()->conditions.empty();
  };
  if (node->as<LogicalCalc>()->isBareFilter) return onlyProjects(node) ? node->input() : node;
  return onlyProjects(node) && onlyProjects(node->input()) ? mergedOrSame(node) : node;
}

bool hasOwnProjection(const LogicalNode& node) {
  const auto* aggregate = node.as<LogicalAggregate>();
  return aggregate != nullptr && !aggregate->readsInputAsItIs && !aggregate->columnsRead().list().empty();
}

LogicalPtr tidiedCalc(LogicalPtr node, const Session& session) {
  node = mergedOrSame(node);
  node = simplifiedOrSame(node, Expressions(node->input()->columns.size()), session);
  const auto* calc = node->as<LogicalCalc>();
  if (const LogicalPtr unnumbered = withoutNeedlessRank(calc->input(), calc->columnsRead()))
    return tidiedCalc(calc->withInputs({unnumbered}), session);
  // What could not be merged still need not compute what is not read.
  if (LogicalPtr narrower = calc->input()->as<LogicalCalc>() ? calc->withProjectionsPushed() : nullptr)
    return narrower;
  return calc->changesNothing() ? calc->input() : node;
}

}  // namespace

LogicalPtr rewrite(const LogicalPtr& plan, const Session& session) { return Rewriter(session).rewrite(plan); }

LogicalPtr withEachCalcSimplified(const LogicalPtr& plan, const Session& session) {
  // Filters come first, while the projections below them still hide no constant in a CAST.
  LogicalPtr simpler = plan;
  for (const bool filters : {true, false}) {
    simpler = fromLeaves(simpler, [&](const LogicalPtr& node) {
      const auto* calc = node->as<LogicalCalc>();
      return calc != nullptr && calc->isBareFilter == filters ? simplifiedInPlace(node, session) : node;
    });
  }
  return fromLeaves(simpler, [&](const LogicalPtr& node) {
    if (const auto* unnest = node->as<LogicalUnnest>()) requireLiteralDivisors({unnest->collection});
    if (const auto* values = node->as<LogicalValues>())
      std::ranges::for_each(values->rows, requireLiteralDivisors);
    const auto* written = node->as<LogicalJoin>();
    if (written == nullptr) return node;
    requireLiteralDivisors(written->conditions);
    const LogicalPtr join = written->simplified(session);
    return join ? join : node;
  });
}

LogicalPtr withProjectionsPushed(const LogicalPtr& plan) {
  LogicalPtr node = plan;
  while (const auto* calc = node->as<LogicalCalc>()) {
    LogicalPtr next = calc->mergedWithInput();
    if (!next) next = calc->withProjectionsPushed();
    if (!next && calc->changesNothing()) next = calc->input();
    if (!next) break;
    node = std::move(next);
  }
  if (hasOwnProjection(*node)) node = node->as<LogicalAggregate>()->withOwnInput();
  return withEachInput(node, withProjectionsPushed);
}

LogicalPtr withCrossJoinsNarrowedUnderFilters(const LogicalPtr& plan) {
  return fromLeaves(plan, [](const LogicalPtr& node) {
    const auto* tested = node->as<LogicalCalc>();
    const auto* selected =
        tested != nullptr && tested->isBareFilter ? node->input()->as<LogicalCalc>() : nullptr;
    const auto* join = selected == nullptr ? nullptr : selected->input()->as<LogicalJoin>();
    const bool pairsAll = join != nullptr && join->kind == JoinKind::Inner && join->conditions.empty();
    const LogicalPtr narrower =
        pairsAll && selected->conditions.empty() ? selected->withProjectionsPushed() : nullptr;
    return narrower ? node->withInputs({narrower}) : node;
  });
}

LogicalPtr withJoinsNarrowedInTurn(const LogicalPtr& plan) {
  const LogicalPtr asFlinkHasIt = fromLeaves(plan, [](const LogicalPtr& node) {
    return hasOwnProjection(*node) ? withEachInput(node->as<LogicalAggregate>()->withOwnInput(), mergedOrSame)
                                   : node;
  });
  return fromLeaves(asFlinkHasIt, [](const LogicalPtr& node) {
    const auto* calc = node->as<LogicalCalc>();
    const LogicalPtr narrower = calc != nullptr && calc->input()->as<LogicalJoin>() != nullptr
                                    ? calc->withProjectionsPushed()
                                    : nullptr;
    return narrower ? narrower : node;
  });
}

LogicalPtr withSetDifferencesWrittenOut(const LogicalPtr& plan, const Session& session) {
  return fromLeaves(plan, [&](const LogicalPtr& node) {
    const auto* difference = node->as<LogicalSetDifference>();
    return difference == nullptr ? node : difference->writtenOut(session);
  });
}

LogicalPtr tidied(const LogicalPtr& plan, const Session& session) {
  return fromLeaves(plan, [&](const LogicalPtr& node) {
    if (const auto* watermark = node->as<LogicalWatermark>()) return watermark->pushedIntoScan();
    if (node->as<LogicalCalc>() != nullptr) return tidiedCalc(node, session);
    const LogicalPtr unnumbered = withoutNeedlessRank(node, ColumnSet::all(node->columns.size()));
    return unnumbered ? unnumbered : node;
  });
}

LogicalPtr withEachInput(const LogicalPtr& node, const Replacement& replace) {
  LogicalNodes inputs;
  for (const LogicalPtr& input : node->inputs) inputs.push_back(replace(input));
  return inputs == node->inputs ? node : node->withInputs(std::move(inputs));
}

LogicalPtr fromLeaves(const LogicalPtr& plan, const Replacement& replace) {
  return replace(withEachInput(plan, [&](const LogicalPtr& input) { return fromLeaves(input, replace); }));
}

const LogicalNode* findNode(const LogicalNode& plan, bool (*test)(const LogicalNode&)) {
  if (test(plan)) return &plan;
  for (const LogicalPtr& input : plan.inputs) {
    if (const LogicalNode* found = findNode(*input, test)) return found;
  }
  return nullptr;
}

}  // namespace weir
