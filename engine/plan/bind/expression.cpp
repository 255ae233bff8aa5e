#include "engine/plan/bind/expression.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include "engine/base/text.h"
#include "engine/expr/coercion.h"
#include "engine/expr/missing_item.h"
#include "engine/functions/scalar_function.h"
#include "engine/functions/user_function.h"
#include "engine/plan/bind/grouping.h"
#include "engine/plan/bind/literal.h"
#include "engine/plan/bind/nested_fields.h"
#include "engine/plan/bind/over.h"
#include "engine/plan/bind/window.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

/// `outer` is what `path` names in the query round the binder's.
void requireReachableField(const Expression& outer, std::span<const ast::Identifier> path,
                           const ExpressionBinder& binder) {
  if (!outer.isCallTo("FIELD")) return;
  const std::optional<Scope::Match> column = binder.context.outer->scope.find(path);
  if (binder.clause == "UNNEST" && column && column->partsUsed == 1) {
    throwInvalid(path[0].span,
                 fmt::format("within UNNEST, Flink finds a field of `{}` only after the name of its table",
                             path[0].text),
                 fmt::format("write t.{}.{}, where t is the table or its alias", path[0].text, path[1].text));
  }
  if (isRequiredField(outer)) {
    throwUnsupported(path.back().span, "reading a NOT NULL field of an outer query's ROW that may be NULL",
                     "Flink's planner crashes on this in a subquery; select the field as a column first");
  }
}

ExpressionPtr asCondition(const ExpressionPtr& value, std::string_view clause, Span span) {
  if (value->type.kind == TypeKind::Null) return makeCast(value, DataType::of(TypeKind::Boolean));
  if (value->type.kind != TypeKind::Boolean)
    throwInvalid(span, fmt::format("{} needs a condition, but this is {}", clause, value->type.toString()));
  return value;
}

ExpressionPtr asOuter(const ExpressionPtr& expression) {
  return transform(expression, [](const ExpressionPtr& part) -> ExpressionPtr {
    if (part->kind == Expression::Kind::OuterColumn) {
      throwUnsupported(part->span, "a subquery that reads a column from two levels above it");
    }
    if (!part->isColumn()) return part;
    auto outer = std::make_shared<Expression>(*part);
    outer->kind = Expression::Kind::OuterColumn;
    return outer;
  });
}

ExpressionPtr fieldAlong(ExpressionPtr value, std::span<const ast::Identifier> fields,
                         const Session& session) {
  for (const ast::Identifier& field : fields) {
    std::vector<ast::Identifier> route = routeToField(value->type, field);
    if (route.empty()) route = {field};  // For the error that names it.
    for (const ast::Identifier& step : route) value = fieldOf(value, step, session);
  }
  return value;
}

ExpressionPtr placedAt(const ExpressionPtr& expression, Span span) {
  return expression->isColumn() ? makeColumn(expression->column, expression->type, span) : expression;
}

}  // namespace

ExpressionPtr ExpressionBinder::bind(const ast::Expr& expression) {
  if (ExpressionPtr special = intercept(expression)) return special;
  const Span span = expression.span;
  if (const auto* path = std::get_if<ast::Path>(&expression.node)) {
    // PI needs no brackets, so a column of that name needs back quotes.
    if (span.end - span.begin == 2 && absl::EqualsIgnoreCase(path->parts[0].text, "PI"))
      return makeCall("PI", {}, session(), span);
    if (const ExpressionPtr found = findPath(path->parts)) return placedAt(found, span);
    scope.refuseUnknown(path->parts);
  }
  if (const auto* literal = std::get_if<ast::Literal>(&expression.node))
    return bindLiteral(*literal, span, session());
  if (const auto* call = std::get_if<ast::Call>(&expression.node)) return bindCall(*call, span);
  if (const auto* cast = std::get_if<ast::Cast>(&expression.node)) return bindCast(*cast, span);
  if (const auto* access = std::get_if<ast::FieldAccess>(&expression.node)) {
    return fieldOf(bindValue(*access->row), access->field, session());
  }
  if (const auto* subquery = std::get_if<ast::Subquery>(&expression.node))
    return bindSubquery(*subquery, span, *this);
  if (std::holds_alternative<ast::Star>(expression.node)) {
    throwInvalid(span, "`*` can stand only in the SELECT list or in COUNT(*)");
  }
  throwInvalid(span, "only a table function takes a TABLE or a DESCRIPTOR");
}

ExpressionPtr ExpressionBinder::bindValue(const ast::Expr& expression) {
  ExpressionPtr value = bind(expression);
  if (value->type.kind == TypeKind::Null) {
    throwInvalid(expression.span, "a bare NULL has no type", "give it one, as in CAST(NULL AS STRING)");
  }
  return value;
}

ExpressionPtr ExpressionBinder::bindCondition(const ast::Expr& expression) {
  return asCondition(bind(expression), clause, expression.span);
}

ExpressionPtr ExpressionBinder::findPath(std::span<const ast::Identifier> path) {
  const std::optional<Scope::Match> match = scope.find(path);
  if (!match) {
    if (std::optional<NestedField> nested = findNestedField(scope, path)) {
      ExpressionPtr value = columnOfFrom(nested->column, nested->route.front());
      nested->route.insert(nested->route.end(), path.begin() + static_cast<ptrdiff_t>(nested->partsUsed),
                           path.end());
      return fieldAlong(value, std::span(nested->route).subspan(1), session());
    }
    const ExpressionPtr outer = context.outer == nullptr ? nullptr : context.outer->findPathForSubquery(path);
    if (outer) requireReachableField(*outer, path, *this);
    return outer ? asOuter(outer) : nullptr;
  }
  if (match->partsUsed == 1) requireNoNestedNamesake(scope, match->column, path[0]);
  ExpressionPtr value = fieldAlong(columnOfFrom(match->column, path[match->partsUsed - 1]),
                                   path.subspan(match->partsUsed), session());
  requireUnpaddedRow(*value, *plan);
  return value;
}

ExpressionPtr ExpressionBinder::columnOfFrom(size_t column, const ast::Identifier& name) {
  return makeColumn(column, plan->columns[column].type, name.span);
}

ExpressionPtr ExpressionBinder::bindCast(const ast::Cast& cast, Span span) {
  const ExpressionPtr operand = bind(*cast.operand);
  if (cast.isTry) return makeTryCast(operand, cast.type, span);
  const bool isTime = nominalTimeOf(*operand, plan->columns) != TimeAttribute::None;
  return isTime ? makeExplicitCast(operand, cast.type, span) : makeCast(operand, cast.type, span);
}

void ExpressionBinder::refuseUserFunction(const ast::Call& call, Span span) const {
  if (session().functions.contains(call.name)) return;
  const bool builtIn =
      call.qualifier.empty() && (findScalarFunction(call.name) || findAggregateFunction(call.name));
  if (!builtIn && context.statement.catalog.declaresFunction(call, *context.names)) {
    throwUnsupported(
        span, fmt::format("{} is a user-defined function, and weir runs no Java or Python", call.name),
        "stand in for it under `functions` in a test, or with `--functions FILE`; or add `--engine flink`");
  }
  if (const auto& modules = context.statement.catalog.foreignModules;
      !builtIn && !modules.empty() && !isGroupingFunction(call.name) && !isLegacyWindowFunction(call.name) &&
      !call.over) {
    throwUnsupported(
        span, fmt::format("{} is not one of Flink's own functions, and weir lacks those of module `{}`",
                          call.name, *modules.begin()));
  }
  if (!call.qualifier.empty()) throwInvalid(span, fmt::format("no CREATE FUNCTION declares {}", call.name));
}

ExpressionPtr ExpressionBinder::bindCall(const ast::Call& call, Span span) {
  if (call.over) {
    if (const auto result = overResults.find(&call); result != overResults.end()) return result->second;
    throwInvalid(span, fmt::format("OVER cannot stand in {}", clause),
                 "select it in a subquery and use its name here, or filter on it with QUALIFY");
  }
  refuseUserFunction(call, span);
  requireNoOverFunction(call, span);
  if (findAnyAggregate(call.name, session()) != nullptr || isGroupingFunction(call.name)) {
    throwInvalid(span, fmt::format("the aggregate {} cannot stand in {}", call.name, clause),
                 clause == "WHERE" ? "to filter groups by their aggregates, use HAVING" : "");
  }
  if (isLegacyWindowFunction(call.name)) refuseLegacyWindowCall(call, span);
  if (call.distinct || call.filter || call.ignoreNulls || !call.withinGroup.empty()) {
    throwInvalid(span,
                 fmt::format("{} is not an aggregate, so it takes no DISTINCT, FILTER or NULLS", call.name));
  }
  if (!call.argumentNames.empty()) throwUnsupported(span, fmt::format("named arguments of {}", call.name));
  Expressions arguments;
  for (const ast::ExprPtr& argument : call.arguments) {
    const bool testsTruth = call.name.starts_with("IS ") && call.arguments.size() == 1;
    arguments.push_back(testsTruth ? bindTested(call.name, *argument, *this) : bind(*argument));
  }
  return makeCall(call.name, std::move(arguments), session(), span);
}

AggregateCall ExpressionBinder::bindAggregateCall(const ast::Call& call, Span span, bool mayBeEmpty) {
  if (call.ignoreNulls && !call.over && call.name != "ARRAY_AGG")
    throwInvalid(span, fmt::format("{} takes neither IGNORE NULLS nor RESPECT NULLS", call.name));
  if (!call.withinGroup.empty()) {
    for (const ast::SortKey& key : call.withinGroup) bind(*key.value);
    context.statement.warnings.push_back(
        {fmt::format("Flink ignores the ORDER BY in {}, and so does weir", call.name), span.locate(),
         "the values stay in the order of their arrival; sort an ARRAY_AGG with ARRAY_SORT"});
  }
  AggregateCall bound{.function = findAnyAggregate(call.name, session()),
                      .distinct = call.distinct,
                      .ignoreNulls = call.ignoreNulls.value_or(false),
                      .span = span};
  const auto* star = call.arguments.size() == 1 ? std::get_if<ast::Star>(&call.arguments[0]->node) : nullptr;
  if (star == nullptr || !star->qualifier.empty() || call.name != "COUNT" || call.distinct) {
    if (call.name == "COUNT" && call.arguments.empty())
      throwInvalid(span, "COUNT needs an argument", "write COUNT(*)");
    for (const ast::ExprPtr& argument : call.arguments) bound.arguments.push_back(bind(*argument));
  }
  if (call.filter)
    bound.filter = asCondition(bindTested("IS TRUE", *call.filter, *this), clause, call.filter->span);
  return bindAggregate(std::move(bound), mayBeEmpty || call.filter != nullptr, session());
}

ExpressionPtr fieldOf(const ExpressionPtr& row, const ast::Identifier& field, const Session& session) {
  if (row->type.kind != TypeKind::Row && row->type.kind != TypeKind::Structured) {
    throwInvalid(
        field.span, fmt::format("{} has no field `{}`", row->type.toString(), field.text),
        row->type.kind == TypeKind::Map ? fmt::format("a map's entry is written ['{}']", field.text) : "");
  }
  std::vector<std::string> names;
  for (const Field& candidate : row->type.fields()) {
    if (candidate.name == field.text) {
      const Value position = Value::integer(static_cast<int64_t>(names.size()));
      return makeCall("FIELD", {row, makeLiteral(position, DataType::of(TypeKind::Int))}, session,
                      row->span.through(field.span));
    }
    names.push_back(candidate.name);
  }
  throwInvalid(field.span, fmt::format("there is no field `{}` in {}", field.text, row->type.toString()),
               didYouMean(field.text, names));
}

std::vector<const ast::Expr*> childrenOf(const ast::Expr& expression) {
  std::vector<const ast::Expr*> children;
  if (const auto* call = std::get_if<ast::Call>(&expression.node)) {
    for (const ast::ExprPtr& argument : call->arguments) children.push_back(argument.get());
    children.push_back(call->filter.get());
    if (call->over) {
      for (const ast::ExprPtr& key : call->over->partitionBy) children.push_back(key.get());
      for (const ast::SortKey& key : call->over->orderBy) children.push_back(key.value.get());
    }
  } else if (const auto* cast = std::get_if<ast::Cast>(&expression.node)) {
    children.push_back(cast->operand.get());
  } else if (const auto* access = std::get_if<ast::FieldAccess>(&expression.node)) {
    children.push_back(access->row.get());
  } else if (const auto* subquery = std::get_if<ast::Subquery>(&expression.node)) {
    children.push_back(subquery->operand.get());
  }
  std::erase(children, nullptr);
  return children;
}

}  // namespace weir
