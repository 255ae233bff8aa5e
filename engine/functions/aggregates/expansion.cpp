#include "engine/expr/coercion.h"
#include "engine/functions/aggregates/aggregate_function.h"
#include "engine/functions/operators/quirk_marker.h"
#include "engine/functions/scalar_function.h"

namespace weir {
namespace {

/// The arithmetic is in the arguments' own types, so it wraps round and loses digits where Flink's does.
class Expansion {
 public:
  Expansion(const AggregateCall& call, const std::function<ExpressionPtr(AggregateCall)>& add,
            const Session& session)
      : call_(call), add_(add), session_(session) {}

  ExpressionPtr sum() const {
    ExpressionPtr sum = aggregate("$SUM0", value());
    if (!call_.type.nullable) return sum;
    return scalar("CASE",
                  {scalar("=", {aggregate("COUNT", value()), integer(0)}), makeLiteral({}, call_.type), sum});
  }

  ExpressionPtr average() const {
    const ExpressionPtr sum = makeCast(aggregate("SUM", value()), call_.type);
    return makeCast(scalar("/", {sum, aggregate("COUNT", value())}), call_.type, call_.span);
  }

  ExpressionPtr spread() const {
    const ExpressionPtr sumOfSquares = aggregate("SUM", squared(value()));
    const ExpressionPtr sum = aggregate("SUM", value());
    const ExpressionPtr count = aggregate("COUNT", value());
    ExpressionPtr divisor = count;
    if (!call_.name().ends_with("_POP")) {
      divisor = scalar("CASE", {scalar("=", {count, integer(1)}), makeLiteral({}, count->type),
                                scalar("-", {count, integer(1)})});
    }
    ExpressionPtr result =
        scalar("/", {scalar("-", {sumOfSquares, scalar("/", {squared(sum), count})}), divisor});
    if (call_.name().starts_with("STDDEV"))
      result = scalar("POWER", {result, makeLiteral(Value::decimal({5, 1}), DataType::decimal(2, 1))});
    result = makeCast(result, call_.type, call_.span);
    const bool hidesNull = result->type.nullable && !call_.type.nullable;
    return hidesNull ? hidingNull(result, BoundQuirk::SpreadOfOneValue, session_) : result;
  }

 private:
  const ExpressionPtr& value() const { return call_.arguments[0]; }

  static ExpressionPtr integer(int64_t number) {
    return makeLiteral(Value::integer(number), DataType::of(TypeKind::Int));
  }

  ExpressionPtr scalar(std::string_view name, Expressions arguments) const {
    return makeCall(name, std::move(arguments), session_, call_.span);
  }

  ExpressionPtr aggregate(std::string_view name, ExpressionPtr argument) const {
    AggregateCall part = call_;
    part.function = findAggregateFunction(name);
    part.arguments = {std::move(argument)};
    return add_(bindAggregate(std::move(part), call_.type.nullable, session_));
  }

  ExpressionPtr squared(const ExpressionPtr& number) const {
    const ExpressionPtr widened = makeCast(number, call_.type);
    return scalar("*", {widened, widened});
  }

  const AggregateCall& call_;
  const std::function<ExpressionPtr(AggregateCall)>& add_;
  const Session& session_;
};

}  // namespace

bool mustBeExpanded(const AggregateCall& call) { return call.function->compile == nullptr; }

ExpressionPtr expandAggregate(const AggregateCall& call,
                              const std::function<ExpressionPtr(AggregateCall)>& add,
                              const Session& session) {
  const Expansion expansion(call, add, session);
  if (call.name() == "SUM") return expansion.sum();
  if (call.name() == "AVG") return expansion.average();
  return mustBeExpanded(call) ? expansion.spread() : nullptr;
}

}  // namespace weir
