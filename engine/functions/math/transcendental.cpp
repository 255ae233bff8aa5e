#include <cmath>
#include <numbers>

#include "engine/expr/kernels.h"
#include "engine/functions/arguments.h"
#include "engine/functions/families.h"

namespace weir {
namespace {

template <size_t kLeast, size_t kMost = kLeast>
ExpressionPtr bindOnDoubles(Call& call) {
  call.requireCount(kLeast, kMost);
  for (size_t i = 0; i < call.size(); ++i) requireFamily(call, i, Family::Number);
  return call.returningNullIfAnyNull(DataType::of(TypeKind::Double));
}

ExpressionPtr bindAtan2(Call& call) {
  ExpressionPtr bound = bindOnDoubles<2>(call);
  if ((call.type(0).kind == TypeKind::Decimal) != (call.type(1).kind == TypeKind::Decimal))
    call.reject("Flink needs both to be DECIMAL, or neither; CAST them to DOUBLE");
  return bound;
}

KernelPtr unaryDoubleKernel(const Expression& call, const Session& session, double (*function)(double)) {
  return strictKernel(*withArgumentsAs(call, call.type), session, [function](const Value& number) {
    return Value::floating(function(number.asFloating()));
  });
}

template <double (*kFunction)(double)>
KernelPtr ofOneDouble(const Expression& call, const Session& session) {
  return unaryDoubleKernel(call, session, kFunction);
}

template <double (*kFunction)(double, double)>
KernelPtr ofTwoDoubles(const Expression& call, const Session& session) {
  return strictKernel(*withArgumentsAs(call, call.type), session, [](const Value& left, const Value& right) {
    return Value::floating(kFunction(left.asFloating(), right.asFloating()));
  });
}

/// C gives 1 for 1 to the power of NaN or infinity.
double javaPower(double base, double exponent) {
  return std::abs(base) == 1 && !std::isfinite(exponent) ? std::nan("") : std::pow(base, exponent);
}

double squareRoot(double number) { return std::pow(number, 0.5); }
double logarithm(double base, double number) { return std::log(number) / std::log(base); }
double binaryLogarithm(double number) { return logarithm(2, number); }
double cotangent(double angle) { return 1 / std::tan(angle); }
double toDegrees(double radians) { return radians * (180 / std::numbers::pi); }
double toRadians(double degrees) { return degrees * (std::numbers::pi / 180); }

KernelPtr compileLog(const Expression& call, const Session& session) {
  return call.arguments.size() == 1 ? ofOneDouble<::log>(call, session)
                                    : ofTwoDoubles<logarithm>(call, session);
}

ExpressionPtr bindMathConstant(Call& call) {
  call.requireCount(0);
  return call.returning(DataType::of(TypeKind::Double).notNull());
}

KernelPtr compileMathConstant(const Expression& call, const Session& session) {
  const double value = call.isCallTo("PI") ? std::numbers::pi : std::numbers::e;
  return compile(*makeLiteral(Value::floating(value), call.type, call.span), session);
}

constexpr ScalarFunction kTranscendentalFunctions[] = {
    {"POWER", "POWER(base, exponent)", "The base raised to the exponent.", bindOnDoubles<2>,
     ofTwoDoubles<javaPower>},
    {"SQRT", "SQRT(number)", "The square root; NaN below zero.", bindOnDoubles<1>, ofOneDouble<squareRoot>},
    {"EXP", "EXP(number)", "e raised to the number.", bindOnDoubles<1>, ofOneDouble<::exp>},
    {"LN", "LN(number)", "The natural logarithm.", bindOnDoubles<1>, ofOneDouble<::log>},
    {"LOG", "LOG([base, ]number)", "The logarithm, natural unless a base is given.", bindOnDoubles<1, 2>,
     compileLog},
    {"LOG2", "LOG2(number)", "The logarithm to base 2.", bindOnDoubles<1>, ofOneDouble<binaryLogarithm>},
    {"LOG10", "LOG10(number)", "The logarithm to base 10.", bindOnDoubles<1>, ofOneDouble<::log10>},
    {"SIN", "SIN(radians)", "The sine.", bindOnDoubles<1>, ofOneDouble<::sin>},
    {"COS", "COS(radians)", "The cosine.", bindOnDoubles<1>, ofOneDouble<::cos>},
    {"TAN", "TAN(radians)", "The tangent.", bindOnDoubles<1>, ofOneDouble<::tan>},
    {"COT", "COT(radians)", "The cotangent.", bindOnDoubles<1>, ofOneDouble<cotangent>},
    {"ASIN", "ASIN(number)", "The arc sine.", bindOnDoubles<1>, ofOneDouble<::asin>},
    {"ACOS", "ACOS(number)", "The arc cosine.", bindOnDoubles<1>, ofOneDouble<::acos>},
    {"ATAN", "ATAN(number)", "The arc tangent.", bindOnDoubles<1>, ofOneDouble<::atan>},
    {"ATAN2", "ATAN2(y, x)", "The angle of the point (x, y).", bindAtan2, ofTwoDoubles<::atan2>},
    {"SINH", "SINH(number)", "The hyperbolic sine.", bindOnDoubles<1>, ofOneDouble<::sinh>},
    {"COSH", "COSH(number)", "The hyperbolic cosine.", bindOnDoubles<1>, ofOneDouble<::cosh>},
    {"TANH", "TANH(number)", "The hyperbolic tangent.", bindOnDoubles<1>, ofOneDouble<::tanh>},
    {"DEGREES", "DEGREES(radians)", "The angle in degrees.", bindOnDoubles<1>, ofOneDouble<toDegrees>},
    {"RADIANS", "RADIANS(degrees)", "The angle in radians.", bindOnDoubles<1>, ofOneDouble<toRadians>},
    {"PI", "PI()", "3.141592653589793.", bindMathConstant, compileMathConstant},
    {"E", "E()", "2.718281828459045.", bindMathConstant, compileMathConstant},
};

}  // namespace

FunctionList transcendentalFunctions() { return kTranscendentalFunctions; }

}  // namespace weir
