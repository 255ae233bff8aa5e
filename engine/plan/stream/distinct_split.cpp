#include "engine/plan/stream/distinct_split.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/expr/coercion.h"
#include "engine/functions/operators/quirk_marker.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

constexpr std::string_view kSplitKey = "table.optimizer.distinct-agg.split.enabled";

bool isOneOf(const AggregateCall& call, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, call.name()) != names.end();
}

bool canBeSplit(const AggregateCall& call) {
  return isOneOf(call, {"COUNT", "AVG", "MIN", "MAX", "SUM", "$SUM0"}) ||
         (isOneOf(call, {"FIRST_VALUE", "LAST_VALUE", "LISTAGG"}) && call.arguments.size() == 1);
}

bool needsBuckets(const AggregateCall& call) {
  return call.distinct || isOneOf(call, {"MIN", "MAX", "FIRST_VALUE", "LAST_VALUE"});
}

ExpressionPtr wholeNumber(int64_t number, TypeKind kind) {
  return makeLiteral(Value::integer(number), DataType::of(kind));
}

ExpressionPtr bucketOf(const ExpressionPtr& value, Span span, const Session& session) {
  using enum TypeKind;
  const DataType& type = value->type;
  if (!type.isText() && !type.isNumber() && type.kind != Boolean && type.kind != Date && type.kind != Time &&
      type.kind != Timestamp) {
    throwUnsupported(span, fmt::format("an aggregate of this type under '{}'", kSplitKey),
                     fmt::format("CAST the value to a STRING, or pass --set {}=false", kSplitKey));
  }
  const int64_t buckets =
      session.settings.integer("table.optimizer.distinct-agg.split.bucket-num").value_or(1024);
  return makeCall("MOD", {makeCall("HASH_CODE", {value}, session, span), wholeNumber(buckets, Int)}, session,
                  span);
}

/// In the order of the calls that first use them.
Expressions bucketedValues(const PlannedAggregate& whole) {
  Expressions hashed;
  for (const AggregateCall& user : whole.calls) {
    for (const ExpressionPtr& value : user.arguments) {
      const auto hashesIt = [&](const AggregateCall& call) {
        return needsBuckets(call) && findExpression(call.arguments, *value);
      };
      const bool isKey = value->isColumn() && containsColumn(whole.keys, value->column);
      if (!isKey && !findExpression(hashed, *value) && std::ranges::any_of(whole.calls, hashesIt))
        hashed.push_back(value);
    }
  }
  return hashed;
}

/// Whether Flink's aggregate keeps the projection that has its columns in the order of its calls. One that
/// only picks them from a filter is merged into it.
bool hasOwnOrder(const LogicalNode& source) {
  const auto* calc = source.as<LogicalCalc>();
  return calc != nullptr &&
         (calc->conditions.empty() || !std::ranges::all_of(calc->projections, &Expression::isColumn));
}

}  // namespace

bool DistinctSplit::applies(const AggregateCalls& calls, const Session& session) {
  return session.settings.boolean(kSplitKey).value_or(false) &&
         std::ranges::any_of(calls, &AggregateCall::distinct) && std::ranges::all_of(calls, canBeSplit);
}

bool DistinctSplit::hasBuckets(const PlannedAggregate& whole) { return !bucketedValues(whole).empty(); }

DistinctSplit::DistinctSplit(const PlannedAggregate& whole, const LogicalNode& source, const Session& session)
    : whole_(whole), partial_(whole), written_(source.columns), session_(session) {
  const std::vector<ColumnIndexes> setOfCall = addBuckets(source);
  std::vector<ColumnIndexes> sets;
  size_t bucketedSets = 0;
  for (size_t call = 0; call < setOfCall.size(); ++call) {
    const ColumnIndexes& set = setOfCall[call];
    if (std::ranges::count(sets, set) > 0) continue;
    sets.push_back(set);
    if (needsBuckets(whole.calls[call])) ++bucketedSets;
  }
  std::ranges::sort(sets, setPrecedes);
  if (bucketedSets > 1) keepEachCallToItsSet(sets, setOfCall);

  const AggregateCalls calls = std::exchange(partial_.calls, {});
  for (size_t call = 0; call < calls.size(); ++call) {
    const bool averages = calls[call].name() == "AVG";
    partial_.calls.push_back(rebound(calls[call], averages ? "$SUM0" : calls[call].name()));
    if (averages) partial_.calls.push_back(rebound(calls[call], "COUNT"));
    origins_.resize(partial_.calls.size(), whole.calls[call]);
  }
}

/// Gives, for each call, the positions of the keys that it is to be grouped by.
std::vector<ColumnIndexes> DistinctSplit::addBuckets(const LogicalNode& source) {
  const Schema& input = whole_.input->columns;
  Expressions hashed = bucketedValues(whole_);
  if (!hasOwnOrder(source) && whole_.rolledUp.empty())
    std::ranges::stable_sort(hashed, {}, [](const ExpressionPtr& value) { return value->column; });
  // Flink aggregates a copy of a rolled-up key, which it adds at the end of the row.
  std::ranges::stable_partition(hashed, [&](const ExpressionPtr& value) {
    return !value->isColumn() || !containsColumn(whole_.rolledUp, value->column);
  });
  Expressions values = referencesTo(input);
  std::vector<std::string> names = namesOf(input);
  for (const ExpressionPtr& value : hashed) {
    partial_.keys.push_back(values.size());
    values.push_back(bucketOf(value, whole_.span, session_));
    names.push_back("$bucket_" + toSql(*value, input));
  }
  partial_.input = makeCalc(whole_.input, {}, values, names, whole_.span);

  std::vector<ColumnIndexes> sets;
  for (const AggregateCall& call : whole_.calls) {
    ColumnIndexes& set = sets.emplace_back(columnRange(0, whole_.keys.size()));
    for (size_t bucket = 0; needsBuckets(call) && bucket < hashed.size(); ++bucket) {
      if (findExpression(call.arguments, *hashed[bucket])) set.push_back(whole_.keys.size() + bucket);
    }
  }
  return sets;
}

void DistinctSplit::keepEachCallToItsSet(const std::vector<ColumnIndexes>& sets,
                                         const std::vector<ColumnIndexes>& setOfCall) {
  partial_.prepare(sets);
  // The set's number is no key here, so the sets share a group where their buckets are NULL.
  const Schema& input = partial_.input->columns;
  const ExpressionPtr number = makeColumn(partial_.keys.back(), input.back().type);
  partial_.keys.pop_back();

  Expressions values = referencesTo(input);
  std::vector<std::string> names = namesOf(input);
  for (size_t i = 0; i < setOfCall.size(); ++i) {
    AggregateCall& call = partial_.calls[i];
    const int64_t set = std::ranges::find(sets, setOfCall[i]) - sets.begin();
    ExpressionPtr test = makeCall("=", {number, wholeNumber(set, TypeKind::BigInt)}, session_, call.span);
    if (call.filter) test = makeCall("AND", {test, call.filter}, session_, call.span);
    call.filter = makeColumn(findExpression(values, *test).value_or(values.size()), test->type);
    if (call.filter->column < values.size()) continue;
    names.push_back(fmt::format("$f{}", values.size()));
    values.push_back(test);
  }
  partial_.input = makeCalc(partial_.input, {}, values, names, whole_.span);
}

AggregateCall DistinctSplit::rebound(AggregateCall call, std::string_view function) const {
  call.function = findAggregateFunction(function);
  const bool mayBeEmpty = whole_.keys.empty() || call.filter != nullptr;
  return bindAggregate(std::move(call), mayBeEmpty, session_);
}

PlannedAggregate DistinctSplit::total(const StreamPtr& partials) const {
  PlannedAggregate total{partials, columnRange(0, whole_.keys.size()), {}, whole_.span};
  size_t column = partial_.keys.size();
  for (const AggregateCall& part : partial_.calls) {
    total.calls.push_back(rebound({.arguments = {makeColumn(column++, part.type)}, .span = part.span},
                                  part.name() == "COUNT" ? "$SUM0" : part.name()));
  }
  return total;
}

/// Also where a join below has by now made a plain timestamp of it.
bool DistinctSplit::isWrittenAsEventTime(const Expression& argument) const {
  if (!argument.isColumn()) return false;
  const Column& read = whole_.input->columns[argument.column];
  return read.time == TimeAttribute::EventTime || std::ranges::any_of(written_, [&](const Column& column) {
           return column.name == read.name && column.time == TimeAttribute::EventTime;
         });
}

StreamPtr DistinctSplit::results(const StreamPtr& totals) const {
  const Expressions given = referencesTo(totals->columns);
  size_t next = whole_.keys.size();
  Expressions values = referencesTo(totals->columns, columnRange(0, next));
  for (const AggregateCall& call : whole_.calls) {
    ExpressionPtr value = given[next++];
    if (call.name() == "AVG") {
      const ExpressionPtr& count = given[next++];
      const auto scalar = [&](std::string_view name, Expressions arguments) {
        return makeCall(name, std::move(arguments), session_, call.span);
      };
      value = scalar("CASE", {scalar("=", {count, wholeNumber(0, TypeKind::BigInt)}),
                              makeLiteral({}, call.type), scalar("/", {value, count})});
    }
    value = makeCast(value, call.type, call.span);
    if (value->type.nullable && !call.type.nullable) {
      const ExpressionPtr filled = fillerIfNull(value, BoundQuirk::SplitResultIsNotNull, session_);
      value = makeTypedCall(*filled->function, filled->arguments, call.type, call.span);
      // The type that Flink casts back to is that of the MIN or MAX as written, time attribute and all.
      if (call.type.isTimestamp() && isWrittenAsEventTime(*call.arguments[0])) value = asEventTime(value);
    }
    values.push_back(value);
  }
  std::vector<std::string> names = namesOf(whole_.columns());
  for (; next < given.size(); ++next) {
    values.push_back(given[next]);
    names.push_back(totals->columns[next].name);
  }
  return makeCalc(totals, {}, values, names, whole_.span);
}

}  // namespace weir
