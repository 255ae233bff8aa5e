#include "engine/expr/simplify.h"

#include <algorithm>

#include "engine/expr/coercion.h"
#include "engine/expr/connectives.h"
#include "engine/expr/kernels.h"
#include "engine/expr/missing_item.h"
#include "engine/expr/value_ranges.h"
#include "engine/functions/json/json_functions.h"
#include "engine/functions/scalar_function.h"

namespace weir {
namespace {

/// Whether whoever reads a condition can tell NULL from FALSE.
enum class NullIs : uint8_t { Null, False };

bool isNullLiteral(const ExpressionPtr& expression) {
  return expression->isLiteral() && expression->literal.isNull();
}

bool isNumberLiteral(const ExpressionPtr& expression, double number) {
  return expression->isLiteral() && expression->type.isNumber() &&
         makeCast(expression, DataType::of(TypeKind::Double))->literal == Value::floating(number);
}

ExpressionPtr withoutNeedlessCast(const ExpressionPtr& cast) {
  const ExpressionPtr& operand = cast->arguments[0];
  // A timestamp's cast to its own type is how a query drops a time attribute.
  if (operand->type.notNull() == cast->type.notNull()) return operand->type.isTimestamp() ? cast : operand;
  if (!cast->isCallTo("CAST") || !isLosslessCast(*operand) || operand->type.kind == TypeKind::Char)
    return cast;
  const ExpressionPtr& inner = operand->arguments[0];
  const bool canSkip =
      isCastable(inner->type, cast->type) && (cast->type.kind != TypeKind::Boolean || inner->type.isText());
  return canSkip ? makeCast(inner, cast->type, cast->span) : cast;
}

/// Nothing after an argument that cannot be NULL is evaluated.
ExpressionPtr withoutUnreachableFallbacks(const ExpressionPtr& coalesce) {
  Expressions arguments;
  for (const ExpressionPtr& argument : coalesce->arguments) {
    if (arguments.empty() || arguments.back()->type.nullable) arguments.push_back(argument);
  }
  return arguments.size() == 1 ? arguments.front() : withArguments(*coalesce, std::move(arguments));
}

/// A literal would lose what these are: JSON inside JSON is not quoted, a collection is not a constant to
/// Flink's planner, and an event time stamps its record.
bool staysUnfolded(const Expression& call) {
  return call.type.children || call.type.kind == TypeKind::Variant || producesJson(call) ||
         call.isCallTo("ROWTIME");
}

class Simplifier {
 public:
  explicit Simplifier(const Session& session) : session_(session) {}

  ExpressionPtr simplified(const ExpressionPtr& expression, NullIs nullIs) const {
    const ExpressionPtr result =
        expression->kind == Expression::Kind::Call ? folded(rewritten(expression, nullIs)) : expression;
    return nullIs == NullIs::False && isNullLiteral(result) ? makeTruth(false, result->span) : result;
  }

 private:
  Expressions simplifiedArguments(const Expression& call, NullIs nullIs) const {
    Expressions arguments;
    for (const ExpressionPtr& argument : call.arguments) arguments.push_back(simplified(argument, nullIs));
    return arguments;
  }

  ExpressionPtr folded(const ExpressionPtr& call) const {
    if (call->kind != Expression::Kind::Call || staysUnfolded(*call)) return call;
    const std::optional<Value> value = constantValue(*call, session_);
    if (!value || (value->isNull() && (!call->type.nullable || hidesMissingItem(*call)))) return call;
    // A function can give more digits than its type has, which a literal cannot hold.
    if (call->type.isTimestamp() && call->type.precision <= 3 && !value->isNull())
      return makeLiteral(Value::timestampMs(value->asInteger()), call->type, call->span);
    return makeLiteral(*value, call->type, call->span);
  }

  ExpressionPtr rewritten(const ExpressionPtr& original, NullIs nullIs) const {
    const std::string_view name = original->function->name;
    if (name == "TYPEOF") return original;
    if (name == "CASE") return withLiveBranches(*original, nullIs);
    if (name == "AND" || name == "OR") {
      const Expressions operands = simplifiedArguments(*original, nullIs);
      requireUnpaddedBounds(*original, operands, session_);
      const ExpressionPtr combined = combineTerms(name, operands, original->span);
      return nullIs == NullIs::False ? withRangesMerged(combined, session_) : combined;
    }
    if (name == "NOT") {
      const ExpressionPtr pushed = pushNotInto(original->arguments[0]);
      if (!pushed->isCallTo("NOT")) return simplified(pushed, nullIs);
      return pushNotInto(simplified(pushed->arguments[0], NullIs::Null));
    }
    if (name == "IS TRUE" && nullIs == NullIs::False) return simplified(original->arguments[0], nullIs);

    Expressions arguments = simplifiedArguments(*original, NullIs::Null);
    const ExpressionPtr call =
        arguments == original->arguments ? original : withArguments(*original, std::move(arguments));
    if (isNullWithAnyArgument(*call) && std::ranges::any_of(call->arguments, isNullLiteral))
      return makeLiteral({}, call->type, call->span);
    if (name == "IS NULL" || name == "IS NOT NULL") {
      if (nullIs == NullIs::False) requireSatisfiableUnderNullTest(*call->arguments[0]);
      return distributeNullTest(name, call->arguments[0], call->span);
    }
    if (name.starts_with("IS ") && (name.ends_with("TRUE") || name.ends_with("FALSE")))
      return truthTest(call, nullIs);
    if (name.ends_with("DISTINCT FROM")) return distinctTest(call, nullIs);
    if (name.find_first_not_of("<=>") == std::string_view::npos) return comparison(call, nullIs);
    if (name == "CAST" || name == "TRY_CAST") return withoutNeedlessCast(call);
    return name == "COALESCE" ? withoutUnreachableFallbacks(call) : withoutIdentityOperand(call);
  }

  static ExpressionPtr truthTest(const ExpressionPtr& test, NullIs nullIs) {
    const ExpressionPtr& condition = test->arguments[0];
    if (condition->type.nullable && !(nullIs == NullIs::False && test->isCallTo("IS FALSE"))) return test;
    return test->isCallTo("IS TRUE") || test->isCallTo("IS NOT FALSE") ? condition : pushNotInto(condition);
  }

  /// Against a literal it is a plain comparison, if NULL cannot occur or fails both.
  ExpressionPtr distinctTest(const ExpressionPtr& test, NullIs nullIs) const {
    const Expressions& sides = test->arguments;
    const bool wantsEqual = test->isCallTo("IS NOT DISTINCT FROM");
    if (sameExpression(*sides[0], *sides[1]) && isDeterministic(*sides[0]))
      return makeTruth(wantsEqual, test->span);
    const auto isNullable = [](const ExpressionPtr& side) { return side->type.nullable; };
    const auto mostNullable = wantsEqual && nullIs == NullIs::False ? 1 : 0;
    if (sides[0]->isLiteral() == sides[1]->isLiteral() ||
        std::ranges::count_if(sides, isNullable) > mostNullable)
      return test;
    return simplified(makeCall(wantsEqual ? "=" : "<>", sides, session_, test->span), nullIs);
  }

  static ExpressionPtr comparison(const ExpressionPtr& call, NullIs nullIs) {
    const std::string_view sign = call->function->name;
    const ExpressionPtr& left = call->arguments[0];
    if (sameExpression(*left, *call->arguments[1]) && isDeterministic(*left)) {
      // A value equals itself, even NaN.
      const bool holds = sign.ends_with('=');
      const ExpressionPtr unknown = nullIs == NullIs::False ? makeTruth(false) : makeLiteral({}, call->type);
      return combineTerms(holds ? "OR" : "AND",
                          {unknown, distributeNullTest(holds ? "IS NOT NULL" : "IS NULL", left, call->span)},
                          call->span);
    }
    for (size_t side = 0; side < 2 && (sign == "=" || sign == "<>"); ++side) {
      const ExpressionPtr& other = call->arguments[1 - side];
      if (other->type.kind != TypeKind::Boolean) continue;
      if (isTruth(*call->arguments[side], sign == "=")) return other;
      if (isTruth(*call->arguments[side], sign != "=")) return pushNotInto(other);
    }
    return call;
  }

  ExpressionPtr withLiveBranches(const Expression& choice, NullIs nullIs) const {
    Expressions kept;
    size_t branch = 0;
    for (; branch + 1 < choice.arguments.size(); branch += 2) {
      ExpressionPtr condition = simplified(choice.arguments[branch], NullIs::False);
      if (isTruth(*condition, true)) break;
      if (isTruth(*condition, false)) continue;
      kept.insert(kept.end(), {std::move(condition), simplified(choice.arguments[branch + 1], nullIs)});
    }
    ExpressionPtr otherwise =
        simplified(choice.arguments[std::min(branch + 1, choice.arguments.size() - 1)], nullIs);
    while (!kept.empty() && sameExpression(*kept.back(), *otherwise)) kept.resize(kept.size() - 2);
    if (kept.empty()) return otherwise;
    kept.push_back(std::move(otherwise));
    return makeTypedCall(*choice.function, std::move(kept), choice.type, choice.span);
  }

  const Session& session_;
};

}  // namespace

ExpressionPtr withoutIdentityOperand(const ExpressionPtr& call) {
  if (call->kind != Expression::Kind::Call || !call->type.isNumber()) return call;
  const std::string_view sign = call->function->name;
  if (sign.find_first_not_of("+-*/") != std::string_view::npos) return call;
  const Expressions& operands = call->arguments;
  if (operands.size() == 1) {
    const bool isDoubled = sign == "-" && operands[0]->isCallTo("-") && operands[0]->arguments.size() == 1;
    return isDoubled ? operands[0]->arguments[0] : call;
  }
  const double identity = sign == "+" || sign == "-" ? 0 : 1;
  if (isNumberLiteral(operands[1], identity)) return makeCast(operands[0], call->type);
  if ((sign == "+" || sign == "*") && isNumberLiteral(operands[0], identity))
    return makeCast(operands[1], call->type);
  return call;
}

ExpressionPtr simplify(const ExpressionPtr& expression, const Session& session) {
  return Simplifier(session).simplified(expression, NullIs::Null);
}

ExpressionPtr simplifyCondition(const ExpressionPtr& condition, const Session& session) {
  ExpressionPtr simpler = Simplifier(session).simplified(condition, NullIs::False);
  if (!simpler->isCallTo("AND") || !isDeterministic(*simpler)) return simpler;
  for (const ExpressionPtr& term : simpler->arguments) {
    const ExpressionPtr opposite = pushNotInto(term);
    const auto contradicts = [&](const ExpressionPtr& other) { return sameExpression(*other, *opposite); };
    if (std::ranges::any_of(simpler->arguments, contradicts)) return makeTruth(false, condition->span);
  }
  return simpler;
}

}  // namespace weir
