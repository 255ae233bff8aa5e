#include <fmt/core.h>

#include <algorithm>

#include "engine/base/error.h"
#include "engine/expr/coercion.h"
#include "engine/expr/kernels.h"
#include "engine/expr/missing_item.h"
#include "engine/functions/arguments.h"
#include "engine/functions/families.h"
#include "engine/functions/operators/equality.h"
#include "engine/functions/operators/quirk_marker.h"

namespace weir {
namespace {

/// Conditions and results in turn, then the result for none. Evaluates only what it needs.
class BranchKernel final : public CallKernel {
 public:
  using CallKernel::CallKernel;

  Value evaluate(RowView row, Environment& environment) const override {
    for (size_t i = 0; i + 1 < operands_.size(); i += 2) {
      if (operands_[i].evaluate(row, environment).isTrue())
        return operands_[i + 1].evaluate(row, environment);
    }
    return operands_.back().evaluate(row, environment);
  }
};

KernelPtr compileBranches(const Expression& call, const Session& session) {
  return std::make_shared<BranchKernel>(call, session);
}

DataType typeOfResults(const Call& call, const Expressions& results) {
  const std::vector<DataType> types = typesOf(results);
  if (const std::optional<DataType> type = commonType(types)) return *type;
  for (size_t count = 2; count <= types.size(); ++count) {
    const std::optional<DataType> before = commonType({types.data(), count - 1});
    if (!before || commonType({types.data(), count})) continue;
    throwInvalid(
        results[count - 1]->span,
        fmt::format("this result of {} is {}, but an earlier one is {}", call.function.name,
                    types[count - 1].withNullable(true).toString(), before->withNullable(true).toString()),
        "CAST the results to one type");
  }
  throwInvalid(call.span, fmt::format("every result of this {} is a bare NULL", call.function.name),
               "give one a type, as in CAST(NULL AS INT)");
}

ExpressionPtr bindCase(Call& call) {
  if (call.size() % 2 == 0) call.reject();
  const auto isResult = [&](size_t i) { return i % 2 == 1 || i + 1 == call.size(); };
  Expressions results;
  for (size_t i = 0; i < call.size(); ++i) {
    if (isResult(i)) {
      results.push_back(call.arguments[i]);
    } else if (!isAssignable(call.type(i), DataType::of(TypeKind::Boolean))) {
      throwInvalid(call.arguments[i]->span,
                   fmt::format("WHEN needs a condition, but this is {}", call.type(i).toString()),
                   "compare it with something");
    }
  }
  const DataType type = typeOfResults(call, results);
  for (size_t i = 0; i < call.size(); ++i)
    call.castArgument(i, isResult(i) ? type : DataType::of(TypeKind::Boolean));
  return call.returning(type);
}

ExpressionPtr bindIf(Call& call) {
  requireFamilies(call, {Family::Boolean, Family::Any, Family::Any});
  const DataType first = call.type(1);
  if (first.children || first.isInterval()) call.reject("IF cannot give this type; use CASE WHEN");
  const DataType common = typeOfResults(call, {call.arguments[1], call.arguments[2]});
  // Of two timestamps, Flink takes the type of the first.
  const DataType& type = first.isTimestamp() ? first : common;
  call.castArgument(1, type);
  call.castArgument(2, type);
  return call.returningNullIfAnyNull(type);
}

ExpressionPtr bindNullIf(Call& call) {
  call.requireCount(2);
  rejectBareNull(call, 0);
  ExpressionPtr same = makeCall("=", call.arguments, call.session, call.span);
  return makeCall("CASE", {std::move(same), makeLiteral({}, DataType(), call.span), call.arguments[0]},
                  call.session, call.span);
}

ExpressionPtr bindFirstKnown(Call& call) {
  const DataType type = unifyArguments(call);
  return call.returning(type.withNullable(std::ranges::all_of(typesOf(call.arguments), &DataType::nullable)));
}

ExpressionPtr bindCoalesce(Call& call) {
  call.requireCount(1, SIZE_MAX);
  const ExpressionPtr written = bindFirstKnown(call);
  Expressions arguments = written->arguments;
  for (size_t i = 0; i + 1 < arguments.size(); ++i) {
    if (isRequiredField(*arguments[i])) arguments[i] = hidingNullRow(arguments[i], call.session);
  }
  return arguments == written->arguments ? written : withArguments(*written, std::move(arguments));
}

ExpressionPtr bindIfNull(Call& call) {
  call.requireCount(2);
  return bindFirstKnown(call);
}

/// Unlike CASE, these are functions in Flink: a later argument can fail although it is not needed.
KernelPtr compileCoalesce(const Expression& call, const Session& session) {
  if (call.arguments.size() == 2) {
    return nullAwareKernel(call, session, [](const Value& first, const Value& second) {
      return first.isNull() ? second : first;
    });
  }
  return nullAwareKernel(call, session, [](Arguments values) {
    const auto present = std::ranges::find_if_not(values, &Value::isNull);
    return present == values.end() ? Value() : *present;
  });
}

/// The arguments keep their own types, as Flink converts only numbers, and does that in the function.
ExpressionPtr bindExtreme(Call& call) {
  call.requireCount(1, SIZE_MAX);
  rejectBareNulls(call);
  Call unified = call;
  const DataType type = unifyArguments(unified);
  if (type.children || type.isBinary()) call.reject("Flink cannot order values of this type here");
  return call.returningNullIfAnyNull(type);
}

KernelPtr compileExtreme(const Expression& call, const Session& session) {
  std::vector<bool> failsOnNull;
  Expressions converted;
  for (const ExpressionPtr& argument : call.arguments) {
    const DataType& given = argument->type;
    converted.push_back(given.isNumber() ? makeCast(argument, call.type) : argument);
    if (given.isTimestamp() && !call.type.isTimestamp()) {
      throwFailed(call.span,
                  fmt::format("Flink's code generator crashes on {} of a timestamp and a {}",
                              call.function->name, call.type.withNullable(true).toString()),
                  "CAST the arguments to one type");
    }
    failsOnNull.push_back(given.kind == TypeKind::Decimal && given.notNull() != call.type.notNull());
  }
  return nullAwareKernel(
      *withArguments(call, std::move(converted)), session,
      [failsOnNull, type = call.type, isGreatest = call.isCallTo("GREATEST"),
       span = call.span](Arguments values) {
        if (const auto null = std::ranges::find_if(values, &Value::isNull); null != values.end()) {
          if (!failsOnNull[static_cast<size_t>(null - values.begin())]) return Value();
          throwFailed(span, "Flink's GREATEST and LEAST crash on a NULL DECIMAL that they have to convert",
                      fmt::format("this is a bug in Flink: CAST the argument to {} yourself, or COALESCE it",
                                  type.withNullable(true).toString()));
        }
        return *std::ranges::min_element(values, [&](const Value& left, const Value& right) {
          return std::is_lt(isGreatest ? compareAsJava(right, left, type) : compareAsJava(left, right, type));
        });
      });
}

constexpr ScalarFunction kConditionalFunctions[] = {
    {"CASE", "CASE [value] WHEN a THEN result ... [ELSE result] END",
     "The result of the first branch that holds.", bindCase, compileBranches},
    {"IF", "IF(condition, a, b)", "a if the condition is TRUE, and otherwise b.", bindIf, compileBranches},
    {"COALESCE", "COALESCE(a, b, ...)", "The first value that is not NULL.", bindCoalesce, compileCoalesce},
    {"IFNULL", "IFNULL(value, fallback)", "The value, or the fallback if it is NULL.", bindIfNull,
     compileCoalesce},
    {"NULLIF", "NULLIF(a, b)", "NULL if the two are equal, and otherwise a.", bindNullIf},
    {"GREATEST", "GREATEST(a, b, ...)", "The greatest value, or NULL if any is NULL.", bindExtreme,
     compileExtreme},
    {"LEAST", "LEAST(a, b, ...)", "The least value, or NULL if any is NULL.", bindExtreme, compileExtreme},
};

}  // namespace

FunctionList conditionalFunctions() { return kConditionalFunctions; }

}  // namespace weir
