#include "engine/plan/logical/over_input.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/expr/coercion.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

/// What the projections that stand directly on a node take from it.
struct Demand {
  ColumnSet columns;
  /// For each innermost call and each literal among them, the columns that it reads.
  std::vector<ColumnIndexes> computations;
  /// What they compute.
  Expressions computed = {};
  /// The columns that are needed as they are, and not only to compute with.
  ColumnSet asTheyAre = columns;

  void add(const Expression& value) {
    columns.add(value);
    if (value.isColumn()) return;
    ColumnIndexes operands;
    for (const ExpressionPtr& argument : value.arguments) {
      add(*argument);
      if (argument->isColumn()) operands.push_back(argument->column);
    }
    if (operands.size() == value.arguments.size()) computations.push_back(std::move(operands));
  }
};

/// Null unless the node is a projection that Flink merges with those above it.
const LogicalCalc* asMergingProjection(const LogicalNode& node) {
  const auto* calc = node.as<LogicalCalc>();
  return calc != nullptr && calc->conditions.empty() ? calc : nullptr;
}

bool isTimestamp(const Expression& part) { return part.type.isTimestamp(); }

bool isTimeInNameOnly(const Expression& value, const Schema& input) {
  return nominalTimeOf(value, input) != timeAttributeOf(value, input);
}

/// Adds the largest parts that need no result of the OVER, whose input has `width` columns.
void addPartsBeforeOver(const Expressions& values, size_t width, Expressions& parts) {
  for (const ExpressionPtr& value : values) {
    if (readsOnly(*value, columnRange(0, width))) {
      parts.push_back(value);
    } else {
      addPartsBeforeOver(value->arguments, width, parts);
    }
  }
}

Demand demandBelow(const LogicalCalc& calc, const Demand& above) {
  Demand below{ColumnSet::none(calc.input()->columns.size()), {}};
  // Inlining can double an expression at each of a stack of views.
  constexpr size_t kMostParts = 100;
  below.computed = substitute(above.computed, calc.projections);
  for (const size_t column : above.columns.list()) {
    const ExpressionPtr& value = calc.projections[column];
    below.add(*value);
    if (value->isColumn() && !isPlainCopy(*value, calc.input()->columns))
      below.computations.push_back({value->column});
    const auto needsAttribute = [](const Expression& part) { return part.isCallTo("CURRENT_WATERMARK"); };
    if (value->isColumn() ? above.asTheyAre.contains(column) : anyPart(*value, needsAttribute))
      below.asTheyAre.add(*value);
    if (!value->isColumn() || isTimestamp(*value)) below.computed.push_back(value);
  }
  std::erase_if(below.computed, [](const ExpressionPtr& value) { return value->partCount > kMostParts; });
  for (ColumnIndexes operands : above.computations) {
    if (!std::ranges::all_of(operands, [&](size_t column) { return calc.projections[column]->isColumn(); }))
      continue;
    for (size_t& column : operands) column = calc.projections[column]->column;
    below.computations.push_back(std::move(operands));
  }
  return below;
}

/// Flink takes a SELECT's expressions in the order in which their last column comes. Unless an OVER is the
/// first, the others are computed before it, in a step that passes on only what is needed.
bool computesBeforeOver(const Demand& demand, const ColumnIndexes& readByOver) {
  return std::ranges::any_of(demand.computations, [&](const ColumnIndexes& operands) {
    return operands.empty() || (!readByOver.empty() && std::ranges::max(operands) <= readByOver.back());
  });
}

void requireVaryingOrder(const OverCall& over, const Expressions& values, const LogicalNode& base) {
  // An aggregate's constant keys have by now moved into the projection above it.
  const Expressions constants =
      base.as<LogicalAggregate>() ? base.eachConstant() : Expressions(base.columns.size());
  const auto isLiteral = [&](const SortColumn& key) {
    const ExpressionPtr value = substitute(values[key.column], constants);
    return isPlainConstant(*value);
  };
  const bool ranks = over.call.name() == "ROW_NUMBER" || over.call.name().ends_with("RANK");
  if (ranks && std::ranges::all_of(over.window.order, isLiteral))
    throwInvalid(over.call.span, "Flink refuses to rank by a constant", "order by a column that varies");
}

/// At this point Flink's aggregate has no column for the number of the grouping set.
ColumnSet columnsKnownToFlink(const LogicalNode& node) {
  const LogicalNode& source =
      node.as<LogicalCalc>() != nullptr && node.as<LogicalCalc>()->isBareFilter ? *node.input() : node;
  const auto* aggregate = source.as<LogicalAggregate>();
  ColumnSet known = ColumnSet::none(node.columns.size());
  for (size_t column = 0; column < node.columns.size(); ++column) {
    if (aggregate == nullptr || aggregate->sets.empty() || column != aggregate->keys.size())
      known.add(column);
  }
  return known;
}

ColumnIndexes columnsReadTwice(const std::vector<OverCall>& calls, const ColumnSet& selected, size_t width) {
  ColumnSet read = selected.slice(0, width);
  ColumnIndexes twice;
  for (const OverCall& call : calls) {
    ColumnSet ofCall = ColumnSet::none(width);
    addColumnsOf(call, ofCall);
    std::ranges::copy_if(ofCall.list(), std::back_inserter(twice),
                         [&](size_t column) { return read.contains(column); });
    read.add(ofCall.list());
  }
  return twice;
}

LogicalPtr settle(const LogicalPtr& node, const Demand& demand);

LogicalPtr settleOver(const LogicalOver& over, Demand demand) {
  const size_t width = over.input()->columns.size();
  std::vector<OverCall> calls;
  ColumnSet read = ColumnSet::none(width);
  for (size_t i = 0; i < over.calls.size(); ++i) {
    if (!demand.columns.contains(width + i)) continue;
    calls.push_back(over.calls[i]);
    addColumnsOf(calls.back(), read);
    // The bound of a frame is a literal like any other.
    if (!std::ranges::all_of(calls.back().call.arguments, &Expression::isColumn) ||
        calls.back().window.frame.preceding.value_or(0) != 0)
      demand.computations.emplace_back();
  }
  Demand below{demand.columns.slice(0, width), demand.computations};
  below.columns.add(read.list());
  std::erase_if(below.computations, [&](const ColumnIndexes& operands) {
    return !operands.empty() && std::ranges::max(operands) >= width;
  });
  const ColumnIndexes used = below.columns.list();

  // Two projections that both have an OVER are not merged, so the lower one keeps all its calls.
  const bool isStacked =
      !calls.empty() && underProjections(over.input()).source->as<LogicalOver>() != nullptr;
  LogicalPtr base = settle(over.input(), isStacked ? Demand{ColumnSet::all(width), {}} : below);
  const bool merges = !calls.empty() && underProjections(base).source->as<LogicalOver>() == nullptr;
  Expressions values = referencesTo(base->columns);
  const ColumnIndexes readTwice = columnsReadTwice(calls, demand.columns, width);
  while (const LogicalCalc* calc = merges ? asMergingProjection(*base) : nullptr) {
    // What would be computed anew for each use, as PROCTIME() would, stays in its own projection.
    const auto varies = [&](size_t column) {
      return values[column]->isColumn() && !isDeterministic(*calc->projections[values[column]->column]);
    };
    if (std::ranges::any_of(readTwice, varies)) break;
    below = demandBelow(*calc, below);
    values = substitute(std::move(values), calc->projections);
    base = calc->input();
  }

  for (OverCall& call : calls) {
    requireVaryingOrder(call, values, *base);
    std::erase_if(call.window.partition, [&](size_t column) { return isPlainConstant(*values[column]); });
    const auto isConstant = [&](const SortColumn& key) { return isPlainConstant(*values[key.column]); };
    if (!std::ranges::all_of(call.window.order, isConstant)) std::erase_if(call.window.order, isConstant);
  }

  ColumnSet readOfBase = ColumnSet::none(base->columns.size());
  for (const size_t column : read.list()) readOfBase.add(*values[column]);
  ColumnSet passed = columnsKnownToFlink(*base);
  const bool computesBefore = computesBeforeOver(below, readOfBase.list());
  // Flink passes on what the SELECT makes of such a time, which is added below, and not the time.
  const auto isInlined = [&](size_t column) {
    const Expression& value = *values[column];
    if (read.contains(column) || calls.empty()) return false;
    return isTimeInNameOnly(value, base->columns) ||
           (computesBefore && !demand.asTheyAre.contains(column) &&
            timeAttributeOf(value, base->columns) == TimeAttribute::EventTime);
  };
  if (computesBefore) {
    passed = ColumnSet::none(base->columns.size());
    for (const size_t column : used) {
      if (values[column]->isColumn() && !isInlined(column)) passed.add(values[column]->column);
    }
  }
  Expressions inputs = referencesTo(base->columns, passed.list());
  std::vector<std::string> names = namesOf(base->columns, passed.list());
  ColumnIndexes places(width);
  for (const size_t column : used) {
    places[column] = findExpression(inputs, *values[column]).value_or(inputs.size());
    if (places[column] < inputs.size()) continue;
    inputs.push_back(isInlined(column) ? makeExplicitCast(values[column], values[column]->type, {})
                                       : values[column]);
    names.push_back(over.columns[column].name);
  }

  Expressions early;
  if (computesBefore && !calls.empty()) addPartsBeforeOver(demand.computed, width, early);
  for (const ExpressionPtr& value : substitute(std::move(early), values)) {
    // Nothing reads these, but their types matter to the OVER, and two OVERs that differ in them are not one.
    const bool isTime = isTimeInNameOnly(*value, base->columns);
    if (!isTime && (value->kind != Expression::Kind::Call || findExpression(inputs, *value))) continue;
    inputs.push_back(value);
    names.emplace_back(isTime ? "$time" : "$early");
  }

  size_t nextResult = inputs.size();
  Expressions outputs;
  for (size_t column = 0; column < over.columns.size(); ++column) {
    const DataType& type = over.columns[column].type;
    outputs.push_back(demand.columns.contains(column)
                          ? makeColumn(column < width ? places[column] : nextResult++, type)
                          : makeLiteral({}, type));
  }
  const bool takesBaseAsItIs = passed.isAll() && inputs.size() == base->columns.size();
  LogicalPtr plan = takesBaseAsItIs ? base : project(base, std::move(inputs), names);
  for (OverCall& call : calls) call = moved(std::move(call), places);
  if (!calls.empty()) plan = std::make_shared<LogicalOver>(plan, std::move(calls));
  return project(plan, std::move(outputs), namesOf(over.columns));
}

/// Flink has each input of a join compute its side of the equalities in ON.
void addJoinKeys(const LogicalJoin& join, size_t side, Demand& demand) {
  if (join.right != Joining::Right::Stream || isSemiOrAnti(join.kind) || join.decorrelated) return;
  for (const ExpressionPtr& condition : join.conditions) {
    const auto sides = sidesOfEquality(*condition, join.leftWidth());
    if (!sides || (*sides)[side]->isColumn()) continue;
    demand.computed.push_back(shiftColumns((*sides)[side], -static_cast<ptrdiff_t>(join.offsetOf(side))));
    demand.add(*demand.computed.back());
  }
}

/// The columns that are not in demand keep their places, and may turn into NULL.
LogicalPtr settle(const LogicalPtr& node, const Demand& demand) {
  if (const auto* over = node->as<LogicalOver>()) return settleOver(*over, demand);
  // Flink has by now dropped what stands below a filter that nothing passes, and finds no fault in it.
  if (const auto* calc = node->as<LogicalCalc>(); calc != nullptr && calc->passesNothing()) return node;
  LogicalNodes inputs;
  for (const LogicalPtr& input : node->inputs) {
    Demand below{ColumnSet::all(input->columns.size()), {}};
    if (const LogicalCalc* calc = asMergingProjection(*node)) {
      below = demandBelow(*calc, demand);
    } else if (const auto* aggregate = node->as<LogicalAggregate>()) {
      if (!aggregate->columnsRead().list().empty()) below = {aggregate->columnsRead(), {}};
    } else if (const auto* join = node->as<LogicalJoin>()) {
      addJoinKeys(*join, inputs.size(), below);
    }
    inputs.push_back(settle(input, below));
  }
  return inputs == node->inputs ? node : node->withInputs(std::move(inputs));
}

}  // namespace

LogicalPtr withOverInputsSettled(const LogicalPtr& plan) {
  return settle(plan, {ColumnSet::all(plan->columns.size()), {}});
}

}  // namespace weir
