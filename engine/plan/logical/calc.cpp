#include "engine/plan/logical/calc.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/expr/coercion.h"
#include "engine/expr/connectives.h"
#include "engine/expr/simplify.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/values.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

bool sameExpressions(const Expressions& left, const Expressions& right) {
  return std::ranges::equal(left, right, [](const ExpressionPtr& one, const ExpressionPtr& other) {
    return one == other || sameExpression(*one, *other);
  });
}

size_t partCount(const Expression& expression) {
  size_t count = 1;
  for (const ExpressionPtr& argument : expression.arguments) count += partCount(*argument);
  return count;
}

void countReads(const Expressions& expressions, std::vector<size_t>& reads) {
  for (const ExpressionPtr& expression : expressions) {
    if (expression->isColumn()) ++reads[expression->column];
    countReads(expression->arguments, reads);
  }
}

/// Whether `tested` is a whole number that is cast to a wider type, and that could equal the literal.
bool widensOnly(const Expression& tested, const Expression& literal) {
  if (!isLosslessCast(tested) || !tested.type.isInteger() || !literal.isLiteral() ||
      !literal.type.isInteger())
    return false;
  const ExpressionPtr narrowed =
      makeCast(makeLiteral(literal.literal, literal.type), tested.arguments[0]->type);
  return narrowed->literal == literal.literal;
}

/// For `column = literal` or `column IS NULL`, notes the literal as that column's value.
void noteEquality(const Expression& condition, const Schema& input, Expressions& known) {
  if (condition.isCallTo("IS NULL") && condition.arguments[0]->isColumn()) {
    const Expression& column = *condition.arguments[0];
    if (input[column.column].time == TimeAttribute::None) known[column.column] = makeLiteral({}, column.type);
  }
  if (!condition.isCallTo("=")) return;
  const bool literalFirst = condition.arguments[0]->isLiteral();
  const Expression& tested = *condition.arguments[literalFirst ? 1 : 0];
  const Expression& literal = *condition.arguments[literalFirst ? 0 : 1];
  const Expression& column = widensOnly(tested, literal) ? *tested.arguments[0] : tested;
  if (!column.isColumn() || !literal.isLiteral() || input[column.column].time != TimeAttribute::None) return;
  const bool sameRepresentation =
      (column.type.isInteger() && literal.type.isInteger()) ||
      (column.type.isText() && literal.type.isText()) ||
      (column.type.kind == literal.type.kind && column.type.scale == literal.type.scale);
  if (sameRepresentation) known[column.column] = makeLiteral(literal.literal, column.type, literal.span);
}

/// A projection keeps the type of what it was simplified from. Where only that may be NULL, Flink writes a
/// CAST, and its rules do not know such a value for a constant or a column.
ExpressionPtr typedLike(const ExpressionPtr& value, const Expression& original) {
  if (value->type.nullable || !original.type.nullable) return value;
  auto cast = std::make_shared<Expression>(*value);
  cast->type.nullable = true;
  return cast;
}

/// Whether the projections give just the columns that Flink's aggregate over grouping sets has: the keys,
/// then the calls, among which is GROUPING.
bool namesGroupingSets(const Expressions& projections, const LogicalNode& input) {
  const auto* tested = input.as<LogicalCalc>();
  const auto* aggregate =
      (tested != nullptr && tested->isBareFilter ? *input.input() : input).as<LogicalAggregate>();
  if (aggregate == nullptr || aggregate->sets.empty()) return false;
  const size_t setNumber = aggregate->keys.size();
  size_t next = 0;
  for (const ExpressionPtr& value : projections) {
    if (next == setNumber) ++next;
    if (next > setNumber && readsOnly(*value, {setNumber})) continue;
    if (!value->isColumn() || value->column != next++) return false;
  }
  return std::max(next, setNumber + 1) == aggregate->columns.size() && next >= setNumber;
}

/// Flink has no projection where a SELECT only names an aggregate's columns.
bool onlyNamesAggregate(const LogicalCalc& calc) {
  return calc.input()->as<LogicalAggregate>() != nullptr && calc.onlyRenames();
}

}  // namespace

LogicalCalc::LogicalCalc(LogicalPtr source, Expressions conditions, Expressions projections,
                         const std::vector<std::string>& names, Span span, bool isBareFilter)
    : LogicalNode({std::move(source)}, span),
      conditions(std::move(conditions)),
      projections(std::move(projections)),
      isBareFilter(isBareFilter) {
  columns = projectedSchema(this->projections, names, input()->columns);
  for (size_t i = 0; i < columns.size(); ++i) {
    const ExpressionPtr& value = this->projections[i];
    columns[i].time = nominalTimeOf(*value, input()->columns);
    constants.push_back(isPlainConstant(*value) ? value : nullptr);
  }
  if (isBareFilter) constants = constantsWhere(this->conditions, input()->eachConstant(), input()->columns);
  if (onlyNamesAggregate(*this)) constants = input()->eachConstant();
}

LogicalPtr LogicalCalc::with(LogicalPtr source, Expressions newConditions, Expressions newProjections) const {
  const bool staysBare = isBareFilter && source->columns.size() == newProjections.size();
  return std::make_shared<LogicalCalc>(std::move(source), std::move(newConditions), std::move(newProjections),
                                       namesOf(columns), span, staysBare);
}

LogicalPtr LogicalCalc::over(const Pruned& source) const {
  return with(source.node, source.kept.narrow(conditions), source.kept.narrow(projections));
}

LogicalPtr LogicalCalc::withInputs(LogicalNodes newInputs) const {
  return with(newInputs[0], conditions, projections);
}

LogicalPtr LogicalCalc::mergedWithInput() const {
  if (input()->as<LogicalCalc>() == nullptr) return nullptr;
  const LogicalCalc& lower = *input()->as<LogicalCalc>();
  // Inlining can double an expression at each of a stack of views.
  constexpr size_t kMostInlinedParts = 1000;
  std::vector<size_t> reads(lower.projections.size());
  countReads(conditions, reads);
  countReads(projections, reads);
  for (size_t column = 0; column < reads.size(); ++column) {
    const Expression& value = *lower.projections[column];
    if (!value.arguments.empty() && reads[column] * partCount(value) > kMostInlinedParts) return nullptr;
    if (reads[column] > 1 && !value.isCallTo("PROCTIME") && !isDeterministic(value)) return nullptr;
  }
  Expressions both = lower.conditions;
  for (const ExpressionPtr& condition : conditions) both.push_back(substitute(condition, lower.projections));
  Expressions values = substitute(projections, lower.projections);
  for (size_t i = 0; i < values.size(); ++i) values[i] = typedLike(values[i], *projections[i]);
  return std::make_shared<LogicalCalc>(lower.input(), std::move(both), std::move(values), namesOf(columns),
                                       span.file != nullptr ? span : lower.span,
                                       isBareFilter && lower.isBareFilter);
}

LogicalPtr LogicalCalc::simplified(const Expressions& constantsBelow, const Session& session) const {
  Expressions newConditions;
  if (!conditions.empty()) {
    const ExpressionPtr all =
        conditions.size() == 1 ? conditions[0] : makeCall("AND", conditions, session, span);
    newConditions = conjunctsOf(simplifyCondition(substitute(all, constantsBelow), session));
  }
  const bool isAbsent = isBareFilter || onlyNamesAggregate(*this) || namesGroupingSets(projections, *input());
  Expressions newProjections =
      isAbsent ? projections
               : substitute(projections, constantsWhere(conditions, constantsBelow, input()->columns));
  for (size_t i = 0; i < projections.size(); ++i)
    newProjections[i] = typedLike(simplify(newProjections[i], session), *projections[i]);
  if (sameExpressions(newConditions, conditions) && sameExpressions(newProjections, projections))
    return nullptr;
  return with(input(), std::move(newConditions), std::move(newProjections));
}

bool LogicalCalc::passesNothing() const {
  return std::ranges::any_of(
      conditions, [](const ExpressionPtr& test) { return test->isLiteral() && !test->literal.isTrue(); });
}

bool LogicalCalc::onlyRenames() const { return conditions.empty() && keepsEachColumn(); }

bool LogicalCalc::keepsEachColumn() const {
  if (projections.size() != input()->columns.size()) return false;
  for (size_t column = 0; column < projections.size(); ++column) {
    if (!isPlainCopy(*projections[column], input()->columns) || projections[column]->column != column)
      return false;
  }
  return true;
}

bool LogicalCalc::changesNothing() const {
  return onlyRenames() && std::ranges::equal(columns, input()->columns, {}, &Column::name, &Column::name);
}

LogicalPtr LogicalCalc::rewritten(const Session& session) const {
  // Flink's filter stays above a SELECT with OVER, so what it fixes is no constant in that SELECT.
  const bool filtersOver = isBareFilter && underProjections(input()).source->as<LogicalOver>() != nullptr;
  if (LogicalPtr merged = filtersOver || testsVaryingProjection() ? nullptr : mergedWithInput())
    return merged;
  LogicalPtr simpler = simplified(input()->eachConstant(), session);
  if (simpler && !sameExpressions(simpler->as<LogicalCalc>()->conditions, conditions))
    return with(input(), simpler->as<LogicalCalc>()->conditions, projections);
  if (isEmptyRelation(*input()) || passesNothing()) {
    return emptyRelation(columns, span);
  }
  // A filter moves down first. What it fixes is a constant here only if that shows from where it comes to
  // rest.
  if (LogicalPtr pushed = withConditionsPushed(session)) return pushed;
  if (simpler) return simpler;
  return isBareFilter && changesNothing() ? input() : nullptr;
}

LogicalPtr LogicalCalc::withConditionsPushed(const Session& session) const {
  Expressions staying = conditions;
  LogicalPtr filtered = conditions.empty() ? nullptr : input()->absorbing(staying, session);
  return filtered ? with(std::move(filtered), std::move(staying), projections) : nullptr;
}

bool LogicalCalc::testsVaryingProjection() const {
  const auto* lower = input()->as<LogicalCalc>();
  if (lower == nullptr) return false;
  ColumnSet tested = ColumnSet::none(lower->columns.size());
  tested.add(conditions);
  return std::ranges::any_of(tested.list(),
                             [&](size_t column) { return !isDeterministic(*lower->projections[column]); });
}

LogicalPtr LogicalCalc::withProjectionsPushed() const {
  if (onlyRenames()) return nullptr;
  if (LogicalPtr distributed = conditions.empty() ? input()->projectingEachInput(*this) : nullptr)
    return distributed;
  const std::optional<Pruned> source = input()->narrowed(columnsRead());
  return source ? over(*source) : nullptr;
}

std::optional<Pruned> LogicalCalc::narrowed(const ColumnSet& needed) const {
  if (needed.isAll()) return std::nullopt;
  Expressions kept;
  for (const size_t column : needed.list()) kept.push_back(projections[column]);
  return Pruned{std::make_shared<LogicalCalc>(input(), conditions, std::move(kept),
                                              namesOf(columns, needed.list()), span),
                needed};
}

ColumnSet LogicalCalc::columnsRead() const {
  ColumnSet read = ColumnSet::none(input()->columns.size());
  read.add(conditions);
  read.add(projections);
  return read;
}

size_t LogicalCalc::computedColumns() const {
  return static_cast<size_t>(std::ranges::count_if(projections, [](const ExpressionPtr& value) {
    return value->kind == Expression::Kind::Call && !value->isCallTo("CAST");
  }));
}

bool isPlainConstant(const Expression& value) {
  return value.isLiteral() && (!value.type.nullable || value.literal.isNull());
}

bool isPlainCopy(const Expression& value, const Schema& input) {
  return value.isColumn() && (!value.type.nullable || input[value.column].type.nullable);
}

Expressions constantsWhere(const Expressions& conditions, Expressions known, const Schema& input) {
  ColumnSet disputed = ColumnSet::none(known.size());
  for (const ExpressionPtr& condition : conditions) {
    noteEquality(*condition, input, known);
    if (!condition->isCallTo("=") && !condition->isCallTo("IS NULL")) disputed.add(*condition);
  }
  for (const size_t column : disputed.list()) known[column] = nullptr;
  return known;
}

Projected underProjections(LogicalPtr plan) {
  Expressions values = referencesTo(plan->columns);
  for (; const auto* calc = plan->as<LogicalCalc>(); plan = plan->input()) {
    if (!calc->conditions.empty()) break;
    values = substitute(values, calc->projections);
  }
  return {plan, std::move(values)};
}

LogicalPtr underRenames(LogicalPtr plan) {
  while (plan->as<LogicalCalc>() != nullptr && plan->as<LogicalCalc>()->onlyRenames()) plan = plan->input();
  return plan;
}

LogicalPtr project(LogicalPtr input, Expressions projections, const std::vector<std::string>& names,
                   Span span) {
  return std::make_shared<LogicalCalc>(std::move(input), Expressions(), std::move(projections), names, span);
}

LogicalPtr selectColumns(const LogicalPtr& input, const ColumnIndexes& columns) {
  return project(input, referencesTo(input->columns, columns), namesOf(input->columns, columns));
}

LogicalPtr filter(const LogicalPtr& input, Expressions conditions) {
  if (conditions.empty()) return input;
  const Span span = conditions.front()->span;
  return std::make_shared<LogicalCalc>(input, std::move(conditions), referencesTo(input->columns),
                                       namesOf(input->columns), span, true);
}

ColumnAppender::ColumnAppender(LogicalPtr input)
    : input_(std::move(input)),
      projections_(referencesTo(input_->columns)),
      names_(namesOf(input_->columns)) {}

size_t ColumnAppender::add(const ExpressionPtr& expression, std::string name) {
  if (expression->isColumn()) return expression->column;
  if (const std::optional<size_t> column = findExpression(projections_, *expression)) return *column;
  names_.push_back(name.empty() ? fmt::format("$f{}", projections_.size()) : std::move(name));
  projections_.push_back(expression);
  return projections_.size() - 1;
}

LogicalPtr ColumnAppender::finish() const { return project(input_, projections_, names_); }

LogicalPtr ColumnAppender::finishIfNeeded() const {
  return projections_.size() == input_->columns.size() ? input_ : finish();
}

}  // namespace weir
