#include "engine/plan/logical/over.h"

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/sort.h"

namespace weir {

LogicalOver::LogicalOver(LogicalPtr source, std::vector<OverCall> calls)
    : LogicalNode({std::move(source)}, calls.front().call.span), calls(std::move(calls)) {
  columns = overSchema(aggregateCalls(), input()->columns);
  constants = input()->eachConstant();
  constants.resize(columns.size());
}

LogicalPtr LogicalOver::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalOver>(newInputs[0], calls);
}

AggregateCalls LogicalOver::aggregateCalls() const {
  AggregateCalls all;
  for (const OverCall& over : calls) all.push_back(over.call);
  return all;
}

void addColumnsOf(const OverCall& over, ColumnSet& columns) {
  columns.add(over.call.arguments);
  columns.add(over.window.partition);
  columns.add(columnsOf(over.window.order));
}

OverCall moved(OverCall over, const ColumnIndexes& places) {
  for (ExpressionPtr& argument : over.call.arguments) {
    if (argument->isColumn()) argument = makeColumn(places[argument->column], argument->type, argument->span);
  }
  ColumnIndexes& partition = over.window.partition;
  for (size_t& column : partition) column = places[column];
  std::ranges::sort(partition);
  partition.erase(std::ranges::unique(partition).begin(), partition.end());
  for (SortColumn& key : over.window.order) key.column = places[key.column];
  return over;
}

Schema overSchema(const AggregateCalls& calls, const Schema& input) {
  Schema columns = input;
  for (const AggregateCall& call : calls) columns.push_back(columnOf(call, input));
  return columns;
}

}  // namespace weir
