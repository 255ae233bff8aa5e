#include "engine/plan/bind/query.h"

#include <fmt/core.h>

#include "engine/plan/logical/calc.h"

namespace weir {
namespace {

// Views that each read the one below twice would otherwise take for ever to write out.
constexpr size_t kMostQueries = 5000;
constexpr size_t kDeepestQuery = 200;

/// `SELECT *`, to order a query that is not itself a SELECT.
BoundSelect orderedAsTable(const ast::Query& query, const QueryContext& context) {
  ast::DerivedTable body{
      .query = std::make_shared<ast::Query>(ast::Query{.body = query.body, .span = query.span})};
  const ast::Select select{
      .items = {{std::make_shared<ast::Expr>(ast::Expr{ast::Star{}, query.span})}},
      .from = std::make_shared<ast::TableRef>(ast::TableRef{.node = std::move(body), .span = query.span})};
  return bindSelect(select, query.orderBy, query.span, context);
}

BoundSelect bindBody(const ast::Query& query, const QueryContext& context, bool outermost) {
  if (const auto* select = std::get_if<ast::Select>(&query.body)) {
    return bindSelect(*select, query.orderBy, query.span, context);
  }
  if (!query.orderBy.empty()) return orderedAsTable(query, context);
  LogicalPtr plan;
  if (const auto* values = std::get_if<ast::Values>(&query.body)) {
    plan = bindValues(*values, query.span, context);
  } else if (const auto* operation = std::get_if<ast::SetOperation>(&query.body)) {
    plan = bindSetOperation(*operation, query.span, context);
  } else {
    plan = bindQuery(*std::get<ast::QueryPtr>(query.body), context, outermost);
  }
  return {plan, plan->columns.size(), {}};
}

}  // namespace

LogicalPtr bindQuery(const ast::Query& query, const QueryContext& context, bool outermost) {
  if (++context.budget.queries > kMostQueries || ++context.budget.depth > kDeepestQuery) {
    throwUnsupported(
        query.span,
        fmt::format("with its views written out, this statement has more than {} queries, or nests "
                    "them more than {} deep",
                    kMostQueries, kDeepestQuery),
        "look for a view that reads itself, or for layers of views that each read the next twice");
  }
  QueryContext inner = context;
  inner.parent = &context;
  for (size_t count = 0; count < query.with.size(); ++count) {
    // Flink checks a WITH table even if nothing reads it. Only those nested in none of their kind are
    // checked here, as the others would be checked once for each use of the table that holds them.
    inner.commonTables = std::span(query.with).first(count);
    if (outermost) bindCommonTable(query.with[count], inner);
  }
  inner.commonTables = query.with;

  auto [plan, width, order] = bindBody(query, inner, outermost);
  if (query.limit || query.offset || (outermost && !order.empty())) {
    const Span span = query.orderBy.empty() ? query.span : query.orderBy[0].value->span;
    plan = std::make_shared<LogicalSort>(plan, order, query.offset.value_or(0), query.limit, span);
  }
  --context.budget.depth;
  return plan->columns.size() == width ? plan : selectColumns(plan, columnRange(0, width));
}

SortColumn sortColumn(const ast::SortKey& key, size_t column) {
  return {column, key.descending, key.nullsFirst.value_or(!key.descending)};
}

}  // namespace weir
