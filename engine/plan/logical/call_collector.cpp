#include "engine/plan/logical/call_collector.h"

#include <algorithm>

#include "engine/expr/constant_division.h"
#include "engine/expr/simplify.h"
#include "engine/plan/logical/aggregate.h"

namespace weir {

ExpressionPtr CallCollector::add(AggregateCall call) {
  for (ExpressionPtr& argument : call.arguments) {
    requireLiteralDivisors({argument});
    argument = simplify(argument, session_);
    if (!argument->isLiteral()) argument = makeColumn(inputs.add(argument), argument->type, argument->span);
  }
  if (call.filter) call.filter = makeColumn(inputs.add(call.filter), call.filter->type, call.filter->span);
  if (call.name() == "COUNT" && !call.distinct)
    std::erase_if(call.arguments, [](const ExpressionPtr& argument) { return !argument->type.nullable; });

  std::vector<size_t>& alike = positions_[toSql(call, {})];
  const auto known =
      std::ranges::find_if(alike, [&](size_t other) { return calls[other].type == call.type; });
  if (known != alike.end()) return makeColumn(firstColumn_ + *known, call.type, call.span);
  ExpressionPtr result = makeColumn(firstColumn_ + alike.emplace_back(calls.size()), call.type, call.span);
  calls.push_back(std::move(call));
  return result;
}

ExpressionPtr CallCollector::addExpanded(const AggregateCall& call) {
  const ExpressionPtr expanded = expandAggregate(
      call, [&](AggregateCall part) { return add(std::move(part)); }, session_);
  return expanded ? expanded : add(call);
}

}  // namespace weir
