#include "engine/plan/logical/aggregate.h"

#include <algorithm>

#include "engine/expr/coercion.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/call_collector.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/logical/unnest.h"
#include "engine/plan/search/rules.h"

namespace weir {
namespace {

/// Each row once for each grouping set, and over that the aggregate's keys and the number of the set.
Projected inEachSet(const LogicalAggregate& aggregate, const Session& session) {
  Expressions numbers;
  for (size_t set = 0; set < aggregate.sets.size(); ++set)
    numbers.push_back(makeLiteral(Value::integer(static_cast<int64_t>(set)), DataType::of(TypeKind::BigInt)));
  const LogicalPtr repeated = std::make_shared<LogicalUnnest>(
      aggregate.input(), Unnesting{.collection = makeCall("ARRAY", numbers, session)}, aggregate.span);
  const ExpressionPtr number = referencesTo(repeated->columns).back();
  Expressions values = referencesTo(repeated->columns, aggregate.keys);
  for (size_t key = 0; key < values.size(); ++key) {
    Expressions branches;
    for (size_t set = 0; set < numbers.size(); ++set) {
      if (containsColumn(aggregate.sets[set], key)) continue;
      branches.insert(branches.end(),
                      {makeCall("=", {number, numbers[set]}, session), makeLiteral({}, values[key]->type)});
    }
    branches.push_back(values[key]);
    if (branches.size() > 1) values[key] = makeCall("CASE", branches, session);
  }
  values.push_back(number);
  return {filter(repeated, substitute(aggregate.setConditions, values)), values};
}

/// Flink holds an aggregate's keys as a set, in the order of its input. Below a legacy window it keeps a
/// projection that has them as they are written, unless a filter is there.
LogicalPtr withKeysInOrder(const LogicalPtr& source, Aggregation aggregation,
                           const LogicalAggregate& original) {
  const ColumnIndexes written = aggregation.keys;
  ColumnIndexes& keys = aggregation.keys;
  const bool filters = source->as<LogicalCalc>() != nullptr && !source->as<LogicalCalc>()->conditions.empty();
  if (aggregation.sets.empty() && (!aggregation.legacyWindow || filters)) {
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
  }
  LogicalPtr node = std::make_shared<LogicalAggregate>(source, aggregation, original.span);
  if (keys == written) return node;
  ColumnIndexes order;
  for (const size_t key : written)
    order.push_back(static_cast<size_t>(std::ranges::find(keys, key) - keys.begin()));
  for (size_t column = keys.size(); column < node->columns.size(); ++column) order.push_back(column);
  return project(node, referencesTo(node->columns, order), namesOf(original.columns));
}

/// A DISTINCT whose columns are selected in the order of its own input needs no projection on top.
LogicalPtr withoutReordering(const LogicalPtr& operand) {
  const auto* calc = operand->as<LogicalCalc>();
  const auto* inner = calc == nullptr ? nullptr : calc->input()->as<LogicalAggregate>();
  const LogicalPtr merged = inner == nullptr ? nullptr : mergedWithProjection(*inner);
  const LogicalPtr flat = merged ? calc->withInputs({merged})->as<LogicalCalc>()->mergedWithInput() : nullptr;
  return flat && flat->as<LogicalCalc>()->onlyRenames() ? flat : operand;
}

}  // namespace

LogicalPtr asProjection(const LogicalAggregate& aggregate, const Session& session) {
  const auto copies = [](const AggregateCall& call) {
    return !call.filter && (call.name() == "SUM" || call.name() == "MIN" || call.name() == "MAX");
  };
  ColumnIndexes keys;
  for (const size_t key : aggregate.keysInEverySet()) keys.push_back(aggregate.keys[key]);
  if (keys.empty() || aggregate.legacyWindow || !std::ranges::all_of(aggregate.calls, copies) ||
      !isUniqueBy(*aggregate.input(), keys))
    return nullptr;
  auto [source, values] = aggregate.sets.empty()
                              ? Projected{aggregate.input(), referencesTo(aggregate.input()->columns, keys)}
                              : inEachSet(aggregate, session);
  for (const AggregateCall& call : aggregate.calls) values.push_back(makeCast(call.arguments[0], call.type));
  return project(source, std::move(values), namesOf(aggregate.columns), aggregate.span);
}

LogicalPtr mergedWithProjection(const LogicalAggregate& aggregate) {
  const auto* calc = aggregate.input()->as<LogicalCalc>();
  if (calc == nullptr || aggregate.hasSetsWrittenOut) return nullptr;
  const auto [source, values] = beforeProjections(*calc);
  if (!source) return nullptr;
  for (const size_t column : aggregate.columnsRead().list()) {
    if (!isPlainCopy(*values[column], source->columns)) return nullptr;
  }
  return withKeysInOrder(source, aggregate.reading(values), aggregate);
}

LogicalPtr withCallsExpanded(const LogicalAggregate& aggregate, const Session& session) {
  if (!aggregate.hasCallsToExpand()) return nullptr;
  const size_t firstResult = aggregate.firstResultColumn();
  CallCollector collector(ColumnAppender(aggregate.input()), firstResult, session);
  Expressions values = referencesTo(aggregate.columns, columnRange(0, firstResult));
  for (const AggregateCall& call : aggregate.calls) {
    const std::optional<size_t> key = aggregate.keyGivenBy(call);
    values.push_back(key ? makeCast(values[*key], call.type) : collector.addExpanded(call));
  }
  Aggregation expanded = aggregate;
  expanded.calls = collector.calls;
  return project(
      std::make_shared<LogicalAggregate>(collector.inputs.finishIfNeeded(), expanded, aggregate.span),
      std::move(values), namesOf(aggregate.columns));
}

LogicalPtr withoutInnerDistinct(const LogicalAggregate& aggregate) {
  const LogicalPtr& all = aggregate.input();
  if (!aggregate.calls.empty() || aggregate.legacyWindow || all->as<LogicalUnion>() == nullptr)
    return nullptr;
  const auto allowsNull = [](const Column& column) { return column.type.nullable; };
  LogicalNodes operands = all->inputs;
  for (LogicalPtr& operand : operands) {
    const LogicalPtr ordered = withoutReordering(operand);
    const auto* inner = underRenames(ordered)->as<LogicalAggregate>();
    // Where only another operand allows NULL, Flink has a CAST in between.
    if (inner == nullptr || !inner->calls.empty() || inner->columns.size() != inner->keys.size() ||
        !std::ranges::equal(inner->columns, all->columns, {}, allowsNull, allowsNull))
      continue;
    operand = project(inner->input(), referencesTo(inner->input()->columns, inner->keys),
                      namesOf(operand->columns));
  }
  return operands == all->inputs ? nullptr : aggregate.withInputs({all->withInputs(std::move(operands))});
}

}  // namespace weir
