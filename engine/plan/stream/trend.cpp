#include "engine/plan/stream/trend.h"

#include <algorithm>

namespace weir {
namespace {

Trend trendOfValue(const Expression& value, const std::vector<Trend>& input, Trend otherwise) {
  if (value.isCallTo("CAST")) return trendOfValue(*value.arguments[0], input, otherwise);
  return value.isColumn() ? input[value.column] : otherwise;
}

/// Whether an update can make a row fail the condition. Flink looks only at bare columns in plain
/// comparisons, at the first two operands of AND and OR, and not at which side a column is on.
bool canTurnFalse(const Expression& condition, const std::vector<Trend>& input) {
  const Expressions& operands = condition.arguments;
  if (condition.isColumn() || condition.isCallTo("CAST"))
    return trendOfValue(condition, input, Trend::Constant) != Trend::Constant;
  const auto isAnyOf = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return condition.isCallTo(name); });
  };
  if (isAnyOf({"AND", "OR"})) return canTurnFalse(*operands[0], input) || canTurnFalse(*operands[1], input);
  if (isAnyOf({"NOT", "IS TRUE", "IS NOT TRUE", "IS NULL", "IS NOT NULL"}))
    return canTurnFalse(*operands[0], input);
  if (!isAnyOf({">", ">=", "<", "<=", "=", "<>"})) return false;
  // Flink has made `x < CASE WHEN c THEN a ELSE b END` into `c AND x < a OR x < b`.
  const auto choice =
      std::ranges::find_if(operands, [](const ExpressionPtr& operand) { return operand->isCallTo("CASE"); });
  if (choice != operands.end()) {
    const Expressions& parts = (*choice)->arguments;
    const auto canFailWith = [&](const ExpressionPtr& value) {
      Expressions compared = operands;
      compared[static_cast<size_t>(choice - operands.begin())] = value;
      return canTurnFalse(*withArguments(condition, std::move(compared)), input);
    };
    return canTurnFalse(*parts[0], input) || canFailWith(parts[1]) ||
           (parts.size() == 3 && canFailWith(parts[2]));
  }
  const Trend safe = isAnyOf({">", ">="})   ? Trend::Rising
                     : isAnyOf({"<", "<="}) ? Trend::Falling
                                            : Trend::Constant;
  return std::ranges::any_of(operands, [&](const ExpressionPtr& operand) {
    const Trend trend = trendOfValue(*operand, input, Trend::Constant);
    return trend != Trend::Constant && trend != safe;
  });
}

Trend trendOverInserts(const AggregateCall& call, const Bounds& bounds) {
  if (call.name() == "COUNT" || call.name() == "MAX") return Trend::Rising;
  if (call.name() == "MIN") return Trend::Falling;
  if (call.name() != "SUM" && call.name() != "$SUM0") return Trend::Any;
  if (bounds.isNeverNegative()) return Trend::Rising;
  return bounds.isNeverPositive() ? Trend::Falling : Trend::Any;
}

}  // namespace

Trends uniformTrends(size_t width, Trend trend) { return std::vector(width, trend); }

Trends keyedTrends(size_t width, const ColumnIndexes& key) {
  std::vector trends(width, Trend::Any);
  for (const size_t column : key) trends[column] = Trend::Constant;
  return trends;
}

bool areConstant(const Trends& trends) {
  return trends && areConstant(trends, columnRange(0, trends->size()));
}

bool areConstant(const Trends& trends, const ColumnIndexes& columns) {
  return trends &&
         std::ranges::all_of(columns, [&](size_t column) { return (*trends)[column] == Trend::Constant; });
}

Trends opaqueTrends(const Trends& input, size_t width) {
  return input ? uniformTrends(width, areConstant(input) ? Trend::Constant : Trend::Any) : std::nullopt;
}

Trends calcTrends(const Trends& input, const Expressions& conditions, const Expressions& projections) {
  if (!input || areConstant(input)) return opaqueTrends(input, projections.size());
  for (size_t i = 0; i < std::min<size_t>(conditions.size(), 2); ++i) {
    if (canTurnFalse(*conditions[i], *input)) return uniformTrends(projections.size(), Trend::Any);
  }
  std::vector<Trend> trends;
  for (const ExpressionPtr& value : projections) trends.push_back(trendOfValue(*value, *input, Trend::Any));
  return trends;
}

Trends aggregateTrends(const Trends& input, const ColumnIndexes& keys, const AggregateCalls& calls,
                       const std::vector<Bounds>& arguments) {
  if (!areConstant(input, keys)) return std::nullopt;
  std::vector trends(keys.size(), Trend::Constant);
  for (size_t i = 0; i < calls.size(); ++i) {
    const AggregateCall& call = calls[i];
    const Trend trend = trendOverInserts(call, arguments[i]);
    const bool holds =
        areConstant(input) || (call.name() == "COUNT" && call.arguments.size() <= 1) ||
        (call.arguments.size() == 1 && trendOfValue(*call.arguments[0], *input, Trend::Any) == trend);
    trends.push_back(holds ? trend : Trend::Any);
  }
  return trends;
}

}  // namespace weir
