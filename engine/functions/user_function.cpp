#include "engine/functions/user_function.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/expr/coercion.h"
#include "engine/expr/kernels.h"
#include "engine/sql/parser.h"

namespace weir {
namespace {

void fitArguments(Expressions& arguments, const UserFunction& function, const UserSignature& signature,
                  Span span) {
  const auto fits = [](const ExpressionPtr& argument, const Field& parameter) {
    return argument->type.kind == TypeKind::Null || isAssignable(argument->type, parameter.type);
  };
  if (!std::ranges::equal(arguments, signature.parameters, fits)) {
    std::vector<std::string> parameters;
    for (const Field& parameter : signature.parameters)
      parameters.push_back(parameter.name + " " + parameter.type.toString());
    throwInvalid(span, fmt::format("{} cannot take these arguments", function.upperName),
                 fmt::format("it is {}({})", function.upperName, join(parameters, ", ")));
  }
  for (size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = makeCast(arguments[i], signature.parameters[i].type);
}

template <class Action>
Value blamingCall(Span span, const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    if (error.diagnostic.location.path.empty()) error.diagnostic.location = span.locate();
    throw;
  }
}

ExpressionPtr bindUserScalar(Call& call) {
  const auto& function = static_cast<const UserScalar&>(call.function);
  fitArguments(call.arguments, function, function.signature, call.span);
  return call.returning(function.signature.result);
}

KernelPtr compileUserScalar(const Expression& call, const Session& session) {
  const auto* function = static_cast<const UserScalar*>(call.function);
  return nullAwareKernel(call, session,
                         [function, span = call.span](Arguments arguments, Environment& environment) {
                           return blamingCall(span, [&] { return function->body(arguments, environment); });
                         });
}

class UserAggregateKernel final : public AggregateKernel {
 public:
  UserAggregateKernel(const UserAggregate::Steps& steps, Span span) : steps_(steps), span_(span) {}

  Value initialValue() const override { return steps_.initial; }
  void add(Partial& partial, RowView arguments) const override {
    partial.value = blamingCall(span_, [&] { return steps_.add(partial.value, arguments); });
  }
  void retract(Partial& partial, RowView arguments) const override {
    partial.value = blamingCall(span_, [&] { return steps_.retract(partial.value, arguments); });
  }
  void merge(Partial& partial, const Partial& other) const override {
    partial.value = blamingCall(span_, [&] { return steps_.merge(partial.value, other.value); });
  }
  Value result(const Partial& partial) const override {
    return blamingCall(span_, [&] { return steps_.result(partial.value); });
  }

 private:
  const UserAggregate::Steps& steps_;
  Span span_;
};

DataType bindUserAggregate(AggregateBinding& binding) {
  const auto& function = static_cast<const UserAggregate&>(*binding.call.function);
  fitArguments(binding.call.arguments, function, function.signature, binding.call.span);
  return function.signature.result;
}

AggregateKernelPtr compileUserAggregate(const AggregateCall& call, bool retracts) {
  const auto& function = static_cast<const UserAggregate&>(*call.function);
  if (retracts && !function.steps.retract) {
    throwInvalid(call.span,
                 fmt::format("{} has no `retract`, but rows are taken back here", function.upperName));
  }
  return std::make_unique<UserAggregateKernel>(function.steps, call.span);
}

}  // namespace

UserFunction::UserFunction(std::string_view written)
    : upperName(absl::AsciiStrToUpper(std::string(written))) {
  if (findScalarFunction(upperName) != nullptr || findAggregateFunction(upperName) != nullptr)
    throwInvalid(Location{}, fmt::format("Flink's own {} would hide a function of that name", upperName));
}

UserScalar::UserScalar(std::string_view written, UserSignature signature, Body body, bool isDeterministic)
    : UserFunction(written),
      ScalarFunction{upperName, upperName, {}, bindUserScalar, compileUserScalar, isDeterministic},
      signature(std::move(signature)),
      body(std::move(body)) {}

UserAggregate::UserAggregate(std::string_view written, UserSignature signature, Steps steps)
    : UserFunction(written),
      AggregateFunction{
          upperName, upperName, {}, bindUserAggregate, compileUserAggregate, steps.merge != nullptr},
      signature(std::move(signature)),
      steps(std::move(steps)) {}

const AggregateFunction* findAnyAggregate(std::string_view name, const Session& session) {
  const AggregateFunction* builtIn = findAggregateFunction(name);
  return builtIn != nullptr ? builtIn : findUserFunction<UserAggregate>(name, session);
}

DataType typeFromText(std::string_view text) {
  const SourceFile file{.text = fmt::format("CAST(NULL AS {})", text)};
  try {
    const ast::ExprPtr parsed = parseExpression(file);
    if (const auto* cast = std::get_if<ast::Cast>(&parsed->node)) return cast->type;
  } catch (const Error& error) {
    throwInvalid(Location{}, fmt::format("`{}` is not a type: {}", text, error.diagnostic.message),
                 error.diagnostic.hint);
  }
  throwInvalid(Location{}, fmt::format("`{}` is not a type", text));
}

std::vector<Field> fieldsFromText(std::string_view text) {
  if (text.empty()) return {};
  return *typeFromText(fmt::format("ROW<{}>", text)).children;
}

}  // namespace weir
