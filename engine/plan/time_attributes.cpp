#include "engine/plan/time_attributes.h"

#include <algorithm>
#include <array>

#include "engine/functions/scalar_function.h"
#include "engine/functions/temporal/temporal_functions.h"

namespace weir {
namespace {

constexpr ScalarFunction kEventTimeMark{
    .name = "ROWTIME",
    .description = "Its argument, as an event-time attribute.",
    .bind = [](Call& call) { return call.returning(eventTimeType(call.type(0))); },
    .compile = [](const Expression& call,
                  const Session& session) { return compile(*call.arguments[0], session); }};

constexpr auto kTypedByAnOperand = std::to_array<std::string_view>(
    {"+", "-", "FLOOR TO", "CEIL TO", "CASE", "COALESCE", "IF", "IFNULL", "NULLIF", "GREATEST", "LEAST"});

}  // namespace

ExpressionPtr asEventTime(const ExpressionPtr& timestamp) {
  const Session anySession;
  Call call{kEventTimeMark, {timestamp}, timestamp->span, anySession};
  return kEventTimeMark.bind(call);
}

DataType eventTimeType(const DataType& declared) {
  return {.kind = declared.kind, .nullable = declared.nullable, .precision = 3};
}

TimeAttribute timeAttributeOf(const Expression& expression, const Schema& input) {
  if (expression.isColumn()) return input[expression.column].time;
  if (expression.function == &kEventTimeMark) return TimeAttribute::EventTime;
  return expression.isCallTo("PROCTIME") ? TimeAttribute::ProcessingTime : TimeAttribute::None;
}

TimeAttribute nominalTimeOf(const Expression& expression, const Schema& input) {
  const auto isCalled = [&](std::string_view name) { return expression.isCallTo(name); };
  if (!expression.type.isTimestamp() || expression.function == &clockUnitSum() ||
      std::ranges::none_of(kTypedByAnOperand, isCalled))
    return timeAttributeOf(expression, input);
  const auto first = std::ranges::find_if(expression.arguments, [](const ExpressionPtr& operand) {
    return operand->type.isTimestamp() && !(operand->isLiteral() && operand->literal.isNull());
  });
  return first == expression.arguments.end() ? TimeAttribute::None : nominalTimeOf(**first, input);
}

Schema projectedSchema(const Expressions& projections, const std::vector<std::string>& names,
                       const Schema& input) {
  Schema schema;
  for (size_t i = 0; i < projections.size(); ++i) {
    schema.push_back({names[i], projections[i]->type, timeAttributeOf(*projections[i], input)});
  }
  return schema;
}

}  // namespace weir
