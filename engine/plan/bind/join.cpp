#include "engine/plan/bind/join.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/functions/scalar_function.h"
#include "engine/plan/bind/expression.h"
#include "engine/plan/bind/hints.h"
#include "engine/plan/bind/lateral_top_n.h"
#include "engine/plan/bind/self_comparisons.h"
#include "engine/plan/bind/shared_columns.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/decorrelate.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/subquery.h"
#include "engine/plan/logical/values.h"

namespace weir {
namespace {

JoinKind kindOf(const ast::Join& join) {
  switch (join.kind) {
    case ast::Join::Kind::Left: return JoinKind::Left;
    case ast::Join::Kind::Right: return JoinKind::Right;
    case ast::Join::Kind::Full: return JoinKind::Full;
    default: return JoinKind::Inner;
  }
}

void checkClauses(const ast::Join& join) {
  const bool hasCondition = join.on || !join.usingColumns.empty();
  const bool isCross = join.kind == ast::Join::Kind::Comma || join.kind == ast::Join::Kind::Cross;
  if (isCross ? hasCondition || join.natural : hasCondition && join.natural) {
    throwInvalid(join.keywords, fmt::format("a {} JOIN takes no condition", isCross ? "CROSS" : "NATURAL"));
  }
  if (!isCross && !hasCondition && !join.natural) {
    throwInvalid(join.keywords, "this join needs a condition",
                 "add ON or USING; to pair every row with every row, write CROSS JOIN");
  }
}

Scope joinedScope(const BoundTable& left, const BoundTable& right, Span span) {
  Scope scope = left.scope;
  for (Scope::Entry entry : right.scope.entries) {
    const auto sameTable = [&](const Scope::Entry& other) {
      return !other.table.empty() && other.table.back() == entry.table.back();
    };
    if (!entry.table.empty() && std::ranges::any_of(left.scope.entries, sameTable)) {
      throwInvalid(span, fmt::format("two tables of this FROM are called `{}`", entry.table.back()),
                   "give one an alias with AS");
    }
    entry.column += left.plan->columns.size();
    if (entry.columnByName) *entry.columnByName += left.plan->columns.size();
    scope.entries.push_back(std::move(entry));
  }
  return scope;
}

/// A column that USING or NATURAL names, on both sides.
struct SharedColumn {
  ast::Identifier name;
  BothSides<size_t> columns{};
  /// What is compared. Where a side has merged the column before, it is that of its first table.
  BothSides<size_t> keys{};
  /// What the name gives on the left side, if that has merged it before.
  std::optional<size_t> earlierMerge;
};

std::vector<SharedColumn> sharedColumns(const ast::Join& join, const BoundTable& left,
                                        const BoundTable& right) {
  std::vector<ast::Identifier> names = join.usingColumns;
  for (const Scope::Entry& entry : left.scope.entries) {
    const ast::Identifier name{entry.name, join.keywords};
    if (join.natural && !entry.needsQualifier && right.scope.find({&name, 1})) names.push_back(name);
  }
  std::vector<SharedColumn> shared;
  for (const ast::Identifier& name : names) {
    SharedColumn& column = shared.emplace_back(SharedColumn{.name = name});
    for (const size_t side : {kLeftSide, kRightSide}) {
      const Scope& scope = (side == kLeftSide ? left : right).scope;
      const size_t offset = side == kLeftSide ? 0 : left.plan->columns.size();
      if (!scope.find({&name, 1})) scope.refuseUnknown({&name, 1});
      const auto first = [&](auto isWanted) {
        return *std::ranges::find_if(scope.entries, [&](const Scope::Entry& entry) {
          return entry.name == name.text && isWanted(entry);
        });
      };
      const Scope::Entry visible = first([](const Scope::Entry& entry) { return !entry.needsQualifier; });
      column.columns[side] = offset + visible.column;
      column.keys[side] =
          offset + first([](const Scope::Entry& entry) { return !entry.columnByName; }).column;
      if (side == kLeftSide) column.earlierMerge = visible.columnByName;
    }
  }
  return shared;
}

void warnOfChainedUsing(const std::vector<SharedColumn>& shared, const LogicalNode& joined,
                        const QueryContext& context) {
  const auto padsLeft = [](const LogicalNode& node) {
    return node.as<LogicalJoin>() != nullptr && keepsUnmatched(node.as<LogicalJoin>()->kind, kRightSide);
  };
  for (const SharedColumn& column : shared) {
    if (column.keys == column.columns || findNode(joined, padsLeft) == nullptr) continue;
    context.statement.warnings.push_back(
        {fmt::format("Flink joins this table by the first table's `{}` alone, and that name gives the column "
                     "of the first two (quirk using-forgets-later-tables)",
                     column.name.text),
         column.name.span.locate(),
         "weir does the same; write ON, and COALESCE where a table can be missing"});
  }
}

/// Each shared column comes first, once, with the value of whichever side has one.
BoundTable withMergedColumns(BoundTable joined, const std::vector<SharedColumn>& shared,
                             const Session& session) {
  const Expressions values = referencesTo(joined.plan->columns);
  ColumnAppender appender(joined.plan);
  std::vector<Scope::Entry> merged;
  for (const auto& [name, columns, keys, earlierMerge] : shared) {
    const auto addEither = [&, span = name.span](const BothSides<size_t>& pair) {
      return appender.add(
          makeCall("COALESCE", {values[pair[kLeftSide]], values[pair[kRightSide]]}, session, span));
    };
    merged.push_back({.name = name.text,
                      .column = addEither(columns),
                      .columnByName = earlierMerge ? *earlierMerge : addEither(keys)});
    for (Scope::Entry& entry : joined.scope.entries)
      entry.needsQualifier |= std::ranges::count(columns, entry.column) > 0;
  }
  joined.scope.entries.insert(joined.scope.entries.begin(), merged.begin(), merged.end());
  return {appender.finish(), std::move(joined.scope)};
}

Expressions bindConditions(const ast::Join& join, const BoundTable& paired,
                           const std::vector<SharedColumn>& shared, const QueryContext& context) {
  if (join.on) {
    refuseSharedNames(*join.on, paired.scope);
    ExpressionBinder binder(paired.plan, paired.scope, context, "ON");
    const ExpressionPtr condition = binder.bindCondition(*join.on);
    if (binder.plan != paired.plan)
      throwUnsupported(join.on->span, "a subquery within ON", "move it into WHERE, or into a view");
    return withSelfComparisonsDecided(conjunctsOf(condition), *paired.plan->as<LogicalJoin>(), kindOf(join),
                                      *join.on, context);
  }
  const Expressions values = referencesTo(paired.plan->columns);
  Expressions conditions;
  for (const SharedColumn& column : shared) {
    conditions.push_back(makeCall("=", {values[column.keys[kLeftSide]], values[column.keys[kRightSide]]},
                                  context.session(), column.name.span));
  }
  return conditions;
}

LogicalPtr joinCorrelated(const LogicalPtr& left, const LogicalPtr& right, const Joining& joining,
                          const Session& session, Span span) {
  requireInnerOrLeft(joining.kind, "a LATERAL query", span);
  if (underProjections(right).source->as<LogicalValues>() != nullptr) {
    throwInvalid(span, "Flink cannot plan a LATERAL query that has no FROM",
                 "compute its columns in a SELECT on the left table");
  }
  Expressions conditions = joining.conditions;
  for (ExpressionPtr& condition : conditions) {
    if (readsOuter(*condition))
      throwUnsupported(condition->span, "a LATERAL join that also reads the query round it");
    condition = seenFromSubquery(condition, left->columns.size());
  }
  return joinLateral(left, filter(right, std::move(conditions)), joining.kind, session, span);
}

}  // namespace

void requireInnerOrLeft(JoinKind kind, std::string_view right, Span span) {
  if (!keepsUnmatched(kind, kRightSide)) return;
  throwInvalid(span, fmt::format("a join with {} cannot be RIGHT or FULL", right), "write JOIN or LEFT JOIN");
}

BoundTable bindJoin(const ast::Join& join, const QueryContext& context) {
  checkClauses(join);
  const Span span = join.keywords.through(join.right->span);
  const BoundTable left = bindTable(*join.left, context);
  ExpressionBinder leftBinder(left.plan, left.scope, context, "FROM");

  ast::TableRef rightTable = *join.right;
  auto* named = std::get_if<ast::NamedTable>(&rightTable.node);
  const ast::ExprPtr asOf = named == nullptr ? nullptr : std::exchange(named->asOf, nullptr);
  const auto* derived = std::get_if<ast::DerivedTable>(&rightTable.node);
  const auto* unnest = std::get_if<ast::Unnest>(&rightTable.node);
  const bool seesLeft = unnest != nullptr || (derived != nullptr && derived->lateral) ||
                        isUserTableFunction(rightTable, context.session());
  QueryContext rightContext = context;
  if (seesLeft) rightContext.outer = &leftBinder;
  const BoundTable right = bindTable(rightTable, rightContext);

  Joining joining{.kind = kindOf(join)};
  BoundTable joined{makeJoin(left.plan, right.plan, JoinKind::Inner, {}, span),
                    joinedScope(left, right, join.right->span)};
  const std::vector<SharedColumn> shared = sharedColumns(join, left, right);
  joining.conditions = bindConditions(join, joined, shared, context);
  joining.ttlMs = {hintedTtlMs(*join.left, context), hintedTtlMs(*join.right, context)};
  joining.retry = hintedRetry(*join.right, context);
  // A sole condition becomes the key as it is written, even where it could be an =.
  if (!asOf && joining.conditions.size() == 1)
    requireLikeTypesIfNullSafe(*joining.conditions[0], left.plan->columns.size());
  if (asOf) chooseSnapshot(*asOf, leftBinder, *right.plan, joining, span);

  if (!seesLeft || !isCorrelated(*right.plan)) {
    joined.plan = std::make_shared<LogicalJoin>(left.plan, right.plan, std::move(joining), span);
  } else if (LogicalPtr unnested = joinUnnested(left.plan, right.plan, joining, span)) {
    joined.plan = std::move(unnested);
  } else if (LogicalPtr ranked = joining.kind == JoinKind::Inner && joining.conditions.empty()
                                     ? lateralTopN(join, *left.plan, right.plan, context.session())
                                     : nullptr) {
    joined.plan = std::move(ranked);
  } else {
    joined.plan = joinCorrelated(left.plan, right.plan, joining, context.session(), span);
  }
  warnOfChainedUsing(shared, *joined.plan, context);
  return shared.empty() ? joined : withMergedColumns(std::move(joined), shared, context.session());
}

}  // namespace weir
