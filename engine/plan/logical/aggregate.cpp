#include "engine/plan/logical/aggregate.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/values.h"
#include "engine/plan/time_attributes.h"

namespace weir {

namespace {

bool isCallToAny(const AggregateCall& call, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, call.name()) != names.end();
}

/// An aggregate that reads no column, as COUNT(*), loses its own projection, and so narrows nothing. The
/// columns that stay can show only in a table with a key or after another operator.
LogicalPtr rowsToCount(const LogicalPtr& input) {
  const auto* own = input->as<LogicalCalc>();
  const LogicalPtr& source = own != nullptr && own->conditions.empty() ? own->input() : input;
  const auto hasState = [](const LogicalNode& node) {
    if (const auto* scan = node.as<LogicalScan>()) return !scan->primaryKey.empty();
    return node.as<LogicalCalc>() == nullptr && node.as<LogicalWatermark>() == nullptr;
  };
  return findNode(*source, hasState) != nullptr ? source : selectColumns(input, {});
}

}  // namespace

LogicalAggregate::LogicalAggregate(LogicalPtr source, Aggregation aggregation, Span span)
    : LogicalNode({std::move(source)}, span), Aggregation(std::move(aggregation)) {
  const ColumnIndexes everywhere = keysInEverySet();
  for (size_t position = 0; position < keys.size(); ++position) {
    const bool rolledUp = !containsColumn(everywhere, position);
    columns.emplace_back(input()->columns[keys[position]]).type.nullable |= rolledUp;
    constants.push_back(rolledUp || input()->constants.empty() ? nullptr
                                                               : input()->constants[keys[position]]);
  }
  if (!sets.empty()) columns.push_back({"$e", DataType::of(TypeKind::BigInt).notNull()});
  if (legacyWindow) {
    for (Column& column : legacyWindowColumns(input()->columns[legacyWindow->timeColumn]))
      columns.push_back(std::move(column));
  }
  for (const AggregateCall& call : calls) columns.push_back(columnOf(call, input()->columns));
  constants.resize(columns.size());
}

ColumnIndexes LogicalAggregate::keysInEverySet() const {
  ColumnIndexes positions = columnRange(0, keys.size());
  for (const ColumnIndexes& set : sets) {
    std::erase_if(positions, [&](size_t position) { return !containsColumn(set, position); });
  }
  return positions;
}

bool LogicalAggregate::hasCallsToExpand() const {
  return std::ranges::any_of(calls, [](const AggregateCall& call) {
    return isCallToAny(call, {"SUM", "AVG"});
  });
}

std::optional<size_t> LogicalAggregate::keyGivenBy(const AggregateCall& call) const {
  if (call.filter || call.arguments.size() != 1 || !call.arguments[0]->isColumn() ||
      !isCallToAny(call, {"AVG", "MIN", "MAX", "FIRST_VALUE", "LAST_VALUE"}))
    return std::nullopt;
  for (const size_t key : keysInEverySet()) {
    if (keys[key] == call.arguments[0]->column) return key;
  }
  return std::nullopt;
}

LogicalPtr LogicalAggregate::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalAggregate>(newInputs[0], static_cast<const Aggregation&>(*this), span);
}

/// One key always stays: without any, the query would give a row even for no input.
LogicalPtr LogicalAggregate::withoutConstantKeys() const {
  ColumnSet kept = ColumnSet::none(columns.size());
  Aggregation smaller = *this;
  smaller.keys.clear();
  for (size_t column = 0; column < columns.size(); ++column) {
    if (constants[column]) continue;
    kept.add(column);
    if (column < keys.size()) smaller.keys.push_back(keys[column]);
  }
  if (smaller.keys.empty() && !keys.empty() && !legacyWindow) {
    kept.add(size_t{0});
    smaller.keys = {keys[0]};
  }
  if (smaller.keys.size() == keys.size()) return nullptr;
  Expressions values = referencesTo(columns);
  for (size_t i = 0; i < values.size(); ++i) values[i] = constants[i] ? constants[i] : kept.narrow(values[i]);
  return project(std::make_shared<LogicalAggregate>(input(), std::move(smaller), span), values,
                 namesOf(columns));
}

LogicalPtr LogicalAggregate::rewritten(const Session& /*session*/) const {
  if (isEmptyRelation(*input()) && (!keys.empty() || legacyWindow)) return emptyRelation(columns, span);
  return sets.empty() ? withoutConstantKeys() : nullptr;
}

LogicalPtr LogicalAggregate::absorbing(Expressions& conditions, const Session& /*session*/) const {
  if (keys.empty()) return nullptr;
  const ColumnIndexes everywhere = keysInEverySet();
  const Expressions keyValues = referencesTo(input()->columns, keys);
  Expressions below;
  std::erase_if(conditions, [&](const ExpressionPtr& condition) {
    if (!readsOnly(*condition, everywhere)) return false;
    below.push_back(substitute(condition, keyValues));
    return true;
  });
  return below.empty() ? nullptr : withInputs({filter(input(), std::move(below))});
}

ColumnSet LogicalAggregate::columnsRead() const {
  ColumnSet read = ColumnSet::none(input()->columns.size());
  read.add(keys);
  addColumnsOf(calls, read);
  if (legacyWindow) read.add(legacyWindow->timeColumn);
  return read;
}

Aggregation LogicalAggregate::reading(const Expressions& values) const {
  Aggregation moved = *this;
  for (size_t& key : moved.keys) key = values[key]->column;
  if (legacyWindow) moved.legacyWindow->timeColumn = values[legacyWindow->timeColumn]->column;
  moved.calls = substitute(calls, values);
  return moved;
}

LogicalPtr LogicalAggregate::withOwnInput() const {
  // Flink's projection has the keys first, as they are written.
  ColumnIndexes order = keys;
  for (const size_t column : columnsRead().list()) {
    if (!containsColumn(keys, column)) order.push_back(column);
  }
  Expressions values(input()->columns.size());
  for (size_t i = 0; i < order.size(); ++i) values[order[i]] = makeColumn(i, input()->columns[order[i]].type);
  return std::make_shared<LogicalAggregate>(selectColumns(input(), order), reading(values), span);
}

LogicalPtr makeAggregate(const LogicalPtr& input, Aggregation aggregation, Span span) {
  const auto aggregate = std::make_shared<LogicalAggregate>(input, std::move(aggregation), span);
  if (aggregate->columnsRead().list().empty()) return aggregate->withInputs({rowsToCount(input)});
  const ColumnIndexes& keys = aggregate->keys;
  const bool onlyGroups = aggregate->calls.empty() && aggregate->columns.size() == keys.size();
  return onlyGroups && (isUniqueBy(*input, keys) || hasOneRowAtMost(*input)) ? selectColumns(input, keys)
                                                                             : aggregate;
}

LogicalPtr distinct(const LogicalPtr& input, Span span) {
  return makeAggregate(input, {.keys = columnRange(0, input->columns.size())}, span);
}

Column columnOf(const AggregateCall& call, const Schema& input) {
  const bool picks = !call.arguments.empty() && call.arguments[0]->type.kind == call.type.kind;
  return {toSql(call, input), call.type,
          picks ? nominalTimeOf(*call.arguments[0], input) : TimeAttribute::None};
}

void addColumnsOf(const std::vector<AggregateCall>& calls, ColumnSet& columns) {
  for (const AggregateCall& call : calls) {
    columns.add(call.arguments);
    if (call.filter) columns.add(*call.filter);
  }
}

std::vector<AggregateCall> substitute(std::vector<AggregateCall> calls, const Expressions& values) {
  for (AggregateCall& call : calls) {
    call.arguments = substitute(call.arguments, values);
    if (call.filter) call.filter = substitute(call.filter, values);
  }
  return calls;
}

std::vector<AggregateCall> narrow(std::vector<AggregateCall> calls, const ColumnSet& kept) {
  for (AggregateCall& call : calls) {
    call.arguments = kept.narrow(call.arguments);
    if (call.filter) call.filter = kept.narrow(call.filter);
  }
  return calls;
}

std::string toSql(const AggregateCall& call, const Schema& input) {
  std::vector<std::string> arguments;
  for (const ExpressionPtr& argument : call.arguments) arguments.push_back(toSql(*argument, input));
  return fmt::format("{}({}{}{}){}", call.name(), call.distinct ? "DISTINCT " : "",
                     arguments.empty() && call.name() == "COUNT" ? "*" : join(arguments, ", "),
                     call.ignoreNulls ? " IGNORE NULLS" : "",
                     call.filter ? fmt::format(" FILTER (WHERE {})", toSql(*call.filter, input)) : "");
}

}  // namespace weir
