#include <algorithm>

#include "engine/expr/coercion.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/call_collector.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/values.h"
#include "engine/plan/search/rules.h"

namespace weir {
namespace {

bool canBeSplit(const AggregateCall& call) {
  for (const char* name : {"COUNT", "SUM", "$SUM0", "MIN", "MAX"}) {
    if (call.name() == name)
      return !call.filter && !call.distinct && std::ranges::all_of(call.arguments, &Expression::isColumn);
  }
  return false;
}

bool picksAValue(const AggregateCall& call) { return call.name() == "MIN" || call.name() == "MAX"; }

/// Through a projection, Flink does not see that an aggregate has one row.
bool isBehindProjection(const LogicalPtr& side) {
  const auto* aggregate = underRenames(side)->as<LogicalAggregate>();
  return aggregate != nullptr && aggregate->hasLostCalls;
}

/// Splits an aggregate into one on each side of the join under it, and one that combines their results.
class Splitter {
 public:
  Splitter(const LogicalAggregate& aggregate, const LogicalJoin& join, const Session& session)
      : aggregate_(aggregate),
        join_(join),
        session_(session),
        grouped_(ColumnSet::none(join.columns.size())) {
    grouped_.add(aggregate.keys);
    grouped_.add(join.conditions);
  }

  LogicalPtr split() const {
    const BothSides<Part> parts = {partOn(kLeftSide), partOn(kRightSide)};
    if (!parts[kLeftSide].aggregates && !parts[kRightSide].aggregates) return nullptr;
    const size_t leftWidth = parts[kLeftSide].plan->columns.size();
    Expressions moved(join_.columns.size());
    for (const size_t column : grouped_.list()) {
      const size_t added = column < join_.leftWidth() ? 0 : leftWidth - keysOn(kLeftSide).size();
      moved[column] = makeColumn(grouped_.narrow(column) + added, join_.columns[column].type);
    }
    Joining joining = join_;
    joining.conditions = substitute(join_.conditions, moved);
    const LogicalPtr joined =
        std::make_shared<LogicalJoin>(parts[kLeftSide].plan, parts[kRightSide].plan, joining, join_.span);

    AggregateCalls totals;
    for (size_t i = 0; i < aggregate_.calls.size(); ++i) {
      const ExpressionPtr& right = parts[kRightSide].results[i];
      totals.push_back(totalOf(aggregate_.calls[i], parts[kLeftSide].results[i],
                               right ? shiftColumns(right, static_cast<ptrdiff_t>(leftWidth)) : nullptr));
    }
    return combined(joined, substitute(referencesTo(join_.columns, aggregate_.keys), moved), totals);
  }

 private:
  /// One input of the new join: its keys, then what the calls need of it.
  struct Part {
    LogicalPtr plan;
    bool aggregates = false;
    /// For each call, the column that this side adds to it, or null.
    Expressions results;
  };

  ColumnIndexes keysOn(size_t side) const {
    return grouped_.slice(join_.offsetOf(side), join_.inputs[side]->columns.size()).list();
  }

  /// The call over one side's columns, if it reads no others.
  std::optional<AggregateCall> onSide(AggregateCall call, size_t side) const {
    for (ExpressionPtr& argument : call.arguments) {
      if (readsSide(*argument, otherSide(side), join_.leftWidth())) return std::nullopt;
      argument = shiftColumns(argument, -static_cast<ptrdiff_t>(join_.offsetOf(side)));
    }
    return call;
  }

  Part partOn(size_t side) const {
    const LogicalPtr& input = join_.inputs[side];
    const ColumnIndexes keys = keysOn(side);
    Part part{.aggregates = !isUniqueBy(*input, keys) || (keys.empty() && isBehindProjection(input))};
    CallCollector collector(ColumnAppender(input), keys.size(), session_);
    Expressions values = referencesTo(input->columns, keys);
    for (const AggregateCall& call : aggregate_.calls) {
      const std::optional<AggregateCall> own = onSide(call, side);
      ExpressionPtr& result = part.results.emplace_back();
      if (part.aggregates && (own || !picksAValue(call))) {
        result = collector.add(own ? *own : bound("COUNT", {}, call));
      } else if (own && !own->arguments.empty()) {
        const ExpressionPtr value = ofOneRow(*own);
        const size_t column = findExpression(values, *value).value_or(values.size());
        if (column == values.size()) values.push_back(value);
        result = makeColumn(column, value->type);
      }
    }
    std::vector<std::string> names;
    for (const ExpressionPtr& value : values) names.push_back(toSql(*value, input->columns));
    part.plan = part.aggregates
                    ? std::make_shared<LogicalAggregate>(
                          input, Aggregation{.keys = keys, .calls = collector.calls}, aggregate_.span)
                    : project(input, std::move(values), names);
    if (part.aggregates && part.plan->columns.empty()) part.plan = oneRow();
    return part;
  }

  /// What Flink writes for an aggregate that has neither keys nor calls.
  LogicalPtr oneRow() const {
    const ExpressionPtr truth = makeLiteral(Value::boolean(true), DataType::of(TypeKind::Boolean));
    const auto row = std::make_shared<LogicalValues>(Schema{{"dummy", truth->type}},
                                                     std::vector<Expressions>{{truth}}, join_.span);
    row->replacesJoinedRows = true;
    return row;
  }

  AggregateCall totalOf(const AggregateCall& call, const ExpressionPtr& left,
                        const ExpressionPtr& right) const {
    const ExpressionPtr value = left && right
                                    ? makeCast(makeCall("*", {left, right}, session_, call.span), call.type)
                                : left ? left
                                       : right;
    return bound(call.name() == "COUNT" ? "$SUM0" : call.name(), {value}, call);
  }

  LogicalPtr combined(const LogicalPtr& joined, Expressions keys, const AggregateCalls& totals) const {
    Expressions values = keys;
    LogicalPtr source = joined;
    if (groupsByJoinKey()) {
      for (const AggregateCall& total : totals) values.push_back(ofOneRow(total));
    } else {
      Aggregation top = aggregate_;
      for (size_t i = 0; i < keys.size(); ++i) {
        top.keys[i] = keys[i]->column;
        values[i] = makeColumn(i, keys[i]->type);
      }
      CallCollector collector(ColumnAppender(joined), keys.size(), session_);
      for (const AggregateCall& total : totals) values.push_back(collector.add(total));
      top.calls = collector.calls;
      source = LogicalAggregate(collector.inputs.finish(), top, aggregate_.span).withOwnInput();
    }
    for (size_t i = keys.size(); i < values.size(); ++i)
      values[i] = makeCast(values[i], aggregate_.columns[i].type);
    return project(source, std::move(values), namesOf(aggregate_.columns));
  }

  /// Then each group is one row of the new join.
  bool groupsByJoinKey() const {
    const auto& [left, right] = join_.keys.columns;
    for (size_t i = 0; i < left.size(); ++i) {
      if (!containsColumn(aggregate_.keys, left[i]) &&
          !containsColumn(aggregate_.keys, join_.leftWidth() + right[i]))
        return false;
    }
    return true;
  }

  ExpressionPtr ofOneRow(const AggregateCall& call) const {
    const ExpressionPtr& value = call.arguments[0];
    const auto number = [&](int64_t whole) {
      return makeCast(makeLiteral(Value::integer(whole), DataType::of(TypeKind::Int)), call.type);
    };
    if (call.name() == "COUNT") {
      Expressions tests;
      for (const ExpressionPtr& argument : call.arguments)
        tests.push_back(makeCall("IS NOT NULL", {argument}, session_));
      return makeCall("CASE", {allOf(tests, session_), number(1), number(0)}, session_, call.span);
    }
    const ExpressionPtr cast = makeCast(value, call.type);
    return call.name() == "$SUM0" && value->type.nullable ? makeCall("COALESCE", {cast, number(0)}, session_)
                                                          : cast;
  }

  AggregateCall bound(std::string_view name, Expressions arguments, const AggregateCall& original) const {
    return bindAggregate(
        {.function = findAggregateFunction(name), .arguments = std::move(arguments), .span = original.span},
        original.type.nullable, session_);
  }

  const LogicalAggregate& aggregate_;
  const LogicalJoin& join_;
  const Session& session_;
  ColumnSet grouped_;
};

}  // namespace

LogicalPtr withoutOuterJoin(const LogicalAggregate& aggregate) {
  const auto* join = aggregate.input()->as<LogicalJoin>();
  if (join == nullptr || aggregate.legacyWindow || aggregate.hasSetsWrittenOut ||
      !std::ranges::all_of(aggregate.calls, &AggregateCall::distinct))
    return nullptr;
  const std::optional<size_t> outer = join->onlySideNeeded(aggregate.columnsRead());
  if (!outer) return nullptr;
  const LogicalPtr& input = join->inputs[*outer];
  Expressions values(join->offsetOf(*outer));
  std::ranges::copy(referencesTo(input->columns), std::back_inserter(values));
  return std::make_shared<LogicalAggregate>(input, aggregate.reading(values), aggregate.span);
}

LogicalPtr splitAcrossJoin(const LogicalAggregate& aggregate, const Session& session) {
  const auto* join = aggregate.input()->as<LogicalJoin>();
  if (join == nullptr || join->kind != JoinKind::Inner || join->right != Joining::Right::Stream ||
      !join->keys.rest.empty() || aggregate.legacyWindow || !aggregate.sets.empty() ||
      !std::ranges::all_of(aggregate.calls, canBeSplit))
    return nullptr;
  return Splitter(aggregate, *join, session).split();
}

}  // namespace weir
