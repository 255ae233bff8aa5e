#include "engine/plan/logical/subquery.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/call_collector.h"
#include "engine/plan/logical/decorrelate.h"
#include "engine/plan/logical/decorrelation_limits.h"
#include "engine/plan/logical/forgotten_sets.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/values.h"

namespace weir {
namespace {

ExpressionPtr truthLiteral(Value value) {
  return makeLiteral(std::move(value), DataType::of(TypeKind::Boolean));
}
ExpressionPtr noneCounted() { return makeLiteral(Value::integer(0), DataType::of(TypeKind::BigInt)); }

/// A query that computes its columns from an aggregate without GROUP BY, and so has exactly one row.
struct OneRow {
  LogicalPtr aggregate;
  Expressions values;
};

std::optional<OneRow> asOneRow(const LogicalPtr& plan) {
  auto [source, values] = underProjections(plan);
  const auto* aggregate = source->as<LogicalAggregate>();
  if (aggregate == nullptr || aggregate->firstResultColumn() != 0) return std::nullopt;
  return OneRow{source, std::move(values)};
}

/// For a SELECT of one aggregate call: whether Flink has no projection on top, and so sees that there is one
/// row at most. A HAVING that needs another call brings one.
bool isAggregateAsItIs(const LogicalNode& select) {
  const auto* having = select.as<LogicalCalc>() == nullptr ? nullptr : select.input()->as<LogicalCalc>();
  const auto* aggregate =
      select.inputs.empty() ? nullptr
                            : (having == nullptr ? select.input() : having->input())->as<LogicalAggregate>();
  return aggregate != nullptr && aggregate->firstResultColumn() == 0 &&
         (having == nullptr || aggregate->calls.size() == 1);
}

bool onlyFiltersAndProjects(const LogicalNode& plan) {
  return !isCorrelated(plan) || (plan.as<LogicalCalc>() != nullptr && onlyFiltersAndProjects(*plan.input()));
}

/// As `(SELECT o.price * rate FROM rates)` does.
bool readsOuterOnlyInSelect(const LogicalNode& plan) {
  const auto* select = plan.as<LogicalCalc>();
  return select != nullptr && select->conditions.empty() && isCorrelated(plan) &&
         !isCorrelated(*plan.input());
}

/// The rows of an EXISTS, whose SELECT list does not count.
LogicalPtr rowsOf(const LogicalPtr& plan) {
  const auto* select = plan->as<LogicalCalc>();
  const auto isOuter = [](const ExpressionPtr& value) { return readsOuter(*value); };
  return select != nullptr && select->conditions.empty() && std::ranges::any_of(select->projections, isOuter)
             ? plan->input()
             : plan;
}

bool comparesNullable(const Subquery& subquery) {
  const auto isNullable = [](const ExpressionPtr& value) { return value->type.nullable; };
  return std::ranges::any_of(subquery.operands, isNullable) ||
         std::ranges::any_of(referencesTo(subquery.plan->columns), isNullable);
}

/// Where UNKNOWN counts as TRUE, Flink counts the NULLs even if there can be none.
bool countsNulls(const Subquery& subquery) {
  return subquery.unknownCountsAs.value_or(comparesNullable(subquery));
}

/// Adds subqueries to an input, one join at a time.
class SubqueryJoiner {
 public:
  SubqueryJoiner(LogicalPtr& input, const Session& session, Span span)
      : input_(input), outer_(input), session_(session), span_(span) {}

  ExpressionPtr scalar(const Subquery& subquery) {
    const LogicalPtr& plan = subquery.plan;
    const std::optional<OneRow> row = asOneRow(plan);
    if (readsOuterOnlyInSelect(*plan)) {
      if (!row) return computedAfterJoin(*plan->as<LogicalCalc>());
      throwInvalid(span_, "Flink cannot plan a subquery that computes with the outer row after its aggregate",
                   "move the computation out of the subquery");
    }
    const bool isBare = subquery.selectsAggregate && isAggregateAsItIs(*plan);
    if (row && (isBare || isCorrelated(*plan))) return oneRow(*row)[0];
    const Decorrelated right = standAlone(plan);
    if (isBare) return attach(right, JoinKind::Left)[0];
    const bool isLookedUp = isCorrelated(*plan)
                                ? onlyFiltersAndProjects(*plan)
                                : underProjections(plan).source->as<LogicalValues>() != nullptr;
    if (isLookedUp && isUniqueBy(*right.plan, right.correlatedColumns()))
      return attach({right.plan, right.conditions}, JoinKind::Left)[0];
    return attach(standAlone(aggregated(plan, {aggregate("SINGLE_VALUE", {firstOf(plan)})})),
                  JoinKind::Left)[0];
  }

  ExpressionPtr exists(const LogicalPtr& plan) {
    if (asOneRow(plan)) return truthLiteral(Value::boolean(true));
    const LogicalPtr rows = isCorrelated(*plan) ? selectColumns(plan, {}) : markOf(plan);
    return call("IS NOT NULL", {attach(marked(standAlone(distinct(rows, span_))), JoinKind::Left).back()});
  }

  ExpressionPtr in(const Subquery& subquery) {
    const LogicalPtr& plan = subquery.plan;
    if (readsOuterOnlyInSelect(*plan) && underProjections(plan).source->as<LogicalValues>() != nullptr) {
      throwInvalid(span_, "Flink cannot plan an IN whose subquery reads the outer row and no table",
                   "compare with the value itself");
    }
    const bool mayBeUnknown = countsNulls(subquery);
    if (std::ranges::all_of(subquery.operands, &Expression::isLiteral) ||
        (mayBeUnknown && plan->columns.size() > 1)) {
      throwUnsupported(
          span_, "this IN subquery compares a constant or a row, and is not a plain condition of a WHERE",
          "write it with EXISTS");
    }
    Expressions counts;
    if (mayBeUnknown) {
      const LogicalPtr counted =
          aggregated(plan, {aggregate("COUNT", {}), aggregate("COUNT", {firstOf(plan)})});
      counts = attach(standAlone(counted), isCorrelated(*plan) ? JoinKind::Left : JoinKind::Inner);
    }
    const Expressions match =
        attach(marked(standAlone(distinct(plan, span_))), JoinKind::Left, equalities(subquery));
    ExpressionPtr found = call("IS NOT NULL", {match.back()});
    if (!mayBeUnknown) return found;
    const ExpressionPtr meetsNull = call(
        "OR", {call("IS NULL", subquery.operands), call("IS TRUE", {call("<", {counts[1], counts[0]})})});
    return call("AND", {call("IS NOT TRUE", {call("=", {counts[0], noneCounted()})}),
                        call("OR", {found, unknownIf(meetsNull)})});
  }

  /// Only the least or the greatest of the values matters, and whether any is NULL.
  ExpressionPtr quantified(const Subquery& subquery) {
    const LogicalPtr& plan = subquery.plan;
    if (isCorrelated(*plan))
      throwUnsupported(span_, "a correlated subquery after SOME, ANY or ALL", "write it with EXISTS");
    const bool isAll = subquery.kind == Subquery::Kind::All;
    const char* extreme = subquery.comparison.starts_with('>') == isAll ? "MAX" : "MIN";
    const Expressions value = {firstOf(plan)};
    const Expressions found = attach(
        {aggregated(plan, {aggregate(extreme, value), aggregate("COUNT", {}), aggregate("COUNT", value)}),
         {}},
        JoinKind::Inner);
    const ExpressionPtr test = call(subquery.comparison, {subquery.operands[0], found[0]});
    if (!isAll) {
      return call("AND", {call("<>", {found[1], noneCounted()}),
                          call("OR", {test, unknownIf(call(">", {found[1], found[2]}))})});
    }
    const ExpressionPtr complete = call("OR", {call("<=", {found[1], found[2]}), truthLiteral({})});
    return call("OR", {call("=", {found[1], noneCounted()}), call("AND", {test, complete})});
  }

  /// The row's values. Where no row of the subquery matches there is no group, so a COUNT is made 0 here.
  Expressions oneRow(const OneRow& row) {
    const auto& aggregation = *row.aggregate->as<LogicalAggregate>();
    Expressions results =
        row.values.size() == 1 && !row.values[0]->isColumn() ? regrouped(aggregation) : Expressions();
    if (results.empty()) {
      results = attach(standAlone(row.aggregate), JoinKind::Left);
      for (size_t i = 0; i < aggregation.calls.size(); ++i) {
        if (aggregation.calls[i].name() != "COUNT" || !isCorrelated(aggregation)) continue;
        results[i] = call("CASE", {call("IS NULL", {results[i]}), noneCounted(), results[i]});
      }
    }
    Expressions values = substitute(row.values, results);
    for (ExpressionPtr& value : values) value = seenFromJoin(value, 0);
    return values;
  }

  Expressions equalities(const Subquery& subquery) const {
    const Expressions columns = referencesTo(subquery.plan->columns);
    Expressions tests;
    for (size_t i = 0; i < columns.size(); ++i) {
      tests.push_back(
          call("=", {seenFromSubquery(subquery.operands[i], input_->columns.size()), columns[i]}));
    }
    return tests;
  }

  /// Gives the new columns.
  Expressions attach(const Decorrelated& right, JoinKind kind, const Expressions& more = {}) {
    const size_t width = input_->columns.size();
    input_ = right.joinedTo(input_, kind, span_, more);
    return referencesTo(input_->columns, columnRange(width, input_->columns.size() - width));
  }

  Decorrelated standAlone(const LogicalPtr& plan) const { return decorrelate(plan, outer_, session_, span_); }

  /// One row: whether the plan has any. Like any aggregate it is silent until the first.
  LogicalPtr hasRows(const LogicalPtr& plan) const {
    const LogicalPtr marks = markOf(plan);
    const LogicalPtr least = aggregated(marks, {aggregate("MIN", {firstOf(marks)})});
    return project(least, {call("IS NOT NULL", {firstOf(least)})}, {"exists"});
  }

  ExpressionPtr call(std::string_view name, Expressions arguments) const {
    return makeCall(name, std::move(arguments), session_, span_);
  }

 private:
  ExpressionPtr computedAfterJoin(const LogicalCalc& select) {
    requireNoOuterField(select.projections);
    const LogicalPtr rows = marked({select.input(), {}}).plan;
    AggregateCalls calls;
    for (const ExpressionPtr& column : referencesTo(rows->columns))
      calls.push_back(aggregate("SINGLE_VALUE", {column}));
    const Expressions row = attach({aggregated(rows, calls), {}}, JoinKind::Left);
    const ExpressionPtr value = seenFromJoin(substitute(select.projections[0], row), 0);
    return call("CASE", {call("IS NULL", {row.back()}), makeLiteral({}, value->type), value});
  }

  /// When the subquery is correlated with a key of the input, Flink joins the single rows and then groups
  /// by all of the input's columns. Gives the results, or nothing if that is not so.
  Expressions regrouped(const LogicalAggregate& aggregation) {
    std::optional<Decorrelated> rows;
    if (onlyFiltersAndProjects(*aggregation.input())) rows = liftConditions(aggregation.input(), session_);
    if (!rows || rows->conditions.empty()) return {};
    const size_t width = input_->columns.size();
    ColumnIndexes correlated;
    for (const ExpressionPtr& condition : rows->conditions) {
      const auto sides = sidesOfEquality(*seenFromJoin(condition, width), width);
      if (!sides || !(*sides)[kLeftSide]->isColumn()) return {};
      correlated.push_back((*sides)[kLeftSide]->column);
    }
    if (!isUniqueBy(*input_, correlated)) return {};

    const Expressions joined = attach(marked(*rows), JoinKind::Left);
    Aggregation byRow{.keys = columnRange(0, width), .calls = substitute(aggregation.calls, joined)};
    for (AggregateCall& each : byRow.calls) {
      if (!each.filter && std::ranges::all_of(each.arguments, &Expression::isLiteral))
        each.filter = joined.back();
    }
    input_ = std::make_shared<LogicalAggregate>(input_, std::move(byRow), span_);
    return referencesTo(input_->columns, columnRange(width, aggregation.calls.size()));
  }

  static ExpressionPtr firstOf(const LogicalPtr& plan) { return makeColumn(0, plan->columns[0].type); }
  static LogicalPtr markOf(const LogicalPtr& plan) {
    return project(plan, {truthLiteral(Value::boolean(true))}, {"found"});
  }

  /// With a last column that is TRUE, and so NULL where a left join pads.
  static Decorrelated marked(const Decorrelated& right) {
    Expressions values = referencesTo(right.plan->columns);
    std::vector<std::string> names = namesOf(right.plan->columns);
    values.push_back(truthLiteral(Value::boolean(true)));
    names.emplace_back("found");
    return {project(right.plan, std::move(values), names), right.conditions, right.byGeneralRule};
  }

  ExpressionPtr unknownIf(const ExpressionPtr& condition) const {
    return call("AND", {condition, truthLiteral({})});
  }

  AggregateCall aggregate(std::string_view name, Expressions arguments) const {
    return bindAggregate(
        {.function = findAggregateFunction(name), .arguments = std::move(arguments), .span = span_}, true,
        session_);
  }

  LogicalPtr aggregated(const LogicalPtr& plan, const AggregateCalls& calls) const {
    CallCollector collector(ColumnAppender(plan), 0, session_);
    Expressions values;
    std::vector<std::string> names;
    for (const AggregateCall& each : calls) {
      values.push_back(collector.add(each));
      names.push_back(toSql(each, plan->columns));
    }
    return project(makeAggregate(plan, {.calls = collector.calls}, span_), std::move(values), names);
  }

  LogicalPtr& input_;
  const LogicalPtr outer_;
  const Session& session_;
  Span span_;
};

}  // namespace

ExpressionPtr joinSubquery(LogicalPtr& input, const Subquery& subquery, const Session& session) {
  SubqueryJoiner joiner(input, session, subquery.span);
  switch (subquery.kind) {
    case Subquery::Kind::Scalar: return joiner.scalar(subquery);
    case Subquery::Kind::Exists: return joiner.exists(rowsOf(subquery.plan));
    case Subquery::Kind::In: return joiner.in(subquery);
    case Subquery::Kind::Some:
    case Subquery::Kind::All: break;
  }
  return joiner.quantified(subquery);
}

bool waitsForFirstRow(const Subquery& subquery) {
  if (subquery.kind != Subquery::Kind::In) return !subquery.operands.empty();
  return countsNulls(subquery) && !isCorrelated(*subquery.plan);
}

bool losesGroupingSets(const Subquery& subquery) {
  return isCorrelated(*subquery.plan) && groupedByAllKeys(subquery.plan) != subquery.plan;
}

LogicalPtr filterBySubquery(const LogicalPtr& input, const Subquery& subquery, bool negated,
                            const Session& session) {
  const bool isExists = subquery.kind == Subquery::Kind::Exists;
  if (isExists && asOneRow(subquery.plan)) return filter(input, {truthLiteral(Value::boolean(!negated))});
  if (hasLateralJoin(*subquery.plan) || hasLateralJoin(*input)) return nullptr;
  const LogicalPtr plan = isCorrelated(*subquery.plan) ? groupedByAllKeys(subquery.plan) : subquery.plan;
  std::optional<Decorrelated> right =
      liftConditions(isExists ? selectColumns(rowsOf(plan), {}) : plan, session);
  if (!right) return nullptr;
  if (plan != subquery.plan) requireUnreadSetNumbers(*subquery.plan);

  ColumnAppender appender(input);
  Subquery onColumns = subquery;
  for (ExpressionPtr& operand : onColumns.operands)
    operand = makeColumn(appender.add(operand), operand->type);
  LogicalPtr joined = appender.finishIfNeeded();
  SubqueryJoiner joiner(joined, session, subquery.span);
  Expressions tests = isExists ? Expressions() : joiner.equalities(onColumns);
  if (isExists && right->conditions.empty()) {
    right->plan = joiner.hasRows(right->plan);
    tests = referencesTo(right->plan->columns);
  } else if (negated) {
    // NOT IN holds only where every comparison is FALSE.
    for (ExpressionPtr& test : tests) {
      Expressions doubts = {test};
      for (const ExpressionPtr& operand : test->arguments) {
        if (operand->type.nullable) doubts.push_back(joiner.call("IS NULL", {operand}));
      }
      if (doubts.size() > 1) test = joiner.call("OR", std::move(doubts));
    }
  }
  joiner.attach(*right, negated ? JoinKind::Anti : JoinKind::Semi, tests);
  return selectColumns(joined, columnRange(0, input->columns.size()));
}

LogicalPtr joinLateral(const LogicalPtr& left, const LogicalPtr& query, JoinKind kind, const Session& session,
                       Span span) {
  LogicalPtr joined = left;
  SubqueryJoiner joiner(joined, session, span);
  const std::optional<OneRow> row = kind == JoinKind::Left ? asOneRow(query) : std::nullopt;
  const bool computesAfter =
      row && (row->values.size() == 1 || std::ranges::all_of(row->values, &Expression::isColumn));
  Expressions right = computesAfter ? joiner.oneRow(*row) : joiner.attach(joiner.standAlone(query), kind);
  right.resize(query->columns.size());
  Expressions values = referencesTo(left->columns);
  values.insert(values.end(), right.begin(), right.end());
  return project(joined, std::move(values), namesOf(joinedSchema(kind, left->columns, query->columns)));
}

LogicalPtr rowsCountedBy(const LogicalPtr& plan) {
  const std::optional<OneRow> row = asOneRow(plan);
  if (!row || !row->values[0]->isColumn()) return nullptr;
  const AggregateCall& count = row->aggregate->as<LogicalAggregate>()->calls[row->values[0]->column];
  return count.name() == "COUNT" && count.arguments.empty() && !count.filter ? row->aggregate->input()
                                                                             : nullptr;
}

}  // namespace weir
