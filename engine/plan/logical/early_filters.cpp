#include "engine/plan/logical/early_filters.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/expr/simplify.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/decorrelation_limits.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/unnest.h"

namespace weir {
namespace {

/// Each step moves one filter as far as it can through one kind of node, and gives any other node back.
class EarlyFilters {
 public:
  EarlyFilters(const Session& session, std::vector<Diagnostic>& warnings)
      : session_(session), warnings_(warnings) {}

  LogicalPtr intoJoins(const LogicalPtr& node) const {
    const auto* join = isMovable(*node) ? node->input()->as<LogicalJoin>() : nullptr;
    if (join == nullptr) return node;
    Expressions conditions = conditionsOf(*node);
    const LogicalPtr pushed = withFiltersPushed(*join, conditions);
    if (!pushed) return node;
    LogicalPtr moved = withEachInput(pushed, [&](const LogicalPtr& input) { return intoJoins(input); });
    // A column that is no longer padded is cast back to its old type.
    const auto allowsNull = [](const Column& column) { return column.type.nullable; };
    if (!std::ranges::equal(moved->columns, join->columns, {}, allowsNull, allowsNull))
      moved = project(moved, referencesTo(join->columns), namesOf(join->columns));
    return filter(moved, conditions);
  }

  LogicalPtr belowProjections(const LogicalPtr& node) const {
    const auto* projection = isMovable(*node) ? node->input()->as<LogicalCalc>() : nullptr;
    if (projection == nullptr || !projection->conditions.empty() ||
        underProjections(node->input()).source->as<LogicalOver>() != nullptr)
      return node;
    const LogicalPtr moved =
        filter(projection->input(), substitute(conditionsOf(*node), projection->projections));
    return projection->withInputs({belowProjections(moved)});
  }

  LogicalPtr intoUnnests(const LogicalPtr& node) const {
    const auto* unnest = isMovable(*node) ? node->input()->as<LogicalUnnest>() : nullptr;
    if (unnest == nullptr) return node;
    const size_t width = unnest->input()->columns.size();
    Unnesting unnesting = *unnest;
    Expressions below, above;
    for (const ExpressionPtr& condition : conditionsOf(*node)) {
      const bool testsItems = unnest->kind == JoinKind::Inner && !readsSide(*condition, kLeftSide, width);
      (!readsSide(*condition, kRightSide, width) ? below
       : testsItems                              ? unnesting.conditions
                                                 : above)
          .push_back(condition);
    }
    return filter(
        std::make_shared<LogicalUnnest>(intoUnnests(filter(unnest->input(), below)), unnesting, unnest->span),
        above);
  }

  LogicalPtr outOfJoinConditions(const LogicalPtr& node) const {
    const auto* written = node->as<LogicalJoin>();
    if (written == nullptr) return node;
    Joining joining = *written;
    if (joining.kind == JoinKind::Inner || joining.kind == JoinKind::Semi)
      joining.conditions =
          withOneKeyForEachColumn(std::move(joining.conditions), written->leftWidth(), session_);
    const auto join = std::make_shared<LogicalJoin>(node->inputs[kLeftSide], node->inputs[kRightSide],
                                                    std::move(joining), node->span);
    Expressions none;
    const LogicalPtr pushed = withFiltersPushed(*join, none);
    return pushed ? pushed : join;
  }

 private:
  static bool isMovable(const LogicalNode& node) {
    const auto* calc = node.as<LogicalCalc>();
    return calc != nullptr && calc->isBareFilter && !calc->testsVaryingProjection();
  }

  LogicalPtr withFiltersPushed(const LogicalJoin& join, Expressions& above) const {
    LogicalPtr pushed = join.pushingFilters(above, session_, false);
    if (pushed && join.right == Joining::Right::Versioned &&
        pushed->inputs[kRightSide] != join.inputs[kRightSide]) {
      warnings_.push_back(
          {"in a statement with UNNEST or a correlated subquery, Flink applies this filter to the versions "
           "before the "
           "temporal join, so a row can meet an older version that passes (quirk filter-hides-versions)",
           pushed->inputs[kRightSide]->span.locate(),
           "weir does the same; write the join's rows to a table, and go on from there"});
    }
    return pushed;
  }

  Expressions conditionsOf(const LogicalNode& filter) const {
    return conjunctsOf(simplifyCondition(allOf(filter.as<LogicalCalc>()->conditions, session_), session_));
  }

  const Session& session_;
  std::vector<Diagnostic>& warnings_;
};

/// The check that a subquery gives one row goes, if it stands on an aggregate without keys.
LogicalPtr withoutSingleValue(const LogicalPtr& node) {
  const auto* check = node->as<LogicalAggregate>();
  if (check == nullptr || check->columns.size() != 1 || check->calls.empty() ||
      check->calls[0].name() != "SINGLE_VALUE")
    return node;
  const auto* source = underProjections(node->input()).source->as<LogicalAggregate>();
  if (source == nullptr || source->firstResultColumn() != 0) return node;
  return project(node->input(), check->calls[0].arguments, namesOf(node->columns));
}

/// Flink finds TUMBLE_START and its kin only in a projection that is at most one filter above their window.
bool losesWindowBounds(const LogicalNode& node) {
  const auto* projection = node.as<LogicalCalc>();
  if (projection == nullptr || projection->isBareFilter) return false;
  ColumnSet read = projection->columnsRead();
  const LogicalNode* source = node.input().get();
  size_t filters = 0;
  for (; source->as<LogicalCalc>() != nullptr && source->as<LogicalCalc>()->isBareFilter; ++filters) {
    read.add(source->as<LogicalCalc>()->conditions);
    source = source->input().get();
  }
  const auto* aggregate = source->as<LogicalAggregate>();
  if (filters < 2 || aggregate == nullptr || !aggregate->legacyWindow) return false;
  const size_t firstBound = aggregate->keys.size();
  return !read.slice(firstBound, aggregate->firstResultColumn() - firstBound).list().empty();
}

}  // namespace

LogicalPtr withEarlyFilters(const LogicalPtr& statement, const Session& session,
                            std::vector<Diagnostic>& warnings) {
  const bool unnests = findNode(*statement, isCorrelatedUnnest) != nullptr;
  if (!unnests && findNode(*statement, isDecorrelatedJoin) == nullptr) return statement;
  const EarlyFilters filters(session, warnings);
  LogicalPtr plan = statement;
  const auto apply = [&](auto step) {
    plan = fromLeaves(plan, [&](const LogicalPtr& node) { return (filters.*step)(node); });
  };
  plan = fromLeaves(plan, withoutSingleValue);
  apply(&EarlyFilters::intoJoins);
  apply(&EarlyFilters::belowProjections);
  if (const LogicalNode* projection = findNode(*plan, losesWindowBounds)) {
    throwUnsupported(projection->span,
                     "two filters on a legacy window, in a statement with UNNEST or a correlated subquery",
                     "Flink then fails to find the window's start and end; join the filters with AND");
  }
  apply(&EarlyFilters::intoUnnests);
  // With an UNNEST, Flink gives up here.
  if (unnests) return plan;
  apply(&EarlyFilters::intoJoins);
  apply(&EarlyFilters::outOfJoinConditions);
  return plan;
}

}  // namespace weir
