#include "engine/plan/logical/known_conditions.h"

#include "engine/expr/connectives.h"
#include "engine/expr/simplify.h"
#include "engine/expr/value_ranges.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/set_difference.h"
#include "engine/plan/logical/sort.h"
#include "engine/plan/logical/unnest.h"

namespace weir {
namespace {

// The list is copied at each node, so a long chain of filters would take quadratic time.
constexpr size_t kMostKnown = 32;
constexpr size_t kDeepest = 32;

/// `places[n]` is where column n is passed on, or null. Of a comparison that loses one of its two columns,
/// what is left is that the other is not NULL.
Expressions passedOn(const Expressions& known, const Expressions& places, const Session& session) {
  const auto isLost = [&](const Expression& part) { return part.isColumn() && !places[part.column]; };
  Expressions passed;
  for (const ExpressionPtr& condition : known) {
    if (!anyPart(*condition, isLost)) {
      passed.push_back(substitute(condition, places));
    } else if (isNullWithAnyArgument(*condition)) {
      for (const ExpressionPtr& operand : condition->arguments) {
        if (operand->isColumn() && operand->type.nullable && places[operand->column])
          passed.push_back(makeCall("IS NOT NULL", {places[operand->column]}, session));
      }
    }
  }
  return passed;
}

/// What Flink knows to hold for every row of the node, over its columns.
Expressions knownOf(const LogicalNode& node, const Session& session, size_t depth) {
  if (node.inputs.empty() || depth == kDeepest) return {};
  const auto ofInput = [&](size_t input) { return knownOf(*node.inputs[input], session, depth + 1); };
  Expressions known;
  const auto add = [&](const Expressions& conditions, size_t offset = 0) {
    for (const ExpressionPtr& condition : conditions) {
      if (known.size() < kMostKnown && isDeterministic(*condition))
        known.push_back(shiftColumns(condition, static_cast<ptrdiff_t>(offset)));
    }
  };
  Expressions places(node.input()->columns.size());
  if (const auto* calc = node.as<LogicalCalc>()) {
    add(calc->conditions);
    add(ofInput(0));
    for (size_t i = 0; i < calc->projections.size(); ++i) {
      const Expression& value = *calc->projections[i];
      if (value.isColumn()) places[value.column] = makeColumn(i, value.type);
    }
    return passedOn(known, places, session);
  }
  if (const auto* aggregate = node.as<LogicalAggregate>()) {
    for (const size_t i : aggregate->keysInEverySet())
      places[aggregate->keys[i]] = makeColumn(i, node.columns[i].type);
    return passedOn(ofInput(0), places, session);
  }
  if (const auto* join = node.as<LogicalJoin>()) {
    if (join->kind == JoinKind::Inner) add(join->conditions);
    if (!keepsUnmatched(join->kind, kRightSide)) add(ofInput(kLeftSide));
    if (join->kind == JoinKind::Inner || join->kind == JoinKind::Right)
      add(ofInput(kRightSide), join->leftWidth());
    return known;
  }
  const auto* difference = node.as<LogicalSetDifference>();
  if (difference != nullptr && difference->intersects) add(ofInput(kRightSide));
  // An OVER is still a part of a projection when Flink simplifies by what is known.
  if (difference != nullptr || node.as<LogicalSort>() != nullptr || node.as<LogicalUnnest>() != nullptr ||
      node.as<LogicalOver>() != nullptr)
    add(ofInput(0));
  return known;
}

bool hasTest(const ExpressionPtr& value) {
  return anyPart(*value, [](const Expression& part) { return valueTestedBy(part) != nullptr; });
}

/// Of a test that can be NULL, Flink keeps a test for that, so no column goes. It leaves a CASE alone, and
/// several tests of one value.
ExpressionPtr withSelectedTestsDecided(const ExpressionPtr& value, const Expressions& known,
                                       const Session& session) {
  // To Flink, a truth value that is cast to a number is a CASE too.
  if (value->isCallTo("CASE") || (value->isCallTo("CAST") && value->type.isNumber())) return value;
  if (valueTestedBy(*value)) {
    const bool areSeveral = value->isCallTo("AND") || value->isCallTo("OR");
    return areSeveral || value->type.nullable ? value : withTestsDecided(value, known, session);
  }
  Expressions parts = value->arguments;
  for (ExpressionPtr& part : parts) part = withSelectedTestsDecided(part, known, session);
  return parts == value->arguments ? value : withArguments(*value, std::move(parts));
}

}  // namespace

Expressions undisputedConstantsOf(const LogicalNode& node, const Session& session) {
  return constantsWhere(knownOf(node, session, 0), node.eachConstant(), node.columns);
}

bool isKnownToHold(const ExpressionPtr& condition, const LogicalNode& node, const Session& session) {
  return std::ranges::any_of(knownOf(node, session, 0), [&](const ExpressionPtr& known) {
    return valueTestedBy(*known) &&
           sameExpression(*simplifyCondition(allOf({known, condition}, session), session), *known);
  });
}

LogicalPtr withKnownTestsDecided(const LogicalCalc& calc, const Session& session) {
  if (calc.conditions.empty() && std::ranges::none_of(calc.projections, hasTest)) return nullptr;
  Expressions known = knownOf(*calc.input(), session, 0);
  Expressions conditions = calc.conditions;
  if (!known.empty()) {
    for (ExpressionPtr& condition : conditions) condition = withTestsDecided(condition, known, session);
  }
  known.insert(known.end(), conditions.begin(), conditions.end());
  Expressions projections = calc.projections;
  for (ExpressionPtr& value : projections) value = withSelectedTestsDecided(value, known, session);
  return calc.with(calc.input(), std::move(conditions), std::move(projections));
}

ExpressionPtr withKnownTestsDecided(const ExpressionPtr& condition, const LogicalNodes& inputs,
                                    const Session& session) {
  if (!hasTest(condition)) return condition;
  Expressions known = knownOf(*inputs[kLeftSide], session, 0);
  for (const ExpressionPtr& ofRight : knownOf(*inputs[kRightSide], session, 0))
    known.push_back(shiftColumns(ofRight, static_cast<ptrdiff_t>(inputs[kLeftSide]->columns.size())));
  return withTestsDecided(condition, known, session);
}

}  // namespace weir
