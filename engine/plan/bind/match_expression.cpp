#include "engine/plan/bind/match_expression.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/expr/coercion.h"
#include "engine/expr/missing_item.h"
#include "engine/functions/operators/quirk_marker.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/values.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

bool isPlainName(const ast::Expr* expression) { return std::holds_alternative<ast::Path>(expression->node); }

size_t navigationOffset(const ast::Call& call, Span span, ExpressionBinder& binder) {
  if (call.arguments.empty() || call.arguments.size() > 2) {
    throwInvalid(span, fmt::format("{} takes a value, and perhaps an offset", call.name));
  }
  if (call.arguments.size() == 1) return call.name == "PREV" || call.name == "NEXT" ? 1 : 0;
  const ExpressionPtr offset = binder.bind(*call.arguments[1]);
  if (!std::holds_alternative<ast::Literal>(call.arguments[1]->node) || offset->type.kind != TypeKind::Int ||
      offset->literal.asInteger() < 0) {
    throwInvalid(offset->span,
                 fmt::format("the offset of {} must be a whole number, written out", call.name));
  }
  return static_cast<size_t>(offset->literal.asInteger());
}

[[noreturn]] void refusePhysicalOffset(const ast::Call& call, Span span) {
  throwInvalid(
      span, fmt::format("Flink cannot use {} to step through the rows of a partition", call.name),
      "LAST(A.price, 1) is the row of A before its last, and LAST(price, 1) the match's row before this one");
}

/// Flink wraps each operand of the value in FIRST or LAST, even a type, a unit or the branches of a CASE.
bool hasOnlyValuesAsOperands(const ast::Expr& expression) {
  if (std::holds_alternative<ast::Cast>(expression.node)) return false;
  const auto* call = std::get_if<ast::Call>(&expression.node);
  if (call == nullptr) return true;
  const std::string& name = call->name;
  const bool roundsToUnit = (name == "FLOOR" || name.starts_with("CEIL")) && call->arguments.size() == 2;
  return !roundsToUnit && name != "CASE" && name != "EXTRACT" && name != "IN";
}

bool hidesMissingRow(const Expression& value) {
  return !value.type.nullable && !value.isLiteral() && !fillerOf(value.type).isNull();
}

std::string qualifiedName(const std::string& variable, const std::string& name) {
  return variable.empty() ? name : variable + "." + name;
}

}  // namespace

MatchedRows MatchScope::rowsOf(const std::string& variable) const {
  if (variable.empty()) return {};
  const auto step = std::ranges::find(pattern.steps, variable, &PatternStep::variable);
  if (step == pattern.steps.end()) return {MatchedRows::Kind::None};
  return {MatchedRows::Kind::OfStep, static_cast<size_t>(step - pattern.steps.begin())};
}

MatchBinder::MatchBinder(const MatchScope& match, const QueryContext& context,
                         std::optional<std::string> defined)
    : ExpressionBinder(emptyRelation({}, {}), match.input.scope, context, defined ? "DEFINE" : "MEASURES"),
      match_(match),
      defined_(std::move(defined)) {}

ExpressionPtr MatchBinder::partitionKey(size_t column) {
  const Column& key = match_.input.plan->columns[column];
  return refer({.position = {.fromFirst = true}, .column = column}, {"FIRST(" + key.name + ", 0)", key.type},
               {});
}

ExpressionPtr MatchBinder::bindMeasure(const ast::Expr& expression) {
  const ExpressionPtr value = bindValue(expression);
  return hidesMissingRow(*value) ? fillerIfNull(value, BoundQuirk::UnmatchedIsNotNull, session()) : value;
}

ExpressionPtr MatchBinder::bindNullTest(const ast::Call& call, Span span) {
  const ExpressionPtr value = bind(*call.arguments[0]);
  ExpressionPtr test = makeCall(call.name, {value}, session(), span);
  if (!hidesMissingRow(*value)) return test;
  return markQuirk(makeLiteral(Value::boolean(call.name == "IS NOT NULL"), test->type, span),
                   makeCall("IS NULL", {value}, session(), span), BoundQuirk::UnmatchedIsNotNull, session());
}

MatchExpressions MatchBinder::finish(Expressions values) && {
  bound_.values = std::move(values);
  return std::move(bound_);
}

ExpressionPtr MatchBinder::intercept(const ast::Expr& expression) {
  const Span span = expression.span;
  if (const auto* path = std::get_if<ast::Path>(&expression.node)) return bindColumn(*path);
  if (std::holds_alternative<ast::Subquery>(expression.node)) {
    throwInvalid(span, fmt::format("a subquery cannot stand in {}", clause));
  }
  const auto* call = std::get_if<ast::Call>(&expression.node);
  if (call == nullptr || call->over || !call->qualifier.empty()) return nullptr;
  const std::string& name = call->name;
  if (name == "FIRST" || name == "LAST" || name == "PREV" || name == "NEXT")
    return bindNavigation(*call, span);
  if (name == "MATCH_ROWTIME" || name == "MATCH_PROCTIME") return bindMatchTime(*call, span);
  if (name == "IS NULL" || name == "IS NOT NULL") return bindNullTest(*call, span);
  if (name == "CURRENT_WATERMARK")
    throwUnsupported(span, fmt::format("{} in {}, on which Flink crashes", name, clause));
  if (name == "CLASSIFIER" || name == "MATCH_NUMBER")
    throwInvalid(span, fmt::format("Flink has no {}()", name));
  if (name == "FINAL" && !defined_) return bind(*call->arguments[0]);
  if (name == "FINAL" || name == "RUNNING") {
    throwInvalid(span, fmt::format("Flink does not allow {} in {}", name, clause), "leave it out");
  }
  return findAggregateFunction(name) == nullptr ? nullptr : bindMatchAggregate(*call, span);
}

ExpressionPtr MatchBinder::bindColumn(const ast::Path& path) {
  std::span<const ast::Identifier> parts = path.parts;
  std::string variable;
  if (parts.size() > 1 && match_.variables.contains(parts[0].text)) {
    variable = parts[0].text;
    parts = parts.subspan(1);
  }
  const std::optional<Scope::Match> found = scope.find(parts);
  if (!found && parts.size() > 1) {
    throwInvalid(parts[0].span, fmt::format("`{}` is neither a pattern variable nor a column", parts[0].text),
                 didYouMean(parts[0].text, std::vector(match_.variables.begin(), match_.variables.end())));
  }
  if (!found) scope.refuseUnknown(parts);
  if (found->partsUsed < parts.size()) {
    throwInvalid(path.span(), fmt::format("Flink cannot follow a path into a ROW in {}", clause),
                 "put the column in brackets, as in (A.address).city");
  }
  if (parts.size() > 1) {
    variable = parts[0].text;
    context.statement.warnings.push_back(
        {fmt::format("Flink takes `{}` for a pattern variable that has no rows, and so does weir", variable),
         path.span().locate(), "leave out the table's name"});
  }

  if (enclosure_) {
    if (enclosure_->variable.value_or(variable) != variable) {
      throwInvalid(path.span(), fmt::format("the columns within one {} must all be of one pattern variable",
                                            enclosure_->call.name));
    }
    enclosure_->variable = variable;
  }
  Column column = match_.input.plan->columns[found->column];
  if (enclosure_ && !enclosure_->position) return makeColumn(found->column, column.type, path.span());

  const RowPosition position = enclosure_ ? *enclosure_->position : RowPosition{};
  column.name = qualifiedName(variable, column.name);
  if (position != RowPosition{}) {
    column.name =
        fmt::format("{}({}, {})", position.fromFirst ? "FIRST" : "LAST", column.name, position.offset);
  }
  if (column.time == TimeAttribute::EventTime) column.time = TimeAttribute::None;
  return refer({match_.rowsOf(variable), position, found->column}, std::move(column), path.span());
}

ExpressionPtr MatchBinder::bindNavigation(const ast::Call& call, Span span) {
  const bool isPhysical = call.name == "PREV" || call.name == "NEXT";
  if (isPhysical && !defined_)
    throwInvalid(span, fmt::format("{} cannot stand in MEASURES", call.name), "use LAST");
  const size_t offset = navigationOffset(call, span, *this);
  const ast::Expr& operand = *call.arguments[0];
  if (enclosure_) {
    const std::string& outer = enclosure_->call.name;
    if (outer == "FIRST" || outer == "LAST")
      throwInvalid(span, fmt::format("{} cannot stand within {}", call.name, outer));
    if (isPhysical || enclosure_->position)
      throwUnsupported(span, fmt::format("{} within {}", call.name, outer));
    context.statement.warnings.push_back(
        {fmt::format("Flink ignores {} within {}, and so does weir", call.name, outer), span.locate()});
    return bindValue(operand);
  }
  if (!hasOnlyValuesAsOperands(operand)) {
    throwInvalid(
        operand.span, fmt::format("Flink cannot apply {} to this kind of expression", call.name),
        fmt::format("apply it to each column instead, as in CAST({}(A.price) AS DOUBLE)", call.name));
  }
  // Flink reads PREV as LAST, but only where it applies directly to the columns of another variable.
  const bool stepsAway = isPhysical && offset > 0;
  const auto* inner = std::get_if<ast::Call>(&operand.node);
  const bool isNested = inner != nullptr && (inner->name == "FIRST" || inner->name == "LAST");
  if (stepsAway &&
      (call.name == "NEXT" || isNested || !std::ranges::all_of(childrenOf(operand), isPlainName))) {
    refusePhysicalOffset(call, span);
  }
  enclosure_.emplace(Enclosure{call, RowPosition{call.name == "FIRST", offset}});
  ExpressionPtr value = bindValue(operand);
  if (!enclosure_->variable) throwInvalid(span, fmt::format("{} needs a column", call.name));
  if (stepsAway && enclosure_->variable == defined_) refusePhysicalOffset(call, span);
  enclosure_.reset();
  return value;
}

ExpressionPtr MatchBinder::bindMatchAggregate(const ast::Call& call, Span span) {
  if (enclosure_) {
    throwInvalid(span,
                 fmt::format("the aggregate {} cannot stand within {}", call.name, enclosure_->call.name));
  }
  if (call.distinct || call.filter)
    throwInvalid(span, fmt::format("an aggregate in {} takes no DISTINCT or FILTER", clause));

  if (call.name == "COUNT" && call.arguments.size() > 1) {
    throwInvalid(span, fmt::format("COUNT takes one argument in {}", clause));
  }
  enclosure_.emplace(Enclosure{call});
  const LogicalPtr references = std::exchange(plan, match_.input.plan);
  const AggregateCall whole = bindAggregateCall(call, span, true);
  plan = references;
  if (!enclosure_->variable && !std::holds_alternative<ast::Star>(call.arguments[0]->node)) {
    throwInvalid(span, fmt::format("{} needs a column, to tell which rows it is over", call.name));
  }
  const std::string variable = enclosure_->variable.value_or("");
  enclosure_.reset();

  Schema named = match_.input.plan->columns;
  for (Column& column : named) column.name = qualifiedName(variable, column.name);
  const auto add = [&](const AggregateCall& part) {
    std::vector<std::string> arguments;
    for (const ExpressionPtr& argument : part.arguments) arguments.push_back(toSql(*argument, named));
    const std::string text =
        fmt::format("{}({})", part.name(), arguments.empty() ? "*" : join(arguments, ", "));
    return refer({.rows = match_.rowsOf(variable), .aggregate = part}, {text, part.type}, span);
  };
  if (whole.name() != "AVG" && !mustBeExpanded(whole)) return add(whole);
  const ExpressionPtr value = expandAggregate(whole, add, session());
  const bool isCastToNotNull = !whole.arguments[0]->type.nullable && !fillerOf(value->type).isNull();
  return isCastToNotNull ? fillerIfNull(value, BoundQuirk::UnmatchedIsNotNull, session()) : value;
}

ExpressionPtr MatchBinder::bindMatchTime(const ast::Call& call, Span span) {
  if (call.arguments.size() > (call.name == "MATCH_ROWTIME" ? 1 : 0)) {
    throwInvalid(span, fmt::format("{} has too many arguments", call.name));
  }
  if (call.name == "MATCH_PROCTIME") return makeCall("PROCTIME", {}, session(), span);
  if (enclosure_) throwUnsupported(span, fmt::format("MATCH_ROWTIME within {}", enclosure_->call.name));
  DataType type = DataType::timestamp(3).notNull();
  if (!call.arguments.empty()) {
    const ast::Expr& argument = *call.arguments[0];
    const ExpressionPtr time = isPlainName(&argument) ? bind(argument) : nullptr;
    const Schema& input = match_.input.plan->columns;
    if (!time || input[*bound_.references[time->column].column].time != TimeAttribute::EventTime) {
      throwInvalid(argument.span, "the argument of MATCH_ROWTIME must be an event-time attribute");
    }
    type = time->type;
  }
  const std::string name = call.arguments.empty() ? "MATCH_ROWTIME()" : "MATCH_ROWTIME(rowtime)";
  return refer({}, {name, type, TimeAttribute::EventTime}, span);
}

ExpressionPtr MatchBinder::refer(MatchReference reference, Column column, Span span) {
  bound_.references.push_back(std::move(reference));
  bound_.referenceColumns.push_back(std::move(column));
  plan = emptyRelation(bound_.referenceColumns, span);
  return makeColumn(bound_.references.size() - 1, bound_.referenceColumns.back().type, span);
}

}  // namespace weir
