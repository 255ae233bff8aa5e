#include "engine/plan/logical/unnest.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/plan/bind/expression.h"
#include "engine/plan/bind/join.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/decorrelate.h"
#include "engine/plan/logical/values.h"

namespace weir {

/// On its own, an UNNEST expands one row that has no columns. joinUnnested puts the left table in its place.
LogicalPtr bindUnnest(const ast::Unnest& unnest, const ast::TableRef& table, const QueryContext& context,
                      const char* clause) {
  if (unnest.collections.size() != 1) {
    throwInvalid(table.span, "UNNEST takes one collection in Flink",
                 "unnest each WITH ORDINALITY, and match the positions in WHERE");
  }
  const LogicalPtr oneRow =
      std::make_shared<LogicalValues>(Schema(), std::vector<Expressions>(1), table.span);
  const Scope noColumns;
  ExpressionBinder binder(oneRow, noColumns, context, clause);
  const ExpressionPtr collection = binder.bindValue(*unnest.collections[0]);
  if (binder.plan != oneRow) throwUnsupported(table.span, "a subquery within UNNEST");
  const TypeKind kind = collection->type.kind;
  if (kind != TypeKind::Array && kind != TypeKind::Multiset && kind != TypeKind::Map) {
    throwInvalid(unnest.collections[0]->span,
                 fmt::format("UNNEST needs an ARRAY, a MAP or a MULTISET, but this is {}",
                             collection->type.toString()),
                 collection->type.isText() ? "to cut text into an array, use SPLIT(text, ',')" : "");
  }
  const LogicalPtr items = std::make_shared<LogicalUnnest>(oneRow,
                                                           Unnesting{.collection = collection,
                                                                     .withOrdinality = unnest.withOrdinality,
                                                                     .occurrence = ++context.budget.unnests},
                                                           table.span);
  // A single column takes the table's alias.
  return table.alias && items->columns.size() == 1
             ? project(items, referencesTo(items->columns), {table.alias->text})
             : items;
}

LogicalPtr joinUnnested(const LogicalPtr& left, const LogicalPtr& right, const Joining& joining, Span span) {
  // A LATERAL query may filter the items and compute from them.
  const size_t width = left->columns.size();
  Expressions values = referencesTo(right->columns);
  Expressions filters = joining.conditions;
  for (ExpressionPtr& condition : filters) condition = seenFromSubquery(condition, width);
  const LogicalNode* node = right.get();
  for (; const auto* calc = node->as<LogicalCalc>(); node = node->input().get()) {
    values = substitute(values, calc->projections);
    filters = substitute(filters, calc->projections);
    filters.insert(filters.end(), calc->conditions.begin(), calc->conditions.end());
  }
  const auto* items = node->as<LogicalUnnest>();
  if (items == nullptr || !items->input()->columns.empty()) return nullptr;

  requireInnerOrLeft(joining.kind, "UNNEST", span);
  if (joining.kind == JoinKind::Left && !std::ranges::all_of(values, &Expression::isColumn)) return nullptr;
  for (ExpressionPtr& condition : filters) {
    if (readsOuter(*condition)) {
      throwInvalid(condition->span, "Flink cannot join an UNNEST on a condition that reads the left table",
                   "join ON TRUE, and move the condition into WHERE");
    }
    condition = seenFromJoin(condition, width);
  }
  const LogicalPtr joined =
      std::make_shared<LogicalUnnest>(left,
                                      Unnesting{.kind = joining.kind,
                                                .collection = seenFromJoin(items->collection, width),
                                                .withOrdinality = items->withOrdinality,
                                                .conditions = filters,
                                                .occurrence = items->occurrence},
                                      span);
  Expressions all = referencesTo(left->columns);
  for (const ExpressionPtr& value : values)
    all.push_back(substitute(seenFromJoin(value, width), referencesTo(joined->columns)));
  return project(joined, std::move(all), namesOf(joinedSchema(joining.kind, left->columns, right->columns)));
}

}  // namespace weir
