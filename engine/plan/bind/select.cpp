#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/functions/user_function.h"
#include "engine/plan/bind/aggregate.h"
#include "engine/plan/bind/hints.h"
#include "engine/plan/bind/over.h"
#include "engine/plan/bind/qualify.h"
#include "engine/plan/bind/self_comparisons.h"
#include "engine/plan/bind/shared_columns.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/values.h"

namespace weir {
namespace {

/// The columns that a SELECT gives, over its binder's plan.
struct SelectList {
  void add(ExpressionPtr value, std::string name) {
    values.push_back(std::move(value));
    names.push_back(std::move(name));
  }

  /// The item that a bare name refers to, where a clause may use the SELECT's names.
  std::optional<size_t> itemNamedBy(const ast::Expr& expression) const {
    const auto* path = std::get_if<ast::Path>(&expression.node);
    if (path == nullptr || path->parts.size() != 1) return std::nullopt;
    if (repeated.contains(path->parts[0].text)) {
      throwInvalid(
          expression.span,
          fmt::format("column `{}` is ambiguous: the SELECT has two of that name", path->parts[0].text),
          "give one another name with AS");
    }
    const auto found = std::ranges::find(names, path->parts[0].text);
    return found == names.end() ? std::nullopt : std::optional(static_cast<size_t>(found - names.begin()));
  }

  Expressions values;
  std::vector<std::string> names;
  /// The names that are written again, and so get a number.
  std::multiset<std::string> repeated;
};

std::string nameOfItem(const ast::NamedExpr& item, size_t position) {
  if (item.name) return item.name->text;
  if (const auto* path = std::get_if<ast::Path>(&item.value->node)) return path->parts.back().text;
  // Flink reads CURRENT_DATE and its kin as names, so they name their column.
  const Span span = item.value->span;
  const auto* call = std::get_if<ast::Call>(&item.value->node);
  if (call != nullptr && call->arguments.empty() && span.end - span.begin == call->name.size()) {
    return span.file->text.substr(span.begin, call->name.size());
  }
  return fmt::format("EXPR${}", position);
}

void expandStar(const ast::Star& star, Span span, ExpressionBinder& binder, SelectList& list) {
  const size_t before = list.values.size();
  for (const Scope::Entry& entry : binder.scope.entries) {
    if (!entry.belongsTo(star.qualifier) || (star.qualifier.empty() && entry.needsQualifier)) continue;
    if (entry.repeatsName) {
      throwInvalid(span,
                   fmt::format("column `{}` is ambiguous: the subquery has two of that name", entry.name),
                   "give one another name with AS");
    }
    list.add(binder.columnOfFrom(entry.column, {entry.name, span}), entry.name);
  }
  if (list.values.size() > before) return;
  if (star.qualifier.empty()) throwInvalid(span, "SELECT * needs a FROM");
  const ExpressionPtr row = binder.findPath(star.qualifier);
  if (!row || (row->type.kind != TypeKind::Row && row->type.kind != TypeKind::Structured)) {
    throwInvalid(span,
                 fmt::format("`{}` is neither a table of this query nor a ROW", star.qualifier.back().text));
  }
  for (const Field& field : row->type.fields())
    list.add(fieldOf(row, {field.name, span}, binder.session()), field.name);
}

SelectList bindItems(const ast::Select& select, bool isGrouped, ExpressionBinder& binder) {
  SelectList list;
  std::set<std::string> names;
  for (const ast::NamedExpr& item : select.items) {
    if (const auto* star = std::get_if<ast::Star>(&item.value->node)) {
      expandStar(*star, item.value->span, binder, list);
      names.insert(list.names.begin(), list.names.end());
    } else {
      // After a GROUP BY, a repeated name does not count towards the number of a column that has none.
      const size_t number = list.values.size() - (isGrouped ? list.repeated.size() : 0);
      list.add(binder.bindValue(*item.value), nameOfItem(item, number));
      if (!names.insert(list.names.back()).second) list.repeated.insert(list.names.back());
    }
  }
  list.names = uniqueNames(std::move(list.names));
  return list;
}

/// QUALIFY and ORDER BY may use the names of the SELECT's items, which hide the columns of FROM.
class AliasBinder final : public ExpressionBinder {
 public:
  AliasBinder(ExpressionBinder& inner, const SelectList& list, std::string_view clause)
      : ExpressionBinder(inner.plan, inner.scope, inner.context, clause), inner_(inner), list_(list) {
    inner.clause = clause;
  }

 private:
  bool usesAlias(const ast::Expr& expression) const {
    const auto* call = std::get_if<ast::Call>(&expression.node);
    if (call != nullptr && (call->over || findAnyAggregate(call->name, session()) != nullptr)) return false;
    return list_.itemNamedBy(expression) ||
           std::ranges::any_of(childrenOf(expression),
                               [&](const ast::Expr* child) { return usesAlias(*child); });
  }

  ExpressionPtr intercept(const ast::Expr& expression) override {
    if (const std::optional<size_t> item = list_.itemNamedBy(expression)) return list_.values[*item];
    if (usesAlias(expression) && !std::holds_alternative<ast::Subquery>(expression.node)) return nullptr;
    ExpressionPtr value = inner_.bind(expression);
    plan = inner_.plan;
    return value;
  }

  ExpressionBinder& inner_;
  const SelectList& list_;
};

/// The key's position in `list`, to which it is added if it is not selected.
size_t bindSortKey(const ast::Expr& key, size_t width, ExpressionBinder& binder, SelectList& list) {
  const ExpressionPtr value = AliasBinder(binder, list, "ORDER BY").bindValue(key);
  if (std::holds_alternative<ast::Literal>(key.node) && value->type.isInteger()) {
    const int64_t ordinal = value->literal.asInteger();
    if (ordinal < 1 || ordinal > static_cast<int64_t>(width)) {
      throwInvalid(key.span, fmt::format("there is no column {}: the query has {}", ordinal, width));
    }
    return static_cast<size_t>(ordinal - 1);
  }
  if (const std::optional<size_t> selected = findExpression(list.values, *value)) return *selected;
  list.add(value, fmt::format("EXPR${}", list.values.size()));
  return list.values.size() - 1;
}

/// `over` is the plan that computes the SELECT's calls with OVER, if it has any.
ExpressionPtr bindQualify(const ast::Expr& qualify, const LogicalPtr& over, ExpressionBinder& binder,
                          const SelectList& list) {
  ExpressionPtr condition = AliasBinder(binder, list, "QUALIFY").bindCondition(qualify);
  if (!over || readsOnly(*condition, columnRange(0, over->input()->columns.size())))
    throwInvalid(qualify.span, "QUALIFY must test the result of a call with OVER", "use WHERE or HAVING");
  return condition;
}

/// Flink's planner reads a QUALIFY as if there were no GROUP BY.
[[noreturn]] void refuseQualifiedGroups(const ast::Expr& qualify, const Session& session) {
  const std::string hint = "put the GROUP BY into a subquery";
  if (findAggregates({&qualify}, session).empty())
    throwUnsupported(qualify.span, "QUALIFY after GROUP BY", hint);
  throwInvalid(qualify.span, "Flink cannot plan a QUALIFY that holds an aggregate", hint);
}

/// As on Flink, the condition is computed with the items, which decides what columns the OVER is given.
LogicalPtr selectWhere(const LogicalPtr& input, SelectList list, const ExpressionPtr& condition, Span span) {
  const size_t width = list.values.size();
  list.add(condition, "$qualify");
  const LogicalPtr tested = project(input, list.values, list.names, span);
  return selectColumns(filter(tested, {makeColumn(width, condition->type, span)}), columnRange(0, width));
}

std::vector<const ast::Expr*> clausesAfterGrouping(const ast::Select& select,
                                                   std::span<const ast::SortKey> orderBy) {
  std::vector<const ast::Expr*> clauses;
  for (const ast::NamedExpr& item : select.items) clauses.push_back(item.value.get());
  clauses.insert(clauses.end(), {select.having.get(), select.qualify.get()});
  for (const ast::SortKey& key : orderBy) clauses.push_back(key.value.get());
  for (const auto& [name, window] : select.windows) {
    for (const ast::ExprPtr& key : window.partitionBy) clauses.push_back(key.get());
    for (const ast::SortKey& key : window.orderBy) clauses.push_back(key.value.get());
  }
  std::erase(clauses, nullptr);
  return clauses;
}

/// `values` are what the columns of `selected` are. Flink groups by a column that is selected twice only
/// once.
LogicalPtr distinctRows(const LogicalPtr& selected, const Expressions& values, std::optional<int64_t> ttlMs,
                        Span span) {
  Aggregation rows{.ttlMs = ttlMs};
  Expressions keys;
  ColumnIndexes places;
  for (size_t column = 0; column < values.size(); ++column) {
    const std::optional<size_t> earlier =
        values[column]->isColumn() ? findExpression(keys, *values[column]) : std::nullopt;
    places.push_back(earlier.value_or(keys.size()));
    if (earlier) continue;
    keys.push_back(values[column]);
    rows.keys.push_back(column);
  }
  LogicalPtr grouped = makeAggregate(selected, std::move(rows), span);
  if (keys.size() == values.size()) return grouped;
  return project(grouped, referencesTo(grouped->columns, places), namesOf(selected->columns), span);
}

BoundTable bindFrom(const ast::Select& select, Span span, const QueryContext& context) {
  if (select.from) return bindTable(*select.from, context);
  return {std::make_shared<LogicalValues>(Schema(), std::vector<Expressions>(1), span), {}};
}

}  // namespace

BoundSelect bindSelect(const ast::Select& select, std::span<const ast::SortKey> orderBy, Span span,
                       const QueryContext& surroundings) {
  const std::vector<const ast::Expr*> aggregates =
      findAggregates(clausesAfterGrouping(select, orderBy), surroundings.session());
  const bool isGrouped = !select.groupBy.empty() || select.having || !aggregates.empty();
  checkQueryHints(select, isGrouped || select.distinct, surroundings.statement.warnings);
  QueryContext context = surroundings;
  context.hints = select.hints;
  const BoundTable table = bindFrom(select, span, context);
  checkSharedNames(select, orderBy, table.scope);
  ExpressionBinder from(table.plan, table.scope, context, "WHERE");
  if (select.where) {
    applyCondition(*select.where, from);
    from.plan = withSelfComparisonsDecided(from.plan, *select.where, context);
  }

  std::optional<GroupedBinder> grouped;
  if (isGrouped) grouped.emplace(from, select, aggregates, span);
  ExpressionBinder& binder = grouped ? *grouped : from;
  if (select.having) applyCondition(*select.having, binder);

  bindOverCalls(select, clausesAfterGrouping(select, orderBy), binder);
  const LogicalPtr over = binder.overResults.empty() ? nullptr : binder.plan;
  binder.clause = kSelectListClause;
  SelectList list = bindItems(select, isGrouped, binder);
  const size_t width = list.values.size();
  SortOrder order;
  for (const ast::SortKey& key : orderBy)
    order.push_back(sortColumn(key, bindSortKey(*key.value, width, binder, list)));
  ExpressionPtr qualify = select.qualify ? bindQualify(*select.qualify, over, binder, list) : nullptr;
  if (qualify && grouped) refuseQualifiedGroups(*select.qualify, context.session());
  if (grouped) grouped->requireReachableBounds();
  if (over && binder.plan != over) {
    throwUnsupported(over->span, "OVER beside a subquery in one SELECT list",
                     "move one of the two into a query of its own");
  }

  if (qualify) qualify = asFlinkQualifies(qualify, list.values, *over->as<LogicalOver>(), context.statement);
  const LogicalPtr plan = qualify ? selectWhere(binder.plan, list, qualify, span)
                                  : project(binder.plan, list.values, list.names, span);
  if (select.distinct && list.values.size() > width) {
    throwInvalid(list.values[width]->span, "after SELECT DISTINCT, ORDER BY can use only what is selected");
  }
  if (!select.distinct) return {plan, width, order};
  const std::optional<int64_t> ttlMs =
      select.from && !isGrouped ? hintedTtlMs(*select.from, context) : std::nullopt;
  return {distinctRows(plan, list.values, ttlMs, span), width, order};
}

}  // namespace weir
