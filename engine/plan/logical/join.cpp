#include "engine/plan/logical/join.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/error.h"
#include "engine/expr/coercion.h"
#include "engine/expr/missing_item.h"
#include "engine/expr/simplify.h"
#include "engine/expr/value_ranges.h"
#include "engine/functions/operators/quirk_marker.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/known_conditions.h"
#include "engine/plan/logical/padded_rows.h"
#include "engine/plan/logical/values.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

bool isComparisonWithLiteral(const Expression& condition) {
  return isComparison(condition) && std::ranges::any_of(condition.arguments, &Expression::isLiteral);
}

/// An outer join stops padding where the conditions above it would remove the padded rows.
JoinKind kindUnder(const Expressions& above, JoinKind kind, size_t leftWidth, const Session& session) {
  if (isSemiOrAnti(kind)) return kind;
  const auto keeps = [&](size_t side) {
    return keepsUnmatched(kind, side) && !rejectsPadding(above, otherSide(side), leftWidth, session);
  };
  if (keeps(kLeftSide)) return keeps(kRightSide) ? JoinKind::Full : JoinKind::Left;
  return keeps(kRightSide) ? JoinKind::Right : JoinKind::Inner;
}

/// The tests of one column against literals as one condition each, as Flink holds them.
Expressions withRangesGrouped(const Expressions& conditions, const Session& session) {
  Expressions grouped;
  for (const ExpressionPtr& condition : conditions) {
    const ExpressionPtr tested = valueTestedBy(*condition);
    const auto earlier = std::ranges::find_if(grouped, [&](const ExpressionPtr& other) {
      const ExpressionPtr value = tested ? valueTestedBy(*other) : nullptr;
      return value && sameExpression(*value, *tested);
    });
    if (earlier == grouped.end()) {
      grouped.push_back(condition);
    } else {
      *earlier = allOf({*earlier, condition}, session);
    }
  }
  return grouped;
}

bool isComputedByInput(const Expression& test, size_t side, size_t leftWidth) {
  if (test.isColumn() || test.isCallTo("=") || test.isCallTo("IS NOT DISTINCT FROM") ||
      test.isCallTo("NOT") || (test.isCallTo("OR") && !valueTestedBy(test)))
    return false;
  return readsSide(test, side, leftWidth) && !readsSide(test, otherSide(side), leftWidth);
}

/// Keys are compared as they are stored, so the two of a pair must have one type.
void giveOneType(BothSides<ExpressionPtr>& pair, Span span) {
  const BothSides<DataType> types = {pair[kLeftSide]->type.notNull(), pair[kRightSide]->type.notNull()};
  const auto isVarChar = [](const DataType& type) { return type.kind == TypeKind::VarChar; };
  if (types[kLeftSide] == types[kRightSide] || std::ranges::all_of(types, isVarChar)) return;
  const std::optional<DataType> type = commonType(types);
  if (!type) {
    throwInvalid(
        span,
        fmt::format("a join cannot compare {} with {}", types[kLeftSide].withNullable(true).toString(),
                    types[kRightSide].withNullable(true).toString()),
        "CAST one side to the other's type");
  }
  for (ExpressionPtr& value : pair) {
    if (value->type.notNull() != type->notNull()) value = makeCast(value, *type);
  }
}

/// Where Flink drops a side that has no rows, the NULL that it writes for an event time is still one.
ExpressionPtr paddingFor(const Column& column) {
  const ExpressionPtr null = makeLiteral({}, column.type);
  return column.time == TimeAttribute::EventTime ? asEventTime(null) : null;
}

}  // namespace

LogicalJoin::LogicalJoin(LogicalPtr leftInput, LogicalPtr rightInput, Joining joining, Span span)
    : LogicalNode({std::move(leftInput), std::move(rightInput)}, span),
      Joining(std::move(joining)),
      keys(splitJoinKeys(conditions, leftWidth())) {
  columns = joinedSchema(kind, inputs[kLeftSide]->columns, inputs[kRightSide]->columns);
  for (const size_t side : {kLeftSide, kRightSide}) {
    for (const ExpressionPtr& value : inputs[side]->eachConstant()) {
      constants.push_back(keepsUnmatched(kind, otherSide(side)) ? nullptr : value);
    }
  }
  constants.resize(columns.size());
}

LogicalPtr LogicalJoin::with(const LogicalNodes& newInputs, Joining joining) const {
  return std::make_shared<LogicalJoin>(newInputs[kLeftSide], newInputs[kRightSide], std::move(joining), span);
}

LogicalPtr LogicalJoin::withInputs(LogicalNodes newInputs) const { return with(newInputs, *this); }

LogicalPtr LogicalJoin::rewritten(const Session& session) const {
  Expressions none;
  if (LogicalPtr simpler = simplified(session)) {
    // What a constant leaves of a condition moves down before an input is made to compute it.
    const LogicalPtr pushed = simpler->absorbing(none, session);
    return pushed ? pushed : simpler;
  }
  if (LogicalPtr keyed = withOperandColumns(session)) return keyed;
  if (LogicalPtr pushed = pushingFilters(none, session, true)) return pushed;
  return withoutEmptyInput();
}

LogicalPtr LogicalJoin::absorbing(Expressions& above, const Session& session) const {
  return pushingFilters(above, session, true);
}

LogicalPtr LogicalJoin::simplified(const Session& session) const {
  Expressions known;
  for (const LogicalPtr& input : inputs) {
    const Expressions ofInput =
        right == Right::Versioned ? Expressions(input->columns.size()) : input->eachConstant();
    known.insert(known.end(), ofInput.begin(), ofInput.end());
  }
  Joining simpler = *this;
  ExpressionPtr condition = substitute(allOf(conditions, session), known);
  // Only in an outer join does a test of one side stay, rather than join that side's own filters.
  const bool isOuter = keepsUnmatched(kind, kLeftSide) || keepsUnmatched(kind, kRightSide);
  if (isOuter && !isSemiOrAnti(kind) && right != Right::Versioned)
    condition = withKnownTestsDecided(condition, inputs, session);
  condition = simplifyCondition(condition, session);
  simpler.conditions = exposeEqualities(conjunctsOf(condition), session);
  if (decorrelated && kind == JoinKind::Inner)
    simpler.conditions = withOneKeyForEachColumn(std::move(simpler.conditions), leftWidth(), session);
  const auto same = [](const ExpressionPtr& one, const ExpressionPtr& other) {
    return sameExpression(*one, *other);
  };
  return std::ranges::equal(conditions, simpler.conditions, same) ? nullptr
                                                                  : with(inputs, std::move(simpler));
}

/// The inputs compute each side of an equality, and a sole condition that tests one of them.
LogicalPtr LogicalJoin::withOperandColumns(const Session& session) const {
  BothSides<ColumnAppender> appenders = {ColumnAppender(inputs[kLeftSide]),
                                         ColumnAppender(inputs[kRightSide])};
  std::vector<BothSides<std::optional<size_t>>> operands(conditions.size());
  for (size_t i = 0; i < conditions.size(); ++i) {
    auto sides = sidesOfEquality(*conditions[i], leftWidth());
    // Where a side cannot be NULL, Flink has made an = of it by now.
    if (sides && right != Right::LookedUp && (*sides)[kLeftSide]->type.nullable &&
        (*sides)[kRightSide]->type.nullable)
      requireLikeTypesIfNullSafe(*conditions[i], leftWidth());
    if (sides) giveOneType(*sides, conditions[i]->span);
    if (sides && std::ranges::all_of(*sides, &Expression::isColumn)) continue;
    for (const size_t side : {kLeftSide, kRightSide}) {
      if (!sides && (right != Right::Stream || conditions.size() > 1 ||
                     !isComputedByInput(*conditions[i], side, leftWidth())))
        continue;
      const ExpressionPtr value =
          shiftColumns(sides ? (*sides)[side] : conditions[i], -static_cast<ptrdiff_t>(offsetOf(side)));
      operands[i][side] = appenders[side].add(isRequiredField(*value) ? hidingNullRow(value, session) : value,
                                              sides ? "" : toSql(*value, inputs[side]->columns));
    }
  }
  if (std::ranges::none_of(operands, [](const auto& pair) { return pair[kLeftSide] || pair[kRightSide]; }))
    return nullptr;

  const LogicalNodes wider = {appenders[kLeftSide].finishIfNeeded(), appenders[kRightSide].finishIfNeeded()};
  const size_t newWidth = wider[kLeftSide]->columns.size();
  const auto added = static_cast<ptrdiff_t>(newWidth - leftWidth());
  const Expressions all =
      referencesTo(joinedSchema(JoinKind::Inner, wider[kLeftSide]->columns, wider[kRightSide]->columns));
  Joining keyed = *this;
  keyed.conditions.clear();
  for (size_t i = 0; i < conditions.size(); ++i) {
    const auto& [ofLeft, ofRight] = operands[i];
    const Span place = conditions[i]->span;
    if (ofLeft && ofRight) {
      keyed.conditions.push_back(
          makeCall(conditions[i]->function->name, {all[*ofLeft], all[newWidth + *ofRight]}, session, place));
    } else if (ofLeft || ofRight) {
      keyed.conditions.push_back(
          makeColumn(ofLeft ? *ofLeft : newWidth + *ofRight, conditions[i]->type, place));
    } else {
      keyed.conditions.push_back(shiftColumns(conditions[i], added, leftWidth()));
    }
  }
  Expressions values = referencesTo(columns);
  for (ExpressionPtr& value : values) value = shiftColumns(value, added, leftWidth());
  return project(with(wider, std::move(keyed)), std::move(values), namesOf(columns));
}

LogicalPtr LogicalJoin::pushingFilters(Expressions& above, const Session& session, bool copiesAcross) const {
  // A filter would hide versions from the join, which only Flink's early rules overlook.
  if (right == Right::Versioned && copiesAcross) return nullptr;
  Joining pushed = *this;
  pushed.kind = kindUnder(above, kind, leftWidth(), session);
  const bool isInner = pushed.kind == JoinKind::Inner;
  BothSides<Expressions> filters;
  const auto addFilter = [&](size_t side, const ExpressionPtr& condition) {
    if (condition) filters[side].push_back(shiftColumns(condition, -static_cast<ptrdiff_t>(offsetOf(side))));
  };
  const auto sink = [&](const ExpressionPtr& condition, const auto& mayFilter) {
    for (const size_t side : {kLeftSide, kRightSide}) {
      if (!mayFilter(side) || readsSide(*condition, otherSide(side), leftWidth())) continue;
      addFilter(side, condition);
      return true;
    }
    return false;
  };

  Expressions transferable = isInner ? conditions : Expressions();
  for (const ExpressionPtr& condition : withRangesGrouped(above, session)) {
    const bool padsOneSide = pushed.kind == JoinKind::Left || pushed.kind == JoinKind::Right;
    if (isInner || (padsOneSide && isComparisonWithLiteral(*condition))) transferable.push_back(condition);
  }
  const size_t taken = std::erase_if(above, [&](const ExpressionPtr& condition) {
    if (sink(condition, [&](size_t side) { return !keepsUnmatched(pushed.kind, otherSide(side)); }))
      return true;
    if (isInner) pushed.conditions.push_back(condition);
    return isInner;
  });
  const size_t sunk = std::erase_if(pushed.conditions, [&](const ExpressionPtr& condition) {
    return sink(condition,
                [&](size_t side) { return kind != JoinKind::Anti && !keepsUnmatched(pushed.kind, side); });
  });
  if (!copiesAcross) transferable.clear();
  pushed.impliedFiltersAdded = copiesAcross && isInner && taken == 0;
  const bool addsImplied = pushed.impliedFiltersAdded && !impliedFiltersAdded;
  if (taken + sunk == 0 && pushed.kind == kind && !addsImplied) return nullptr;

  const JoinKeys pairs =
      keys.columns[kLeftSide].empty() ? splitJoinKeys(pushed.conditions, leftWidth()) : keys;
  for (const size_t side : {kLeftSide, kRightSide}) {
    for (const ExpressionPtr& condition : transferable)
      addFilter(otherSide(side), onOtherSide(condition, side, pairs));
    for (const ExpressionPtr& condition : addsImplied ? pushed.conditions : Expressions()) {
      addFilter(side, impliedForSide(condition, side, leftWidth(), session));
    }
  }
  return with(
      {filter(inputs[kLeftSide], filters[kLeftSide]), filter(inputs[kRightSide], filters[kRightSide])},
      std::move(pushed));
}

/// A condition on one side's keys alone holds for the other side's too. Null for any other condition.
ExpressionPtr LogicalJoin::onOtherSide(const ExpressionPtr& condition, size_t side,
                                       const JoinKeys& pairs) const {
  const size_t other = otherSide(side);
  ColumnIndexes keyColumns;
  Expressions partners(leftWidth() + inputs[kRightSide]->columns.size());
  for (size_t i = 0; i < pairs.columns[side].size(); ++i) {
    const size_t partner = pairs.columns[other][i];
    const DataType& type = inputs[other]->columns[partner].type;
    if (type.notNull() != inputs[side]->columns[pairs.columns[side][i]].type.notNull()) continue;
    keyColumns.push_back(offsetOf(side) + pairs.columns[side][i]);
    partners[keyColumns.back()] = makeColumn(offsetOf(other) + partner, type);
  }
  // One that reads no column, as a test of RAND() does, goes to the left side, and is copied from there.
  const bool isOfSide = readsSide(*condition, side, leftWidth()) ||
                        (side == kLeftSide && !keyColumns.empty() && !isDeterministic(*condition));
  const bool holds = isOfSide && readsOnly(*condition, keyColumns);
  return holds ? substitute(condition, partners) : nullptr;
}

LogicalPtr LogicalJoin::withoutEmptyInput() const {
  if (kind == JoinKind::Anti && conditions.size() == 1 && conditions[0]->isLiteral())
    return inputs[kLeftSide];
  for (const size_t side : {kLeftSide, kRightSide}) {
    if (!isEmptyRelation(*inputs[side])) continue;
    const size_t other = otherSide(side);
    if (kind == JoinKind::Anti && side == kRightSide) return inputs[kLeftSide];
    if (!keepsUnmatched(kind, other)) return emptyRelation(columns, span);
    Expressions values;
    for (const Column& column : columns) values.push_back(paddingFor(column));
    std::ranges::copy(referencesTo(inputs[other]->columns),
                      values.begin() + static_cast<ptrdiff_t>(offsetOf(other)));
    return project(inputs[other], std::move(values), namesOf(columns), span);
  }
  return nullptr;
}

std::optional<size_t> LogicalJoin::onlySideNeeded(const ColumnSet& needed) const {
  if (kind != JoinKind::Left && kind != JoinKind::Right) return std::nullopt;
  const size_t side = kind == JoinKind::Left ? kLeftSide : kRightSide;
  const bool suffices =
      containsColumns(columnRange(offsetOf(side), inputs[side]->columns.size()), needed.list());
  return suffices ? std::optional(side) : std::nullopt;
}

std::optional<Pruned> LogicalJoin::narrowed(const ColumnSet& needed) const {
  ColumnSet read = ColumnSet::none(leftWidth() + inputs[kRightSide]->columns.size());
  read.add(needed.list());
  read.add(conditions);
  Joining narrower = *this;
  LogicalNodes newInputs;
  for (const size_t side : {kLeftSide, kRightSide}) {
    const size_t width = inputs[side]->columns.size();
    if (right == Right::Versioned) read.add(offsetOf(side) + timeColumns[side]);
    // Flink leaves each side one column at least.
    const bool isBare = isSemiOrAnti(kind) ? side == kLeftSide && needed.list().empty()
                                           : read.slice(offsetOf(side), width).list().empty();
    if (isBare && width > 0) read.add(offsetOf(side));
    const ColumnSet ofSide = read.slice(offsetOf(side), width);
    if (right == Right::Versioned) narrower.timeColumns[side] = ofSide.narrow(timeColumns[side]);
    newInputs.push_back(ofSide.isAll() ? inputs[side] : selectColumns(inputs[side], ofSide.list()));
  }
  if (read.isAll()) return std::nullopt;
  narrower.conditions = read.narrow(conditions);
  return Pruned{with(newInputs, std::move(narrower)), read.slice(0, columns.size())};
}

LogicalPtr makeJoin(LogicalPtr left, LogicalPtr right, JoinKind kind, Expressions conditions, Span span) {
  return std::make_shared<LogicalJoin>(std::move(left), std::move(right),
                                       Joining{.kind = kind, .conditions = std::move(conditions)}, span);
}

Schema joinedSchema(JoinKind kind, const Schema& left, const Schema& right) {
  if (isSemiOrAnti(kind)) return left;
  Schema schema;
  for (const size_t side : {kLeftSide, kRightSide}) {
    for (const Column& column : side == kLeftSide ? left : right) {
      schema.emplace_back(column).type.nullable |= keepsUnmatched(kind, otherSide(side));
    }
  }
  return schema;
}

}  // namespace weir
