#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/plan/bind/query.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/scan.h"
#include "engine/sql/statement.h"

namespace weir {
namespace {

LogicalPtr renamed(const LogicalPtr& plan, const std::vector<std::string>& names, Span span) {
  if (names.empty()) return plan;
  if (names.size() != plan->columns.size()) {
    throwInvalid(span, fmt::format("this names {} columns, but the table has {}: {}", names.size(),
                                   plan->columns.size(), join(namesOf(plan->columns), ", ")));
  }
  if (uniqueNames(names) != names) throwInvalid(span, "this list of columns has a name twice");
  return project(plan, referencesTo(plan->columns), names);
}

/// Null if no WITH in reach has a table of this name.
LogicalPtr findCommonTable(const std::string& name, const QueryContext& context) {
  for (const QueryContext* level = &context; level != nullptr; level = level->parent) {
    for (size_t i = level->commonTables.size(); i-- > 0;) {
      const ast::CommonTable& table = level->commonTables[i];
      if (table.name.text != name) continue;
      QueryContext declared = *level;
      declared.commonTables = level->commonTables.first(i);
      declared.makesSemiJoins = context.makesSemiJoins;
      return bindCommonTable(table, declared);
    }
  }
  return nullptr;
}

LogicalPtr bindViewQuery(const View& view, const QueryContext& context) {
  const Session names{.catalog = view.catalog, .database = view.database};
  std::vector<const View*>& open = context.budget.openViews;
  if (std::ranges::count(open, &view) > 0) {
    throwInvalid(view.span, fmt::format("view `{}` reads itself", view.name.name),
                 "a temporary view hides a table of the same name, even from its own query");
  }
  open.push_back(&view);
  const LogicalPtr plan = bindQuery(*view.query, {.statement = context.statement,
                                                  .budget = context.budget,
                                                  .names = &names,
                                                  .makesSemiJoins = context.makesSemiJoins});
  open.pop_back();
  return renamed(plan, view.columns, view.span);
}

BoundTable tableNamed(const LogicalPtr& plan, const std::vector<std::string>& name) {
  return {plan, Scope::of(plan->columns, name)};
}

BoundTable bindNamedTable(const ast::NamedTable& table, const QueryContext& context) {
  // bindJoin takes this clause off a join's right table.
  if (table.asOf)
    throwUnsupported(table.asOf->span, "FOR SYSTEM_TIME AS OF anywhere but on the right table of a join");
  if (table.name.parts.size() == 1) {
    const std::string& name = table.name.parts[0].text;
    if (const LogicalPtr plan = findCommonTable(name, context)) return tableNamed(plan, {name});
  }
  const Relation relation = context.statement.catalog.resolve(table.name, *context.names);
  const ObjectName name = std::visit([](const auto& found) { return found->name; }, relation);
  LogicalPtr plan;
  if (const auto* view = std::get_if<ViewPtr>(&relation)) {
    for (const ast::Hint& hint : table.hints) {
      if (hint.name == "OPTIONS")
        throwInvalid(hint.span, "a view has no options", "put the hint on its table");
    }
    plan = bindViewQuery(**view, context);
  } else {
    plan =
        scanTable(withHints(std::get<TablePtr>(relation), table.hints, context.session()), table.name.span());
  }
  return tableNamed(plan, {name.catalog, name.database, name.name});
}

/// Binds each kind of table, before its alias is applied.
struct TableBinder {
  BoundTable operator()(const ast::NamedTable& table) const { return bindNamedTable(table, context); }
  BoundTable operator()(const ast::Join& tables) const { return bindJoin(tables, context); }
  BoundTable operator()(const ast::DerivedTable& table) const {
    return tableNamed(bindQuery(*table.query, context), {});
  }
  BoundTable operator()(const ast::TableFunction& function) const {
    const LogicalPtr own = bindUserTableFunction(function.call, reference, context);
    return tableNamed(own ? own : bindTableFunction(function.call, span, context), {});
  }
  BoundTable operator()(const ast::Unnest& unnest) const {
    return tableNamed(bindUnnest(unnest, reference, context), {});
  }
  BoundTable operator()(const ast::MatchRecognize& match) const {
    return tableNamed(bindMatchRecognize(match, span, context), {});
  }

  const QueryContext& context;
  const ast::TableRef& reference;
  Span span = reference.span;
};

}  // namespace

BoundTable bindTable(const ast::TableRef& table, const QueryContext& context) {
  BoundTable bound = std::visit(TableBinder{context, table}, table.node);
  if (table.alias)
    bound =
        tableNamed(renamed(bound.plan, textsOf(table.columnAliases), table.alias->span), {table.alias->text});
  if (const auto* derived = std::get_if<ast::DerivedTable>(&table.node);
      derived != nullptr && table.columnAliases.empty())
    bound.scope.restoreNames(writtenNames(*derived->query, bound.plan->columns));
  return bound;
}

LogicalPtr bindCommonTable(const ast::CommonTable& table, const QueryContext& declared) {
  const LogicalPtr plan = bindQuery(*table.query, declared);
  if (table.columns.empty() && writtenNames(*table.query, plan->columns) != namesOf(plan->columns)) {
    throwInvalid(table.name.span, fmt::format("`{}` has two columns with the same name", table.name.text),
                 "give one another name with AS");
  }
  return renamed(plan, textsOf(table.columns), table.name.span);
}

TablePtr withHints(const TablePtr& table, const std::vector<ast::Hint>& hints, const Session& session) {
  TablePtr result = table;
  for (const ast::Hint& hint : hints) {
    if (hint.name != "OPTIONS") continue;
    if (session.settings.boolean("table.dynamic-table-options.enabled") == false) {
      throwInvalid(hint.span, "OPTIONS hints are switched off by 'table.dynamic-table-options.enabled'");
    }
    auto hinted = std::make_shared<Table>(*result);
    for (const Option& option : hint.options.all()) hinted->options.set(option);
    result = hinted;
  }
  return result;
}

}  // namespace weir
