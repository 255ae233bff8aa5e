#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/error.h"
#include "engine/expr/coercion.h"
#include "engine/expr/kernels.h"
#include "engine/functions/arguments.h"
#include "engine/functions/temporal/temporal_functions.h"
#include "engine/functions/temporal/time_unit.h"
#include "engine/types/date_time.h"
#include "engine/types/number_text.h"

namespace weir {
namespace {

constexpr Quirk kTimestampDiffOverflows{
    "timestampdiff-overflows",
    "TIMESTAMPDIFF gives an INT, which wraps round after 35 minutes of microseconds, 24 days of milliseconds "
    "or 68 years of seconds or weeks. Count in a longer unit."};

[[noreturn]] void rejectUnit(const Call& call, std::string hint) {
  throwInvalid(call.span,
               fmt::format("{} cannot count {} in {}", call.function.name,
                           call.type(2).withNullable(true).toString(), symbolOf(*call.arguments[0])),
               std::move(hint));
}

/// Short for `time + count * INTERVAL '1' unit`, so that watermarks and interval joins see through it.
ExpressionPtr bindTimestampAdd(Call& call) {
  requireFamilies(call, {Family::Any, Family::Integer, Family::DateTime});
  const TimeUnit unit = timeUnitOf(*call.arguments[0]);
  if (lengthOf(unit) == 0) rejectUnit(call, "use a unit from MILLISECOND to YEAR");
  if (call.type(2).kind == TypeKind::Date && unit < TimeUnit::Day) {
    if (unit == TimeUnit::Millisecond) rejectUnit(call, "cast the date to TIMESTAMP(3) first");
    call.castArgument(2, DataType::timestamp(6));
  } else if (unit == TimeUnit::Millisecond && call.type(2).precision < 3) {
    call.castArgument(2, {.kind = call.type(2).kind, .precision = 3});
  }
  const DataType intervalType = isCountedInMonths(unit)
                                    ? DataType::of(TypeKind::IntervalYearMonth)
                                    : DataType{.kind = TypeKind::IntervalDayTime, .precision = 3};
  const ExpressionPtr& count = call.arguments[1];
  const auto intervalOf = [&](Int128 units) {
    const int64_t length = wrapInteger(static_cast<int64_t>(units * lengthOf(unit)), intervalType.kind);
    return makeLiteral(Value::integer(length), intervalType, call.span);
  };
  const ExpressionPtr interval = count->isLiteral() && !count->literal.isNull()
                                     ? intervalOf(count->literal.asInteger())
                                     : makeCall("*", {intervalOf(1), count}, call.session, call.span);
  ExpressionPtr sum = makeCall("+", {call.arguments[2], interval}, call.session, call.span);
  if (unit >= TimeUnit::Day || sum->function != findScalarFunction("+")) return sum;
  return makeTypedCall(clockUnitSum(), sum->arguments, sum->type, sum->span);
}

ExpressionPtr bindTimestampDiff(Call& call) {
  requireFamilies(call, {Family::Any, Family::DateTime, Family::DateTime});
  const TimeUnit unit = timeUnitOf(*call.arguments[0]);
  if (unit > TimeUnit::Millennium || unit == TimeUnit::Decade)
    rejectUnit(call, "use a unit from NANOSECOND to YEAR");
  if (call.type(1).kind == TypeKind::Time || call.type(2).kind == TypeKind::Time) {
    if (unit >= TimeUnit::Month)
      throwUnsupported(call.span, "the months between a TIME and anything", "cast it to TIMESTAMP first");
    call.reject("cast a TIME to TIMESTAMP first");
  }
  if ((call.type(1).kind == TypeKind::TimestampLtz) != (call.type(2).kind == TypeKind::TimestampLtz)) {
    call.reject("a TIMESTAMP_LTZ can be compared only with another: cast one side");
  }
  return call.returningNullIfAnyNull(
      DataType::of(unit == TimeUnit::Nanosecond ? TypeKind::BigInt : TypeKind::Int));
}

KernelPtr compileTimestampDiff(const Expression& call, const Session& session) {
  const TimeUnit unit = timeUnitOf(*call.arguments[0]);
  // Weeks, and units under a second, are worked out from whole seconds in an INT.
  const bool isFromSeconds = unit < TimeUnit::Second || unit == TimeUnit::Week;
  const int64_t step = isFromSeconds ? kMsPerSecond : lengthOf(unit);
  const int64_t multiplier = unit == TimeUnit::Nanosecond    ? 1'000'000'000
                             : unit == TimeUnit::Microsecond ? 1'000'000
                             : unit == TimeUnit::Millisecond ? 1000
                                                             : 1;
  const int64_t divisor = unit == TimeUnit::Week ? lengthOf(unit) / kMsPerSecond : 1;
  return strictKernel(
      call, session,
      [=, kind = call.type.kind, where = call.span](Arguments arguments, Environment& environment) {
        const auto msOf = [](const Value& time) {
          return time.kind() == Value::Kind::Timestamp ? time.asTimestamp().ms : time.asInteger() * kMsPerDay;
        };
        const int64_t fromMs = msOf(arguments[1]);
        const int64_t toMs = msOf(arguments[2]);
        const int64_t distance = isCountedInMonths(unit) ? wholeMonthsBetween(fromMs, toMs)
                                                         : static_cast<int64_t>(Int128{toMs} - fromMs);
        const Int128 exact = Int128{distance / step} * multiplier;
        const int64_t wrapped = wrapInteger(static_cast<int64_t>(exact), kind);
        if (wrapped != exact) environment.reportQuirk(kTimestampDiffOverflows, where);
        return Value::integer(divisor == 1 ? wrapped : wrapped / divisor);
      });
}

ExpressionPtr bindOverlaps(Call& call) {
  call.requireCount(4);
  const auto apply = [&call](std::string_view name, Expressions arguments) {
    return makeCall(name, std::move(arguments), call.session, call.span);
  };
  const auto period = [&](size_t index) {
    requireFamily(call, index, Family::DateTime);
    const ExpressionPtr& one = call.arguments[index];
    const ExpressionPtr& given = call.arguments[index + 1];
    if (!given->type.isInterval()) requireFamily(call, index + 1, Family::DateTime);
    const ExpressionPtr other = given->type.isInterval() ? apply("+", {one, given}) : given;
    const ExpressionPtr isInOrder = apply("<=", {one, other});
    return std::pair(apply("CASE", {isInOrder, one, other}), apply("CASE", {isInOrder, other, one}));
  };
  const auto [leftStart, leftEnd] = period(0);
  const auto [rightStart, rightEnd] = period(2);
  return apply("AND", {apply(">=", {leftEnd, rightStart}), apply(">=", {rightEnd, leftStart})});
}

constexpr auto kDateArithmeticFunctions = std::to_array<ScalarFunction>({
    {"TIMESTAMPADD", "TIMESTAMPADD(unit, count, time)",
     "Adds that many units to a date, a time or a timestamp.", bindTimestampAdd},
    {"TIMESTAMPDIFF", "TIMESTAMPDIFF(unit, from, to)",
     "The whole units from one date or timestamp to another.", bindTimestampDiff, compileTimestampDiff},
    {"OVERLAPS", "(start, end) OVERLAPS (start, end)",
     "Whether two periods meet or overlap. An end may be an interval.", bindOverlaps},
});

}  // namespace

const ScalarFunction& clockUnitSum() {
  static const ScalarFunction sum = *findScalarFunction("+");
  return sum;
}

int64_t wholeMonthsBetween(int64_t fromMs, int64_t toMs) {
  const int64_t fromDays = floorDiv(fromMs, kMsPerDay);
  const int64_t toDays = floorDiv(toMs, kMsPerDay);
  const auto [early, late] = std::minmax(fromDays, toDays);
  const CivilDate first = toCivilDate(early);
  const CivilDate last = toCivilDate(late);
  int64_t months = (int64_t{last.year} - first.year) * 12 + last.month - first.month;
  if (addMonthsToDate(early, months) > late) --months;
  if (toDays < fromDays) months = -months;
  const bool fallsShort =
      addMonthsToDate(fromDays, months) == toDays && floorMod(toMs, kMsPerDay) < floorMod(fromMs, kMsPerDay);
  return fallsShort ? months - 1 : months;
}

FunctionList dateArithmeticFunctions() { return kDateArithmeticFunctions; }

}  // namespace weir
