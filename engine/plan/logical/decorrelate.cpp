#include "engine/plan/logical/decorrelate.h"

#include <algorithm>
#include <map>

#include "engine/base/error.h"
#include "engine/expr/simplify.h"
#include "engine/expr/value_ranges.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/unnest.h"
#include "engine/plan/logical/values.h"

namespace weir {
namespace {

bool isOuterColumn(const Expression& expression) { return expression.kind == Expression::Kind::OuterColumn; }

bool anyReadsOuter(const Expressions& expressions) {
  return std::ranges::any_of(expressions,
                             [](const ExpressionPtr& expression) { return readsOuter(*expression); });
}

ExpressionPtr makeOuterColumn(size_t column, const DataType& type, Span span) {
  return std::make_shared<Expression>(
      Expression{.kind = Expression::Kind::OuterColumn, .type = type, .span = span, .column = column});
}

/// Flink holds an OR as one test if it only compares one value with literals, or asks whether that is NULL.
bool testsOneValue(const Expression& either) {
  Expressions values;
  for (const ExpressionPtr& branch : either.arguments)
    values.push_back(branch->isCallTo("IS NULL") ? branch->arguments[0] : valueTestedBy(*branch));
  return std::ranges::all_of(
      values, [&](const ExpressionPtr& value) { return value && sameExpression(*value, *values[0]); });
}

/// Flink writes with OR a CASE of truth values too, and IS DISTINCT FROM where both sides can be NULL.
bool hasOuterColumnInOr(const Expression& condition) {
  return anyPart(condition, [](const Expression& part) {
    const auto allowsNull = [](const ExpressionPtr& operand) { return operand->type.nullable; };
    const bool comparesNulls = (part.isCallTo("IS DISTINCT FROM") || part.isCallTo("IS NOT DISTINCT FROM")) &&
                               std::ranges::all_of(part.arguments, allowsNull);
    const bool choosesTruth = part.isCallTo("CASE") && part.type.kind == TypeKind::Boolean;
    return (comparesNulls || choosesTruth || (part.isCallTo("OR") && !testsOneValue(part))) &&
           readsOuter(part);
  });
}

/// For `outer = inner`, where one side reads only outer columns and the other none, those two.
std::optional<std::pair<ExpressionPtr, ExpressionPtr>> outerAndInnerOf(const Expression& condition) {
  if (!condition.isCallTo("=")) return std::nullopt;
  const size_t position = readsOuter(*condition.arguments[0]) ? 0 : 1;
  const ExpressionPtr& outer = condition.arguments[position];
  const ExpressionPtr& inner = condition.arguments[1 - position];
  if (!readsOuter(*outer) || anyPart(*outer, &Expression::isColumn) || readsOuter(*inner))
    return std::nullopt;
  return std::pair(outer, inner);
}

/// A Calc over `below`, which also passes on what the lifted conditions read.
Decorrelated passUp(const Decorrelated& below, Expressions filters, Expressions projections,
                    const LogicalCalc& old) {
  std::vector<std::string> names = namesOf(old.columns);
  Expressions moved(below.plan->columns.size());
  for (const size_t column : below.correlatedColumns()) {
    const ExpressionPtr value = makeColumn(column, below.plan->columns[column].type);
    const size_t position = findExpression(projections, *value).value_or(projections.size());
    if (position == projections.size()) {
      projections.push_back(value);
      names.push_back(below.plan->columns[column].name);
    }
    moved[column] = makeColumn(position, value->type);
  }
  return {
      std::make_shared<LogicalCalc>(below.plan, std::move(filters), std::move(projections), names, old.span),
      substitute(below.conditions, moved)};
}

/// The aggregate over `below`, grouped also by what the lifted conditions read.
Decorrelated groupAlsoByCorrelation(const Decorrelated& below, const LogicalAggregate& old) {
  Aggregation wider = old;
  Expressions moved(below.plan->columns.size());
  for (const size_t column : below.correlatedColumns()) {
    const auto key = static_cast<size_t>(std::ranges::find(wider.keys, column) - wider.keys.begin());
    if (key == wider.keys.size()) wider.keys.push_back(column);
    moved[column] =
        makeColumn(key < old.keys.size() ? key : key + old.calls.size(), below.plan->columns[column].type);
  }
  ColumnIndexes order = columnRange(0, old.keys.size());
  for (const size_t result : columnRange(wider.keys.size(), old.calls.size())) order.push_back(result);
  for (size_t key = old.keys.size(); key < wider.keys.size(); ++key) order.push_back(key);
  return {selectColumns(std::make_shared<LogicalAggregate>(below.plan, std::move(wider), old.span), order),
          substitute(below.conditions, moved)};
}

/// Flink's general rule groups by a copy of a correlated column that a call reads too. The copy is made in
/// the projection below the aggregate, and one that reads every column has none.
Decorrelated withArgumentsApart(const Decorrelated& below, const LogicalAggregate& aggregate) {
  const ColumnSet read = aggregate.columnsRead();
  if (read.isAll()) return below;
  ColumnIndexes passed = columnRange(0, below.plan->columns.size());
  Expressions moved(passed.size());
  for (const size_t column : below.correlatedColumns()) {
    if (!containsColumn(read.list(), column) || containsColumn(aggregate.keys, column)) continue;
    moved[column] = makeColumn(passed.size(), below.plan->columns[column].type);
    passed.push_back(column);
  }
  if (passed.size() == moved.size()) return below;
  return {selectColumns(below.plan, passed), substitute(below.conditions, moved)};
}

const LogicalAggregate* asPlainAggregate(const LogicalNode& node) {
  const auto* aggregate = node.as<LogicalAggregate>();
  return aggregate != nullptr && aggregate->sets.empty() && !aggregate->legacyWindow ? aggregate : nullptr;
}

bool hasCorrelatedAggregate(const LogicalNode& node) {
  return isCorrelated(node) &&
         (node.as<LogicalAggregate>() != nullptr || hasCorrelatedAggregate(*node.input()));
}

class Decorrelator {
 public:
  Decorrelator(const LogicalPtr& outer, const Session& session, Span span)
      : outer_(outer), session_(session), span_(span) {}

  Decorrelated visit(const LogicalPtr& node) const {
    if (!isCorrelated(*node)) return {node, {}};
    if (const auto* calc = node->as<LogicalCalc>()) return visitCalc(*calc);
    if (const auto* aggregate = asPlainAggregate(*node))
      return groupAlsoByCorrelation(withArgumentsApart(visit(node->input()), *aggregate), *aggregate);
    throwUnsupported(
        span_, "this subquery reads the outer query from below a join, a set operation, a window or a LIMIT",
        "move the correlated condition into the subquery's outermost WHERE, or write a join");
  }

 private:
  using Bindings = std::map<size_t, ExpressionPtr>;

  Decorrelated visitCalc(const LogicalCalc& calc) const {
    requireNoOuterField(calc.conditions);
    requireNoOuterField(calc.projections);
    Decorrelated below = visit(calc.input());
    Expressions filters = calc.conditions;
    Bindings values;
    for (const ExpressionPtr& condition : below.conditions) {
      const auto [outer, inner] = outerAndInnerOf(*condition).value();
      if (isOuterColumn(*outer)) values.emplace(outer->column, inner);
    }
    if (!bindByEqualities(below, filters, calc.projections, values))
      bindByJoin(below, filters, calc.projections, values);
    return passUp(below, bound(std::move(filters), values), bound(calc.projections, values), calc);
  }

  /// Succeeds if the filters equate every outer column that is still unbound with something of the plan's.
  bool bindByEqualities(Decorrelated& below, Expressions& filters, const Expressions& projections,
                        Bindings& values) const {
    Bindings found = values;
    Expressions newFilters = filters;
    Expressions lifted = below.conditions;
    ColumnAppender appender(below.plan);
    for (ExpressionPtr& condition : newFilters) {
      const auto sides = outerAndInnerOf(*condition);
      if (!sides) continue;
      const auto& [outer, inner] = *sides;
      const bool isWidened = outer->isCallTo("CAST") && outer->arguments[0]->type.kind == outer->type.kind;
      const Expression& column = isWidened ? *outer->arguments[0] : *outer;
      if (!isOuterColumn(column) || found.contains(column.column)) continue;
      const ExpressionPtr value = makeColumn(appender.add(inner), inner->type);
      if (isOuterColumn(*outer)) found.emplace(column.column, value);
      lifted.push_back(makeCall("=", {outer, value}, session_, condition->span));
      condition = makeCall("IS NOT NULL", {value}, session_, condition->span);
    }
    if (anyReadsOuter(bound(newFilters, found)) || anyReadsOuter(bound(projections, found))) return false;
    below = {appender.finish(), std::move(lifted)};
    filters = std::move(newFilters);
    values = std::move(found);
    return true;
  }

  void bindByJoin(Decorrelated& below, const Expressions& filters, const Expressions& projections,
                  Bindings& values) const {
    ColumnSet unbound = ColumnSet::none(outer_->columns.size());
    for (const Expressions& expressions : {filters, projections}) {
      for (const ExpressionPtr& expression : bound(expressions, values)) {
        anyPart(*expression, [&](const Expression& part) {
          if (isOuterColumn(part)) unbound.add(part.column);
          return false;
        });
      }
    }
    for (const size_t column : unbound.list()) {
      const DataType& type = outer_->columns[column].type;
      values[column] = makeColumn(below.plan->columns.size() + unbound.narrow(column), type);
      below.conditions.push_back(
          makeCall("=", {makeOuterColumn(column, type, span_), values[column]}, session_, span_));
    }
    below.plan = makeJoin(below.plan, distinct(selectColumns(outer_, unbound.list()), span_), JoinKind::Inner,
                          {}, span_);
  }

  static Expressions bound(Expressions expressions, const Bindings& values) {
    for (ExpressionPtr& expression : expressions) {
      expression = transform(expression, [&](const ExpressionPtr& part) {
        return isOuterColumn(*part) && values.contains(part->column) ? values.at(part->column) : part;
      });
    }
    return expressions;
  }

  const LogicalPtr& outer_;
  const Session& session_;
  Span span_;
};

}  // namespace

ColumnIndexes Decorrelated::correlatedColumns() const {
  ColumnSet read = ColumnSet::none(plan->columns.size());
  read.add(conditions);
  return read.list();
}

LogicalPtr Decorrelated::joinedTo(const LogicalPtr& left, JoinKind kind, Span span,
                                  const Expressions& more) const {
  Expressions all = more;
  all.insert(all.end(), conditions.begin(), conditions.end());
  for (ExpressionPtr& condition : all) condition = seenFromJoin(condition, left->columns.size());
  return std::make_shared<LogicalJoin>(
      left, plan, Joining{.kind = kind, .conditions = std::move(all), .decorrelated = byGeneralRule}, span);
}

bool readsOuter(const Expression& expression) { return anyPart(expression, isOuterColumn); }

void requireNoOuterField(const Expressions& expressions) {
  for (const ExpressionPtr& part : expressions) {
    if (part->isCallTo("FIELD") && isOuterColumn(*part->arguments[0])) {
      throwInvalid(part->span,
                   "Flink cannot plan this subquery, as it reads a field of the outer query's ROW",
                   "select the field as a column first");
    }
    requireNoOuterField(part->arguments);
  }
}

bool isCorrelated(const LogicalNode& plan) {
  if (std::ranges::any_of(plan.inputs, [](const LogicalPtr& input) { return isCorrelated(*input); }))
    return true;
  if (const auto* calc = plan.as<LogicalCalc>())
    return anyReadsOuter(calc->conditions) || anyReadsOuter(calc->projections);
  if (const auto* joined = plan.as<LogicalJoin>()) return anyReadsOuter(joined->conditions);
  if (const auto* values = plan.as<LogicalValues>()) return std::ranges::any_of(values->rows, anyReadsOuter);
  const auto* unnested = plan.as<LogicalUnnest>();
  return unnested != nullptr && (readsOuter(*unnested->collection) || anyReadsOuter(unnested->conditions));
}

bool hasValues(const LogicalNode& plan) {
  return findNode(plan, [](const LogicalNode& node) { return node.as<LogicalValues>() != nullptr; }) !=
         nullptr;
}

ExpressionPtr seenFromSubquery(const ExpressionPtr& expression, size_t width) {
  return transform(expression, [&](const ExpressionPtr& part) {
    if (!part->isColumn()) return part;
    return part->column < width ? makeOuterColumn(part->column, part->type, part->span)
                                : makeColumn(part->column - width, part->type, part->span);
  });
}

ExpressionPtr seenFromJoin(const ExpressionPtr& expression, size_t width) {
  return transform(expression, [&](const ExpressionPtr& part) {
    if (!part->isColumn() && !isOuterColumn(*part)) return part;
    return makeColumn(part->column + (part->isColumn() ? width : 0), part->type, part->span);
  });
}

std::optional<Decorrelated> liftConditions(const LogicalPtr& plan, const Session& session) {
  if (!isCorrelated(*plan)) return Decorrelated{plan, {}};
  if (hasValues(*plan)) return std::nullopt;
  const auto* calc = plan->as<LogicalCalc>();
  const auto* aggregate = asPlainAggregate(*plan);
  if (aggregate == nullptr && (calc == nullptr || anyReadsOuter(calc->projections))) return std::nullopt;
  std::optional<Decorrelated> below = liftConditions(plan->input(), session);
  if (!below) return std::nullopt;

  if (aggregate != nullptr) {
    const auto isEquality = [](const ExpressionPtr& condition) {
      return outerAndInnerOf(*condition).has_value();
    };
    if (!std::ranges::all_of(below->conditions, isEquality)) return std::nullopt;
    return groupAlsoByCorrelation(*below, *aggregate);
  }
  if (!calc->conditions.empty() && hasCorrelatedAggregate(*calc->input())) {
    throwUnsupported(
        calc->conditions[0]->span, "HAVING in a correlated IN or EXISTS subquery",
        "Flink can test the wrong column here; group by the correlated column in a view, and filter that");
  }
  Expressions filters;
  const Expressions conditions = conjunctsOf(withRangesMerged(allOf(calc->conditions, session), session));
  for (const ExpressionPtr& condition : exposeEqualities(conditions, session)) {
    if (hasOuterColumnInOr(*simplifyCondition(condition, session))) return std::nullopt;
    (readsOuter(*condition) ? below->conditions : filters).push_back(condition);
  }
  return passUp(*below, std::move(filters), calc->projections, *calc);
}

Decorrelated decorrelate(const LogicalPtr& plan, const LogicalPtr& outer, const Session& session, Span span) {
  Decorrelated result = Decorrelator(outer, session, span).visit(plan);
  result.byGeneralRule = isCorrelated(*plan);
  return result;
}

}  // namespace weir
