#include <fmt/core.h>

#include <array>
#include <cmath>

#include "engine/base/error.h"
#include "engine/expr/coercion.h"
#include "engine/expr/kernel.h"
#include "engine/expr/runtime_mode.h"
#include "engine/functions/aggregates/aggregate_function.h"

namespace weir {
namespace {

/// The arguments are the value, a fraction or an array of them, and perhaps a frequency. The Partial's
/// value holds the fractions of the first row.
class PercentileKernel final : public AggregateKernel {
 public:
  explicit PercentileKernel(Span span) : span_(span) {}

  void add(Partial& partial, RowView arguments) const override {
    if (partial.value.isNull()) {
      partial.value = arguments[1];
      for (const Value& fraction : fractionsOf(partial)) requireFraction(fraction.asFloating());
    }
    change(partial, arguments, 1);
  }

  void retract(Partial& partial, RowView arguments) const override { change(partial, arguments, -1); }

  void merge(Partial& partial, const Partial& other) const override {
    if (partial.value.isNull()) partial.value = other.value;
    const Remembered* others = other.rememberedIfAny();
    if (others == nullptr) return;
    for (const auto& [value, count] : others->counts) tally(partial, value, count);
  }

  Value result(const Partial& partial) const override {
    if (partial.value.isNull() || partial.count <= 0 || fractionsOf(partial).empty()) return {};
    Row results;
    for (const Value& fraction : fractionsOf(partial)) {
      const double position = fraction.asFloating() * static_cast<double>(partial.count - 1) + 1;
      results.push_back(Value::floating(valueAt(partial.rememberedIfAny()->counts, position)));
    }
    return partial.value.kind() == Value::Kind::List ? Value::list(std::move(results)) : results[0];
  }

 private:
  static RowView fractionsOf(const Partial& partial) {
    return partial.value.kind() == Value::Kind::List ? partial.value.items() : RowView(&partial.value, 1);
  }

  void requireFraction(double fraction) const {
    if (fraction < 0 || fraction > 1)
      throwFailed(span_, fmt::format("PERCENTILE needs a fraction from 0 to 1, and got {}", fraction));
  }

  static void change(Partial& partial, RowView arguments, int64_t sign) {
    const int64_t frequency = arguments.size() == 3 ? arguments[2].asInteger() : 1;
    if (!arguments[0].isNull() && frequency > 0) tally(partial, arguments[0], sign * frequency);
  }

  static void tally(Partial& partial, const Value& value, int64_t times) {
    changeCount(partial.remembered().counts, value, times);
    __builtin_add_overflow(partial.count, times, &partial.count);  // Wraps round, as Java does.
  }

  /// Interpolates between the values on either side of `position`, which counts from 1.
  static double valueAt(const ValueCounts& counts, double position) {
    const double lower = std::floor(position);
    const double higher = std::ceil(position);
    auto entry = counts.begin();
    auto passed = static_cast<double>(entry->second);
    const auto hasNext = [&] { return std::next(entry) != counts.end(); };
    while (passed < lower && hasNext()) passed += static_cast<double>((++entry)->second);
    if (passed >= higher || !hasNext()) return entry->first.asFloating();
    return (higher - position) * entry->first.asFloating() +
           (position - lower) * std::next(entry)->first.asFloating();
  }

  Span span_;
};

DataType bindPercentile(AggregateBinding& binding) {
  binding.requireCount(2, 3);
  Expressions& arguments = binding.call.arguments;
  const bool isArray = binding.type(1).kind == TypeKind::Array;
  const DataType& fractionType = isArray ? binding.type(1).element() : binding.type(1);
  if (!binding.type(0).isNumber() || !fractionType.isNumber()) binding.reject();
  if (arguments.size() == 3 && !binding.type(2).isInteger()) binding.reject();
  if (fractionType.nullable || binding.type(1).nullable) binding.reject("the fraction must not be nullable");

  const DataType number = DataType::of(TypeKind::Double);
  const bool isConstant = !anyPart(*arguments[1], [](const Expression& part) { return part.isColumn(); });
  arguments[0] = makeCast(arguments[0], number);
  arguments[1] = makeCast(arguments[1], isArray ? DataType::array(number.notNull()) : number);
  if (isConstant && !isArray && isDeterministic(*arguments[1])) {
    const double fraction = evaluateConstant(*arguments[1], binding.session).asFloating();
    if (fraction < 0 || fraction > 1) {
      throwInvalid(binding.call.span,
                   fmt::format("PERCENTILE needs a fraction from 0 to 1, not {}", fraction),
                   "for the 95th percentile, write 0.95");
    }
  }
  return isArray ? DataType::array(number) : number;
}

DataType bindSpread(AggregateBinding& binding) {
  return binding.nullIfNoValues(averageType(binding.requireOneNumber()));
}

DataType bindApproximateCount(AggregateBinding& binding) {
  if (!isBatch(binding.session)) {
    throwInvalid(binding.call.span, "Flink has APPROX_COUNT_DISTINCT in batch mode only",
                 "use COUNT(DISTINCT ...)");
  }
  throwUnsupported(binding.call.span, "weir does not compute APPROX_COUNT_DISTINCT",
                   "use COUNT(DISTINCT ...)");
}

constexpr std::array kStatisticalAggregates = {
    AggregateFunction{"STDDEV_POP", "STDDEV_POP([DISTINCT] number)",
                      "The standard deviation of a population.", bindSpread, nullptr},
    AggregateFunction{"STDDEV_SAMP", "STDDEV_SAMP([DISTINCT] number)", "The standard deviation of a sample.",
                      bindSpread, nullptr},
    AggregateFunction{"STDDEV", "STDDEV([DISTINCT] number)", "The same as STDDEV_SAMP.", bindSpread, nullptr},
    AggregateFunction{"VAR_POP", "VAR_POP([DISTINCT] number)", "The variance of a population.", bindSpread,
                      nullptr},
    AggregateFunction{"VAR_SAMP", "VAR_SAMP([DISTINCT] number)", "The variance of a sample.", bindSpread,
                      nullptr},
    AggregateFunction{"VARIANCE", "VARIANCE([DISTINCT] number)", "The same as VAR_SAMP.", bindSpread,
                      nullptr},
    AggregateFunction{
        "PERCENTILE", "PERCENTILE(number, fraction or ARRAY[fractions] [, frequency])",
        "The exact percentile, interpolated between the two nearest values.", bindPercentile,
        [](const AggregateCall& call, bool) { return AggregateKernelPtr(new PercentileKernel(call.span)); }},
    AggregateFunction{"APPROX_COUNT_DISTINCT", "APPROX_COUNT_DISTINCT(value)",
                      "Refused by Flink in streaming mode, and unsupported in batch mode.",
                      bindApproximateCount, nullptr},
};

}  // namespace

AggregateList statisticalAggregates() { return kStatisticalAggregates; }

}  // namespace weir
