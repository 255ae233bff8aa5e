#include "engine/plan/logical/match_recognize.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/plan/bind/match_expression.h"
#include "engine/plan/bind/match_pattern.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

size_t matchColumn(const ast::Expr& expression, const BoundTable& input, std::string_view clause) {
  const auto* path = std::get_if<ast::Path>(&expression.node);
  const std::optional<Scope::Match> found = path == nullptr ? std::nullopt : input.scope.find(path->parts);
  if (path != nullptr && !found) input.scope.refuseUnknown(path->parts);
  if (!found || found->partsUsed < path->parts.size()) {
    throwInvalid(expression.span, fmt::format("the {} of MATCH_RECOGNIZE takes only columns", clause),
                 "compute the value in a subquery");
  }
  return found->column;
}

SortOrder bindMatchOrder(const ast::MatchRecognize& match, const BoundTable& input, Span span) {
  if (match.orderBy.empty())
    throwInvalid(span, "MATCH_RECOGNIZE needs an ORDER BY that starts with a time attribute");
  SortOrder order;
  for (const ast::SortKey& key : match.orderBy) {
    if (key.nullsFirst) throwInvalid(key.value->span, "MATCH_RECOGNIZE takes no NULLS FIRST or NULLS LAST");
    order.push_back(sortColumn(key, matchColumn(*key.value, input, "ORDER BY")));
  }
  if (order[0].descending)
    throwInvalid(match.orderBy[0].value->span, "MATCH_RECOGNIZE needs time in ascending order");
  return order;
}

std::set<std::string> declaredVariables(const ast::MatchRecognize& match, const RowPattern& pattern,
                                        const QueryContext& context) {
  std::set<std::string> variables;
  for (const ast::NamedExpr& definition : match.definitions) {
    if (!variables.insert(definition.name->text).second) {
      throwInvalid(definition.name->span, fmt::format("`{}` is defined twice", definition.name->text));
    }
  }
  for (const PatternStep& step : pattern.steps) variables.insert(step.variable);
  for (const auto& [name, members] : match.subsets) {
    if (!variables.insert(name.text).second)
      throwInvalid(name.span, fmt::format("`{}` is already a variable", name.text));
    for (const ast::Identifier& member : members) {
      if (!variables.contains(member.text))
        throwInvalid(member.span, fmt::format("there is no variable `{}`", member.text));
    }
    context.statement.warnings.push_back(
        {fmt::format("Flink maps no rows to the SUBSET `{}`, and so neither does weir", name.text),
         name.span.locate(), "read the variables one by one"});
  }
  return variables;
}

std::vector<MatchExpressions> bindDefinitions(const ast::MatchRecognize& match, const MatchScope& scope,
                                              const QueryContext& context) {
  std::vector<MatchExpressions> conditions(scope.pattern.steps.size());
  for (const ast::NamedExpr& definition : match.definitions) {
    MatchBinder binder(scope, context, definition.name->text);
    const ExpressionPtr condition = binder.bindCondition(*definition.value);
    if (const auto* literal = std::get_if<ast::Literal>(&definition.value->node);
        literal != nullptr && literal->kind == ast::Literal::Kind::Null) {
      throwInvalid(definition.value->span, "a bare NULL is no condition");
    }
    const MatchedRows rows = scope.rowsOf(definition.name->text);
    if (rows.kind == MatchedRows::Kind::OfStep) conditions[rows.step] = std::move(binder).finish({condition});
  }
  return conditions;
}

bool hasQualifiedName(const ast::Expr& expression) {
  const auto* path = std::get_if<ast::Path>(&expression.node);
  return (path != nullptr && path->parts.size() > 1) ||
         std::ranges::any_of(childrenOf(expression),
                             [](const ast::Expr* child) { return hasQualifiedName(*child); });
}

/// Flink names the keys in the order of PARTITION BY, but fills them in the order of the input's columns.
ColumnIndexes keysAsFilled(const ColumnIndexes& written, const Schema& input, Span span,
                           const QueryContext& context) {
  ColumnIndexes filled = written;
  std::ranges::sort(filled);
  if (std::ranges::adjacent_find(filled) != filled.end())
    throwInvalid(span, "PARTITION BY names a column twice");
  if (filled == written) return filled;
  const std::string fix = "write PARTITION BY " + join(namesOf(input, filled), ", ");
  for (size_t i = 0; i < filled.size(); ++i) {
    const DataType& named = input[written[i]].type;
    const DataType& given = input[filled[i]].type;
    if (named.notNull() != given.notNull() && !(named.isText() && given.isText())) {
      throwInvalid(span, "Flink fails on partition keys of different types that are not in the table's order",
                   fix);
    }
  }
  context.statement.warnings.push_back(
      {"Flink swaps the values of partition keys that are not in the table's order, and so does weir",
       span.locate(), fix});
  return filled;
}

void bindMeasures(const ast::MatchRecognize& match, const MatchScope& scope, const QueryContext& context,
                  MatchClauses& clauses) {
  MatchBinder binder(scope, context, std::nullopt);
  Expressions values;
  for (const size_t key : clauses.partitionKeys) values.push_back(binder.partitionKey(key));
  for (const auto& [expression, name] : match.measures) {
    if (std::ranges::count(clauses.output, name->text, &Column::name) > 0) {
      throwInvalid(name->span,
                   fmt::format("a partition key or another measure is already named `{}`", name->text));
    }
    const ExpressionPtr value = binder.bindMeasure(*expression);
    const auto* call = std::get_if<ast::Call>(&expression->node);
    const bool isMatchTime = call != nullptr && call->name.starts_with("MATCH_");
    clauses.output.push_back(
        {name->text, value->type,
         isMatchTime ? timeAttributeOf(*value, binder.plan->columns) : TimeAttribute::None});
    values.push_back(value);
  }
  clauses.measures = std::move(binder).finish(std::move(values));
}

}  // namespace

LogicalPtr bindMatchRecognize(const ast::MatchRecognize& match, Span span, const QueryContext& context) {
  const BoundTable input = bindTable(*match.input, context);
  const Schema& columns = input.plan->columns;
  if (match.allRowsPerMatch) throwInvalid(span, "Flink has no ALL ROWS PER MATCH", "write ONE ROW PER MATCH");
  if (match.measures.empty()) throwInvalid(span, "Flink needs MEASURES in MATCH_RECOGNIZE");

  MatchClauses clauses{.order = bindMatchOrder(match, input, span),
                       .pattern = bindRowPattern(match, context)};
  ColumnIndexes keys;
  for (const ast::ExprPtr& key : match.partitionBy) {
    const Column& column = columns[keys.emplace_back(matchColumn(*key, input, "PARTITION BY"))];
    if (column.time != TimeAttribute::None)
      throwUnsupported(key->span, "a time attribute as a pattern's partition key");
    clauses.output.push_back(column);
  }
  if (!keys.empty()) {
    clauses.partitionKeys = keysAsFilled(
        keys, columns, match.partitionBy.front()->span.through(match.partitionBy.back()->span), context);
  }
  const MatchScope scope{input, clauses.pattern, declaredVariables(match, clauses.pattern, context)};
  clauses.conditions = bindDefinitions(match, scope, context);
  clauses.definesByVariable = std::ranges::any_of(match.definitions, [](const ast::NamedExpr& definition) {
    return hasQualifiedName(*definition.value);
  });
  bindMeasures(match, scope, context, clauses);
  return std::make_shared<LogicalMatch>(input.plan, std::move(clauses), span);
}

}  // namespace weir
