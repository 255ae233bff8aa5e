#include "engine/plan/search/rules.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/sort.h"

namespace weir {
namespace {

/// The input stays as it is, with the columns that only those calls read.
LogicalPtr withoutUnusedCalls(const LogicalCalc& calc, const LogicalAggregate& aggregate) {
  ColumnSet kept = calc.columnsRead();
  kept.add(columnRange(0, aggregate.firstResultColumn()));
  if (kept.list().empty() && !aggregate.calls.empty()) kept.add(size_t{0});
  if (kept.isAll()) return nullptr;
  Aggregation smaller = aggregate;
  smaller.calls.clear();
  smaller.hasLostCalls = true;
  smaller.hasSetsWrittenOut = !aggregate.sets.empty();
  for (size_t i = 0; i < aggregate.calls.size(); ++i) {
    if (kept.contains(aggregate.firstResultColumn() + i)) smaller.calls.push_back(aggregate.calls[i]);
  }
  return calc.over(
      {std::make_shared<LogicalAggregate>(aggregate.input(), std::move(smaller), aggregate.span), kept});
}

LogicalPtr withConditionsInEachSet(const LogicalCalc& calc, const LogicalAggregate& aggregate) {
  Aggregation filtered = aggregate;
  Expressions above;
  for (const ExpressionPtr& condition : calc.conditions) {
    const bool moves = readsOnly(*condition, columnRange(0, aggregate.keys.size()));
    (moves ? filtered.setConditions : above).push_back(condition);
  }
  if (aggregate.sets.empty() || above.size() == calc.conditions.size()) return nullptr;
  const auto node =
      std::make_shared<LogicalAggregate>(aggregate.input(), std::move(filtered), aggregate.span);
  // With or without a projection on the watermark, the cost is the same. Flink ends up with none after a <>
  // or an OR.
  const bool losesProjection = underProjections(node->input()).source->as<LogicalWatermark>() != nullptr &&
                               std::ranges::any_of(node->setConditions, [](const ExpressionPtr& test) {
                                 return test->isCallTo("<>") || test->isCallTo("OR");
                               });
  const LogicalPtr merged = losesProjection ? mergedWithProjection(*node) : nullptr;
  return calc.with(merged ? merged : node, std::move(above), calc.projections);
}

/// Flink leaves each side of a join one column at least, and crashes on a side that an aggregate, in moving
/// below the join, has left with none.
void requireNarrowable(const LogicalCalc& calc, const LogicalJoin& join) {
  const auto hasNoColumn = [](const LogicalPtr& side) { return side->columns.empty(); };
  if (!calc.conditions.empty() || isSemiOrAnti(join.kind) || std::ranges::none_of(join.inputs, hasNoColumn))
    return;
  ColumnSet read = calc.columnsRead();
  if (join.leftWidth() == 0 && !join.columns.empty()) read.add(size_t{0});
  if (read.isAll()) return;
  throwInvalid(join.span,
               "Flink's planner crashes here, as a GROUP BY uses no column of this one-row side of a join, "
               "and some of its own columns go unused",
               "select each key and each aggregate of the GROUP BY");
}

LogicalNodes formsOfCalc(const LogicalCalc& calc, const Session& session) {
  // One that varies has moved as far as it can, unless it was merged here with the projection that held it
  // back.
  const auto isSteady = [](const ExpressionPtr& condition) { return isDeterministic(*condition); };
  LogicalNodes forms = {
      std::ranges::all_of(calc.conditions, isSteady) ? calc.withConditionsPushed(session) : nullptr,
      calc.withProjectionsPushed()};
  if (const auto* aggregate = calc.input()->as<LogicalAggregate>()) {
    forms.insert(forms.end(),
                 {withoutUnusedCalls(calc, *aggregate), withConditionsInEachSet(calc, *aggregate)});
    // What costs more for the aggregate alone may pay once the unused calls are gone.
    if (const LogicalPtr expanded = withCallsExpanded(*aggregate, session))
      forms.push_back(calc.withInputs({expanded}));
  }
  if (const auto* join = calc.input()->as<LogicalJoin>()) {
    requireNarrowable(calc, *join);
    forms.push_back(withoutIdleJoin(calc, *join));
  }
  if (const auto* watermark = calc.input()->as<LogicalWatermark>()) {
    if (const std::optional<Pruned> narrower = watermark->keeping(calc.columnsRead()))
      forms.push_back(calc.over(*narrower));
  }
  return forms;
}

/// To move the semi join may gain nothing by itself, and yet pay for the aggregate.
LogicalPtr splitAcrossJoinUnderSemiJoin(const LogicalAggregate& aggregate, const Session& session) {
  const auto* semi = aggregate.input()->as<LogicalJoin>();
  const LogicalPtr moved = semi == nullptr ? nullptr : belowInnerJoin(*semi);
  if (!moved) return nullptr;
  const LogicalPtr over = aggregate.withInputs({moved});
  const LogicalPtr merged = mergedWithProjection(*over->as<LogicalAggregate>());
  const auto* direct = (merged ? merged : over)->as<LogicalAggregate>();
  return direct == nullptr ? nullptr : splitAcrossJoin(*direct, session);
}

/// The few rows that a LIMIT leaves are projected after it.
LogicalPtr belowProjection(const LogicalSort& sort) {
  const auto* calc = sort.input()->as<LogicalCalc>();
  if (calc == nullptr || !sort.limit) return nullptr;
  auto [source, values] = beforeProjections(*calc);
  if (!source) return nullptr;
  SortOrder order = sort.order;
  for (SortColumn& key : order) {
    if (!values[key.column]->isColumn()) return nullptr;
    key.column = values[key.column]->column;
  }
  return project(std::make_shared<LogicalSort>(source, std::move(order), sort.offset, sort.limit, sort.span),
                 std::move(values), namesOf(sort.columns), calc->span);
}

}  // namespace

LogicalPtr withoutIdleJoin(const LogicalCalc& calc, const LogicalJoin& join) {
  const std::optional<size_t> outer = join.onlySideNeeded(calc.columnsRead());
  if (!outer || join.right != Joining::Right::Stream ||
      !isUniqueBy(*join.inputs[otherSide(*outer)], join.keys.columns[otherSide(*outer)]))
    return nullptr;
  ColumnSet kept = ColumnSet::none(join.columns.size());
  kept.add(columnRange(join.offsetOf(*outer), join.inputs[*outer]->columns.size()));
  return calc.over({join.inputs[*outer], kept});
}

LogicalNodes otherFormsOf(const LogicalNode& node, const Session& session) {
  LogicalNodes forms;
  if (const auto* calc = node.as<LogicalCalc>()) {
    forms = formsOfCalc(*calc, session);
  } else if (const auto* aggregate = node.as<LogicalAggregate>()) {
    forms = {asProjection(*aggregate, session),
             mergedWithProjection(*aggregate),
             withoutInnerDistinct(*aggregate),
             withoutOuterJoin(*aggregate),
             splitAcrossJoin(*aggregate, session),
             withCallsExpanded(*aggregate, session),
             splitAcrossJoinUnderSemiJoin(*aggregate, session)};
  } else if (const auto* join = node.as<LogicalJoin>()) {
    forms = {belowInnerJoin(*join), belowCopies(*join)};
  } else if (const auto* sort = node.as<LogicalSort>()) {
    forms = {belowProjection(*sort)};
  }
  std::erase(forms, nullptr);
  return forms;
}

Projected beforeProjections(const LogicalCalc& calc) {
  if (calc.conditions.empty()) return {calc.input(), calc.projections};
  const ColumnSet read = calc.columnsRead();
  const Expressions columns = referencesTo(calc.input()->columns, read.list());
  const auto isSame = [](const ExpressionPtr& one, const ExpressionPtr& other) {
    return sameExpression(*one, *other);
  };
  if (std::ranges::equal(columns, calc.projections, isSame)) return {};
  return {std::make_shared<LogicalCalc>(calc.input(), calc.conditions, columns,
                                        namesOf(calc.input()->columns, read.list()), calc.span),
          read.narrow(calc.projections)};
}

}  // namespace weir
