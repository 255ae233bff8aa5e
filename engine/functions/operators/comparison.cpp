#include "engine/functions/operators/comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/error.h"
#include "engine/expr/coercion.h"
#include "engine/expr/kernels.h"
#include "engine/expr/value_ranges.h"
#include "engine/functions/arguments.h"
#include "engine/functions/families.h"
#include "engine/functions/operators/comparison_kernels.h"
#include "engine/functions/operators/quirk_marker.h"

namespace weir {
namespace {

bool comparesWithText(const DataType& type) {
  return type.isNumber() || type.kind == TypeKind::Boolean || isInFamily(type, Family::DateTime);
}

std::optional<DataType> commonTypeOfSides(const DataType& left, const DataType& right) {
  return commonType(std::array{left, right});
}

/// Rejects sides that cannot be compared, and gives a bare NULL the type of the other side.
void requireComparable(Call& call) {
  call.requireCount(2);
  for (size_t side = 0; side < 2; ++side) {
    if (call.type(side).kind != TypeKind::Null) continue;
    const DataType& other = call.type(1 - side);
    call.castArgument(side, other.kind == TypeKind::Null ? DataType::of(TypeKind::Int) : other);
  }
  const DataType& left = call.type(0);
  const DataType& right = call.type(1);
  if (commonTypeOfSides(left, right)) return;
  if ((left.isText() && comparesWithText(right)) || (right.isText() && comparesWithText(left))) return;
  if ((left.kind == TypeKind::Boolean && right.isNumber()) ||
      (right.kind == TypeKind::Boolean && left.isNumber()))
    call.reject("compare a BOOLEAN with TRUE or FALSE");
  call.reject(isCastable(left, right) ? "CAST one side to the type of the other" : "");
}

ExpressionPtr parsedForEquality(const Call& call, const ExpressionPtr& text, const DataType& type) {
  if (!text->isLiteral()) return makeTryCast(text, type, text->span);
  ExpressionPtr cast = makeCast(text, type);
  if (constantValue(*cast, call.session)) return cast;
  throwInvalid(text->span,
               fmt::format("'{}' is not a {}", text->literal.asString(), type.withNullable(true).toString()));
}

void castForEquality(Call& call) {
  requireComparable(call);
  if (const std::optional<DataType> type = commonTypeOfSides(call.type(0), call.type(1))) {
    call.castArgument(0, *type);
    call.castArgument(1, *type);
    return;
  }
  const size_t textSide = call.type(0).isText() ? 0 : 1;
  const DataType other = call.type(1 - textSide);
  if (other.isNumber())
    call.reject("Flink does not test text and a number for equality; quote the number, or CAST the text");
  if (other.kind != TypeKind::Boolean)
    call.arguments[textSide] = parsedForEquality(call, call.arguments[textSide], other);
}

ExpressionPtr returningTruth(const Call& call) {
  return call.returningNullIfAnyNull(DataType::of(TypeKind::Boolean));
}

ExpressionPtr bindEquality(Call& call) {
  call.requireCount(2);
  const Expression& left = *call.arguments[0];
  const Expression& right = *call.arguments[1];
  if (call.function.name == "=" && left.isCallTo("ROW") && right.isCallTo("ROW") &&
      left.arguments.size() == right.arguments.size()) {
    Expressions fieldTests;
    for (size_t i = 0; i < left.arguments.size(); ++i)
      fieldTests.push_back(makeCall("=", {left.arguments[i], right.arguments[i]}, call.session, call.span));
    return makeCall("AND", std::move(fieldTests), call.session, call.span);
  }
  castForEquality(call);
  return returningTruth(call);
}

ExpressionPtr bindDistinctTest(Call& call);

constexpr ScalarFunction kSameOfTwoTypes = {"IS NOT DISTINCT FROM", "", "", bindDistinctTest,
                                            compileDistinctTest};
constexpr ScalarFunction kDistinctOfTwoTypes = {"IS DISTINCT FROM", "", "", bindDistinctTest,
                                                compileDistinctTest};

ExpressionPtr bindDistinctTest(Call& call) {
  requireComparable(call);
  const DataType left = call.type(0).notNull();
  const DataType right = call.type(1).notNull();
  const bool areAlike = (left.isNumber() && right.isNumber()) || (left.isTimestamp() && right.isTimestamp());
  const ScalarFunction& ofTwoTypes =
      call.function.name == kSameOfTwoTypes.name ? kSameOfTwoTypes : kDistinctOfTwoTypes;
  // A CAST would make a join keep one more column than Flink's does.
  if (left.kind != TypeKind::VarChar || right.kind != TypeKind::VarChar) castForEquality(call);
  return makeTypedCall(areAlike && left != right ? ofTwoTypes : call.function, call.arguments,
                       DataType::of(TypeKind::Boolean).notNull(), call.span);
}

ExpressionPtr bindOrdering(Call& call) {
  requireComparable(call);
  const DataType left = call.type(0);
  const DataType right = call.type(1);
  std::optional<DataType> type;
  if (left.isText() != right.isText()) {
    type = left.isText() ? right : left;
    if (type->isNumber()) type = commonTypeOfSides(*type, DataType::of(TypeKind::BigInt));
  } else if (left.isTimestamp() && left.kind != right.kind) {
    type = left.precision > right.precision ? left : right;
  }
  for (size_t side = 0; type && side < 2; ++side) call.castArgument(side, *type);
  return returningTruth(call);
}

ExpressionPtr rangeTest(const Call& call, size_t lower, size_t upper) {
  const auto bound = [&](std::string_view sign, size_t index) {
    return makeCall(sign, {call.arguments[0], call.arguments[index]}, call.session, call.span);
  };
  return makeCall("AND", {bound(">=", lower), bound("<=", upper)}, call.session, call.span);
}

ExpressionPtr bindBetween(Call& call) {
  call.requireCount(3);
  if (call.function.name == "BETWEEN") return rangeTest(call, 1, 2);
  return makeCall("OR", {rangeTest(call, 1, 2), rangeTest(call, 2, 1)}, call.session, call.span);
}

/// Flink casts each candidate to the type of the value, and not both to a common one: 1 IN (1.5) is TRUE.
ExpressionPtr candidateTest(const Call& call, const ExpressionPtr& value, ExpressionPtr candidate) {
  if (value->isCallTo("ROW") && candidate->isCallTo("ROW") &&
      value->arguments.size() == candidate->arguments.size()) {
    Expressions fieldTests;
    for (size_t i = 0; i < value->arguments.size(); ++i)
      fieldTests.push_back(candidateTest(call, value->arguments[i], candidate->arguments[i]));
    return makeCall("AND", std::move(fieldTests), call.session, call.span);
  }
  Call test{call.function, {value, candidate}, candidate->span, call.session};
  requireComparable(test);
  const DataType& type = test.type(0);
  if (type.kind != candidate->type.kind && !(type.kind == TypeKind::VarChar && candidate->type.isText()))
    candidate = makeLossyCast(candidate, type, BoundQuirk::InListIsCast, call.session);
  return makeCall("=", {value, std::move(candidate)}, call.session, call.span);
}

ExpressionPtr bindIn(Call& call) {
  call.requireCount(2, SIZE_MAX);
  const auto candidates = std::span(call.arguments).subspan(1);
  const std::vector<DataType> types = typesOf(candidates);
  if (!commonType(types) &&
      std::ranges::any_of(types, [](const DataType& type) { return type.kind != TypeKind::Null; }))
    throwInvalid(call.span, "the values after IN have no type in common",
                 "quote all of them or none, or CAST them");
  const auto isFirst = [&](const ExpressionPtr& other) { return sameExpression(*other, *candidates[0]); };
  if (!call.arguments[0]->isLiteral() && isPaddedText(*candidates[0]) &&
      std::ranges::all_of(candidates, isFirst)) {
    throwUnsupported(call.span, "an IN whose only value ends in a space",
                     "Flink can drop the space (quirk bound-loses-its-spaces); write `=`");
  }
  Expressions tests;
  for (const ExpressionPtr& candidate : candidates)
    tests.push_back(candidateTest(call, call.arguments[0], candidate));
  return makeCall("OR", std::move(tests), call.session, call.span);
}

constexpr ScalarFunction kComparisonFunctions[] = {
    {"=", "a = b", "Whether the values are equal.", bindEquality, compileComparison},
    {"<>", "a <> b", "Whether the values differ.", bindEquality, compileComparison},
    {"<", "a < b", "Whether a is less than b.", bindOrdering, compileComparison},
    {"<=", "a <= b", "Whether a is at most b.", bindOrdering, compileComparison},
    {">", "a > b", "Whether a is greater than b.", bindOrdering, compileComparison},
    {">=", "a >= b", "Whether a is at least b.", bindOrdering, compileComparison},
    {"IS DISTINCT FROM", "a IS DISTINCT FROM b", "As `<>`, but NULL is a value like any other.",
     bindDistinctTest, compileDistinctTest},
    {"IS NOT DISTINCT FROM", "a IS NOT DISTINCT FROM b", "As `=`, but NULL equals NULL.", bindDistinctTest,
     compileDistinctTest},
    {"BETWEEN", "value [NOT] BETWEEN low AND high", "Whether the value is in the range, both ends included.",
     bindBetween},
    {"BETWEEN SYMMETRIC", "value [NOT] BETWEEN SYMMETRIC a AND b",
     "As BETWEEN, with the ends in either order.", bindBetween},
    {"IN", "value [NOT] IN (a, b, ...)", "Whether the value equals one of the list, each cast to its type.",
     bindIn},
};

}  // namespace

bool isNullSafeTestOfTwoTypes(const Expression& test) { return test.function == &kSameOfTwoTypes; }

ExpressionPtr negatedTestOfTwoTypes(const Expression& test) {
  if (test.function != &kSameOfTwoTypes && test.function != &kDistinctOfTwoTypes) return nullptr;
  return makeTypedCall(test.function == &kSameOfTwoTypes ? kDistinctOfTwoTypes : kSameOfTwoTypes,
                       test.arguments, test.type, test.span);
}

FunctionList comparisonFunctions() { return kComparisonFunctions; }

}  // namespace weir
