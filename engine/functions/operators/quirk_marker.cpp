#include "engine/functions/operators/quirk_marker.h"

#include "engine/expr/coercion.h"
#include "engine/expr/kernels.h"
#include "engine/expr/missing_item.h"
#include "engine/functions/families.h"

namespace weir {
namespace {

/// In the order of BoundQuirk.
constexpr Quirk kBoundQuirks[] = {
    {"week-and-quarter-intervals-are-short",
     "Flink reads INTERVAL '1' WEEK as one hour, and INTERVAL '1' QUARTER as one month. Write INTERVAL '7' "
     "DAY "
     "or INTERVAL '3' MONTH."},
    {"in-list-is-cast",
     "Flink casts the values after IN to the type of the one before it, so the INT 1 is IN (1.5). CAST the "
     "value before IN to a wider type."},
    {"element-is-cut-to-fit",
     "Flink casts the value to the array's element type, and for ARRAY['a', 'bc'] that cuts it to two "
     "characters. Write CAST(ARRAY[...] AS ARRAY<STRING>), or use IN."},
    {"unmatched-row-is-not-null",
     "In MATCH_RECOGNIZE, a NOT NULL column of a row that the match lacks is not NULL in Flink: IS NULL is "
     "false, and a measure shows '' or -1. Use COALESCE, or test the variable's COUNT."},
    {"filtered-listagg-is-empty",
     "Where a FILTER lets no row through, LISTAGG of a NOT NULL column gives '' in Flink, and not NULL. "
     "Write "
     "LISTAGG(CASE WHEN ... THEN ... END)."},
    {"spread-of-one-value-is-minus-one",
     "For a single value of a NOT NULL column, STDDEV_SAMP and VAR_SAMP give -1 in Flink, and not NULL. "
     "Write "
     "CASE WHEN COUNT(*) > 1 THEN ... END."},
    {"field-of-null-row-is-not-null",
     "In COALESCE and as a join's key, a NOT NULL field of a ROW that is NULL is '' or -1 in Flink. Use "
     "IFNULL, or test the ROW first."},
    {"missing-element-is-not-null",
     "ELEMENT of an empty or NULL array whose elements are NOT NULL is not NULL in Flink: it is '' or -1. "
     "Test CARDINALITY first."},
    {"split-result-is-not-null",
     "Under 'table.optimizer.distinct-agg.split.enabled', an aggregate of a NOT NULL column can have no "
     "value between "
     "two updates, and is then '' or -1 in Flink. CAST the column to a type that may be NULL, or turn the "
     "split off."},
};

ExpressionPtr bindQuirkByName(Call& call) { call.reject(); }

KernelPtr compileQuirkMarker(const Expression& call, const Session& session) {
  return nullAwareKernel(call, session, [span = call.span](Arguments arguments, Environment& environment) {
    if (arguments[1].isTrue()) environment.reportQuirk(kBoundQuirks[arguments[2].asInteger()], span);
    return arguments[0];
  });
}

constexpr ScalarFunction kQuirkMarker[] = {
    {"MARK QUIRK", "", "Its first argument, with a warning if the second holds.", bindQuirkByName,
     compileQuirkMarker},
};

/// `value` is NULL where `cause` is.
ExpressionPtr hidingNullOf(const ExpressionPtr& value, const ExpressionPtr& cause, BoundQuirk quirk,
                           const Session& session) {
  const ExpressionPtr marked = markQuirk(value, makeCall("IS NULL", {cause}, session), quirk, session);
  if (marked == value) return value;
  return makeTypedCall(kQuirkMarker[0], marked->arguments, value->type.notNull(), value->span);
}

}  // namespace

ExpressionPtr markQuirk(ExpressionPtr value, ExpressionPtr condition, BoundQuirk quirk,
                        const Session& session) {
  if (const std::optional<Value> holds = constantValue(*condition, session); holds && !holds->isTrue())
    return value;
  const Expression& marked = *value;
  const ExpressionPtr number =
      makeLiteral(Value::integer(static_cast<int64_t>(quirk)), DataType::of(TypeKind::Int));
  return makeTypedCall(kQuirkMarker[0], {std::move(value), std::move(condition), number}, marked.type,
                       marked.span);
}

ExpressionPtr hidingNull(const ExpressionPtr& value, BoundQuirk quirk, const Session& session) {
  return hidingNullOf(value, value, quirk, session);
}

ExpressionPtr hidingNullRow(const ExpressionPtr& field, const Session& session) {
  ExpressionPtr row = field;
  while (isRequiredField(*row)) row = row->arguments[0];
  return hidingNullOf(field, row, BoundQuirk::FieldOfNullRow, session);
}

std::optional<BoundQuirk> findHiddenNull(const Expression& expression) {
  const Expressions& arguments = expression.arguments;
  if (expression.function == kQuirkMarker && !expression.type.nullable && arguments[0]->type.nullable)
    return static_cast<BoundQuirk>(arguments[2]->literal.asInteger());
  for (const ExpressionPtr& argument : arguments) {
    if (const std::optional<BoundQuirk> quirk = findHiddenNull(*argument)) return quirk;
  }
  return std::nullopt;
}

ExpressionPtr fillerIfNull(const ExpressionPtr& value, BoundQuirk quirk, const Session& session) {
  const ExpressionPtr isMissing = makeCall("IS NULL", {value}, session, value->span);
  const ExpressionPtr filler = markQuirk(makeLiteral(fillerOf(value->type), value->type, value->span),
                                         makeLiteral(Value::boolean(true), isMissing->type), quirk, session);
  return makeTypedCall(*findScalarFunction("CASE"), {isMissing, filler, value}, value->type, value->span);
}

ExpressionPtr makeLossyCast(const ExpressionPtr& operand, const DataType& type, BoundQuirk quirk,
                            const Session& session) {
  ExpressionPtr cast = makeCast(operand, type);
  const bool canCompare =
      (operand->type.isText() && type.isText()) || (operand->type.isNumber() && type.isExactNumber());
  if (!canCompare || castChangesNothing(operand->type, type) || !isDeterministic(*operand)) return cast;
  return markQuirk(cast, makeCall("<>", {operand, cast}, session, operand->span), quirk, session);
}

FunctionList quirkMarkerFunctions() { return kQuirkMarker; }

}  // namespace weir
