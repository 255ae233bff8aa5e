#include "engine/plan/bind/aggregate.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/functions/user_function.h"
#include "engine/plan/bind/hints.h"
#include "engine/plan/bind/nested_fields.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/call_collector.h"
#include "engine/plan/logical/decorrelate.h"

namespace weir {
namespace {

bool isAggregateCall(const ast::Expr& expression, const Session& session) {
  const auto* call = std::get_if<ast::Call>(&expression.node);
  return call != nullptr && !call->over && call->qualifier.empty() &&
         findAnyAggregate(call->name, session) != nullptr;
}

/// Whether the keys and then the calls' arguments name each column of an aggregate, in its order.
bool areAllColumnsOf(ExpressionBinder& from, Expressions values, const std::vector<const ast::Expr*>& calls) {
  if (underRenames(from.plan)->as<LogicalAggregate>() == nullptr) return false;
  for (const ast::Expr* call : calls) {
    for (const ast::Expr* argument : childrenOf(*call)) {
      if (std::holds_alternative<ast::Star>(argument->node)) continue;
      if (!std::holds_alternative<ast::Path>(argument->node)) return false;
      const ExpressionPtr column = from.bind(*argument);
      if (!findExpression(values, *column)) values.push_back(column);
    }
  }
  const auto isSame = [](const ExpressionPtr& one, const ExpressionPtr& other) {
    return sameExpression(*one, *other);
  };
  return std::ranges::equal(values, referencesTo(from.plan->columns), isSame);
}

/// Whether the two have the same tree of operations, under whatever names.
bool haveOneShape(const ast::Expr& one, const ast::Expr& other) {
  return std::ranges::equal(
      childrenOf(one), childrenOf(other),
      [](const ast::Expr* left, const ast::Expr* right) { return haveOneShape(*left, *right); });
}

}  // namespace

std::vector<const ast::Expr*> findAggregates(const std::vector<const ast::Expr*>& clauses,
                                             const Session& session) {
  std::vector<const ast::Expr*> found;
  for (const ast::Expr* expression : clauses) {
    if (isAggregateCall(*expression, session)) {
      found.push_back(expression);
    } else {
      std::ranges::copy(findAggregates(childrenOf(*expression), session), std::back_inserter(found));
    }
  }
  return found;
}

GroupedBinder::GroupedBinder(ExpressionBinder& from, const ast::Select& select,
                             const std::vector<const ast::Expr*>& aggregates, Span span)
    : ExpressionBinder(nullptr, from.scope, from.context, "HAVING"), from_(from) {
  from.clause = "GROUP BY";
  grouping_ = bindGrouping(select.groupBy, from);
  from.clause = "another aggregate";
  const bool mayBeEmpty = !grouping_.window && grouping_.sets.back().empty();
  std::vector<AggregateCall> calls;
  for (const ast::Expr* call : aggregates) {
    calls.push_back(from.bindAggregateCall(std::get<ast::Call>(call->node), call->span, mayBeEmpty));
  }

  ColumnAppender inputs(from.plan);
  Aggregation aggregation{.ttlMs = select.from ? hintedTtlMs(*select.from, context) : std::nullopt};
  for (const ExpressionPtr& key : grouping_.keys) aggregation.keys.push_back(inputs.add(key));
  if (grouping_.sets.size() > 1) aggregation.sets = grouping_.sets;
  if (grouping_.window)
    aggregation.legacyWindow = {grouping_.window->spec, inputs.add(grouping_.window->time)};
  const size_t firstResult = LogicalAggregate(inputs.finish(), aggregation, span).firstResultColumn();
  CallCollector collector(inputs, firstResult, session());
  // Flink expands all of an aggregate's calls or none. So an AVG beside a STDDEV is summed in its own type.
  const bool expands = std::ranges::any_of(calls, mustBeExpanded);
  for (size_t i = 0; i < calls.size(); ++i)
    results_[aggregates[i]] = expands ? collector.addExpanded(calls[i]) : collector.add(calls[i]);
  aggregation.calls = std::move(collector.calls);
  aggregation.readsInputAsItIs = areAllColumnsOf(from, grouping_.keys, aggregates);

  if (!select.groupBy.empty()) span = select.groupBy.front().span.through(select.groupBy.back().span);
  plan = makeAggregate(collector.inputs.finish(), std::move(aggregation), span);
  aggregate_ = plan;
}

ExpressionPtr GroupedBinder::findPathForSubquery(std::span<const ast::Identifier> path) {
  ExpressionPtr key = findPath(path);
  const ExpressionPtr ungrouped = key ? from_.findPath(path) : nullptr;
  if (ungrouped && key->isColumn() && ungrouped->isColumn() && key->column != ungrouped->column) {
    throwUnsupported(path.back().span, "a subquery that reads a key of the GROUP BY round it",
                     "Flink reads the wrong column here, or crashes; group in a view, and select from that");
  }
  return key;
}

void GroupedBinder::requireReachableBounds() const {
  if (!firstBound_) return;
  for (const LogicalNode* node = plan.get(); node != aggregate_.get(); node = node->input().get()) {
    if (node->inputs.size() == 1) continue;
    throwInvalid(*firstBound_, "Flink cannot give a legacy window's bounds in a SELECT that has a subquery",
                 "group in a view, and use the subquery in a query on that");
  }
}

ExpressionPtr GroupedBinder::outputColumn(size_t column, Span span) const {
  return makeColumn(column, plan->columns[column].type, span);
}

ExpressionPtr GroupedBinder::keyEqualTo(const Expression& value, Span span) const {
  const std::optional<size_t> position = findExpression(grouping_.keys, value);
  return position ? outputColumn(*position, span) : nullptr;
}

/// To Flink a field of a key is no key, and a column of the outer query needs to be one too.
void GroupedBinder::requireGrouped(const ast::Path& path) const {
  const ExpressionPtr value = from_.findPath(path.parts);
  if (!value || value->isColumn() || keyEqualTo(*value, {})) return;
  throwInvalid(
      path.span(), fmt::format("`{}` is neither in GROUP BY nor inside an aggregate", path.parts.back().text),
      readsOuter(*value) ? "Flink asks that of the outer query's columns too; use it outside the subquery"
                         : "add it to GROUP BY; a field of a ROW that is a key is written (r).field");
}

bool GroupedBinder::isSpelledAsKey(const ast::Expr& expression, size_t position) const {
  return std::ranges::any_of(grouping_.spellings, [&](const auto& spelling) {
    return spelling.second == position && haveOneShape(*spelling.first, expression);
  });
}

ExpressionPtr GroupedBinder::columnOfFrom(size_t column, const ast::Identifier& name) {
  if (ExpressionPtr key = keyEqualTo(*from_.columnOfFrom(column, name), name.span)) return key;
  throwInvalid(name.span, fmt::format("`{}` is neither in GROUP BY nor inside an aggregate", name.text),
               name.text.starts_with("window_")
                   ? "add it to GROUP BY"
                   : fmt::format("add it to GROUP BY, or aggregate it, as in MAX({})", name.text));
}

/// Whether the expression means anything over FROM, where binding it must add no subquery or OVER.
bool GroupedBinder::couldBeKey(const ast::Expr& expression) const {
  if (std::holds_alternative<ast::Subquery>(expression.node) || results_.contains(&expression)) return false;
  const auto* call = std::get_if<ast::Call>(&expression.node);
  if (call != nullptr &&
      (call->over || isGroupingFunction(call->name) || isLegacyWindowFunction(call->name))) {
    return false;
  }
  const auto* path = std::get_if<ast::Path>(&expression.node);
  if (path != nullptr && !scope.find(path->parts) && !findNestedField(scope, path->parts)) return false;
  return std::ranges::all_of(childrenOf(expression),
                             [&](const ast::Expr* child) { return couldBeKey(*child); });
}

ExpressionPtr GroupedBinder::intercept(const ast::Expr& expression) {
  if (const auto result = results_.find(&expression); result != results_.end()) return result->second;
  const size_t afterKeys = grouping_.keys.size();
  if (const auto* call = std::get_if<ast::Call>(&expression.node)) {
    if (isGroupingFunction(call->name)) {
      const ExpressionPtr setNumber = grouping_.sets.size() > 1 ? outputColumn(afterKeys, {}) : nullptr;
      return bindGroupingFunction(*call, expression.span, grouping_, setNumber, from_);
    }
    if (grouping_.window && isLegacyWindowFunction(call->name)) {
      const WindowProperty property =
          bindLegacyWindowProperty(*call, expression.span, *grouping_.window, from_);
      if (!firstBound_) firstBound_ = expression.span;
      return outputColumn(afterKeys + static_cast<size_t>(property), expression.span);
    }
  }
  if (const auto* path = std::get_if<ast::Path>(&expression.node)) requireGrouped(*path);
  // A literal that is a key is NULL where it is rolled up.
  const bool isPlainLiteral =
      std::holds_alternative<ast::Literal>(expression.node) && grouping_.sets.size() == 1;
  if (isPlainLiteral || !couldBeKey(expression)) return nullptr;
  const ExpressionPtr value = from_.bind(expression);
  ExpressionPtr key = keyEqualTo(*value, expression.span);
  if (!key || isSpelledAsKey(expression, key->column)) return key;
  // Flink matches a key by how it is written, so this must be computed from keys.
  const auto isUngrouped = [&](const Expression& part) { return part.isColumn() && !keyEqualTo(part, {}); };
  if (!childrenOf(expression).empty() && !anyPart(*value, isUngrouped)) return nullptr;
  throwUnsupported(expression.span, "a key of the GROUP BY that is written in another way here",
                   "Flink refuses nearly all of these; write it as GROUP BY does");
}

}  // namespace weir
