#include "engine/expr/connectives.h"

#include <algorithm>

#include "engine/expr/coercion.h"
#include "engine/expr/missing_item.h"
#include "engine/functions/operators/comparison.h"
#include "engine/functions/scalar_function.h"
#include "engine/types/decimal.h"

namespace weir {
namespace {

/// Comparing every term with every other takes quadratic time, and an IN list can be long.
constexpr size_t kMostTermsCompared = 200;

constexpr std::pair<std::string_view, std::string_view> kOppositeTests[] = {
    {"=", "<>"},
    {"<", ">="},
    {">", "<="},
    {"IS NULL", "IS NOT NULL"},
    {"IS TRUE", "IS NOT TRUE"},
    {"IS FALSE", "IS NOT FALSE"},
    {"IS DISTINCT FROM", "IS NOT DISTINCT FROM"},
    {"AND", "OR"},
};

std::string_view oppositeOf(std::string_view test) {
  for (const auto& [first, second] : kOppositeTests) {
    if (test == first || test == second) return test == first ? second : first;
  }
  return {};
}

bool isCallToAny(const Expression& expression, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return expression.isCallTo(name); });
}

ExpressionPtr makeCondition(std::string_view name, Expressions arguments, bool nullable, Span span) {
  return makeTypedCall(*findScalarFunction(name), std::move(arguments),
                       DataType::of(TypeKind::Boolean).withNullable(nullable), span);
}

bool hasTerm(const Expressions& terms, const ExpressionPtr& wanted) {
  return terms.size() <= kMostTermsCompared && std::ranges::any_of(terms, [&](const ExpressionPtr& term) {
           return sameExpression(*term, *wanted);
         });
}

/// (a AND b) OR (a AND c) is a AND (b OR c). Null if the branches share nothing.
ExpressionPtr withSharedTermsInFront(const Expressions& branches, Span span) {
  Expressions shared = termsUnder("AND", branches.front());
  for (const ExpressionPtr& branch : branches) {
    const Expressions terms = termsUnder("AND", branch);
    std::erase_if(shared, [&](const ExpressionPtr& term) { return !hasTerm(terms, term); });
    if (shared.empty()) return nullptr;
  }
  Expressions rests;
  for (const ExpressionPtr& branch : branches) {
    Expressions terms = termsUnder("AND", branch);
    std::erase_if(terms, [&](const ExpressionPtr& term) { return hasTerm(shared, term); });
    rests.push_back(combineTerms("AND", terms, span));
  }
  shared.push_back(combineTerms("OR", rests, span));
  return combineTerms("AND", shared, span);
}

/// The calls that Flink's planner trusts not to fail.
bool isSafeToSkip(const Expression& expression) {
  return !anyPart(expression, [](const Expression& part) {
    return part.kind == Expression::Kind::Call && oppositeOf(part.function->name).empty() &&
           !isCallToAny(
               part, {"+", "-", "*", "NOT", "CASE", "LIKE", "TRIM", "FLOOR", "CEIL", "FLOOR TO", "CEIL TO"});
  });
}

}  // namespace

Expressions termsUnder(std::string_view connective, const ExpressionPtr& condition) {
  return condition->isCallTo(connective) ? condition->arguments : Expressions{condition};
}

ExpressionPtr makeTruth(bool truth, Span span) {
  return makeLiteral(Value::boolean(truth), DataType::of(TypeKind::Boolean), span);
}

bool isTruth(const Expression& expression, bool truth) {
  return expression.isLiteral() && expression.literal == Value::boolean(truth);
}

ExpressionPtr combineTerms(std::string_view connective, const Expressions& terms, Span span) {
  const bool decisive = connective == "OR";
  Expressions kept;
  for (const ExpressionPtr& outer : terms) {
    for (const ExpressionPtr& term : termsUnder(connective, outer)) {
      if (isTruth(*term, decisive)) return term;
      if (!isTruth(*term, !decisive) && !hasTerm(kept, term)) kept.push_back(term);
    }
  }
  if (kept.size() <= 1) return kept.empty() ? makeTruth(!decisive, span) : kept.front();
  if (ExpressionPtr factored = decisive ? withSharedTermsInFront(kept, span) : nullptr) return factored;
  const bool nullable =
      std::ranges::any_of(kept, [](const ExpressionPtr& term) { return term->type.nullable; });
  return makeCondition(connective, std::move(kept), nullable, span);
}

ExpressionPtr pushNotInto(const ExpressionPtr& condition) {
  const Expression& test = *condition;
  if (test.isLiteral())
    return test.literal.isNull() ? condition : makeTruth(!test.literal.asBoolean(), test.span);
  if (test.isCallTo("NOT")) return test.arguments[0];
  if (ExpressionPtr negated = negatedTestOfTwoTypes(test)) return negated;
  const std::string_view opposite =
      test.kind == Expression::Kind::Call ? oppositeOf(test.function->name) : "";
  Expressions arguments = test.arguments;
  if (opposite == "AND" || opposite == "OR") {
    for (ExpressionPtr& term : arguments) term = pushNotInto(term);
    return combineTerms(opposite, arguments, test.span);
  }
  if (test.isCallTo("CASE")) {
    for (size_t i = 1; i < arguments.size(); i += 2) arguments[i] = pushNotInto(arguments[i]);
    arguments.back() = pushNotInto(arguments.back());
    return withArguments(test, std::move(arguments));
  }
  return opposite.empty() ? makeCondition("NOT", {condition}, test.type.nullable, test.span)
                          : makeCondition(opposite, std::move(arguments), test.type.nullable, test.span);
}

ExpressionPtr distributeNullTest(std::string_view test, const ExpressionPtr& value, Span span) {
  const bool wantsNull = test == "IS NULL";
  if (value->isLiteral()) return makeTruth(value->literal.isNull() == wantsNull, span);
  if (isRequiredField(*value) ||
      (!value->type.nullable && (isSafeToSkip(*value) || value->isCallTo("MARK QUIRK"))))
    return makeTruth(!wantsNull, span);
  if (!isNullWithAnyArgument(*value) && !isLosslessCast(*value))
    return makeCondition(test, {value}, false, span);
  Expressions tests;
  for (const ExpressionPtr& argument : value->arguments)
    tests.push_back(distributeNullTest(test, argument, span));
  return combineTerms(wantsNull ? "OR" : "AND", tests, span);
}

bool isNullWithAnyArgument(const Expression& expression) {
  return isCallToAny(expression, {"NOT",   "=",          "<>",      "<",        "<=",      ">",      ">=",
                                  "LIKE",  "SIMILAR TO", "+",       "-",        "*",       "/",      "TRIM",
                                  "FLOOR", "CEIL",       "CEILING", "FLOOR TO", "CEIL TO", "EXTRACT"});
}

bool isLosslessCast(const Expression& expression) {
  if (!expression.isCallTo("CAST")) return false;
  const DataType& from = expression.arguments[0]->type;
  const DataType& to = expression.type;
  if (from.isNumber() && to.isText()) {
    constexpr int32_t kFloatingDigits = 15;
    const int32_t digits = from.isFloating() ? kFloatingDigits : asDecimalType(from).precision;
    return to.precision > digits + (from.scale > 0 ? from.scale + 1 : 0);
  }
  return (from.isInteger() || from.isText()) && castChangesNothing(from, to);
}

}  // namespace weir
