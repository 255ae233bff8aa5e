#pragma once

#include <optional>

#include "engine/operators/join/join_spec.h"
#include "engine/plan/logical/node.h"

// A correlated subquery reads columns of the query round it. These turn it into a plan that stands alone,
// and conditions to join it by. Both of Flink's ways are here, since they give different changelogs.
namespace weir {

struct Decorrelated {
  /// Has the subquery's columns, and then those that the conditions need.
  LogicalPtr plan;
  /// Over the plan's columns and outer columns.
  Expressions conditions;
  bool byGeneralRule = false;

  /// The plan's columns that the conditions read.
  ColumnIndexes correlatedColumns() const;
  /// `left` is the outer query's input. `more` conditions are written as `conditions` are.
  LogicalPtr joinedTo(const LogicalPtr& left, JoinKind kind, Span span, const Expressions& more = {}) const;
};

bool readsOuter(const Expression& expression);
bool isCorrelated(const LogicalNode& plan);
/// Neither of Flink's ways gets past VALUES, or a SELECT without FROM.
bool hasValues(const LogicalNode& plan);
/// Throws an Invalid error for a field of an outer column, which only a semi or an anti join can read.
void requireNoOuterField(const Expressions& expressions);

/// The expression as a subquery would write it, with its first `width` columns as outer ones. The columns
/// after those become the subquery's own.
ExpressionPtr seenFromSubquery(const ExpressionPtr& expression, size_t width);
/// The reverse.
ExpressionPtr seenFromJoin(const ExpressionPtr& expression, size_t width);

/// Lifts the correlated conditions out of the plan as they are, for a semi or anti join. Empty where Flink
/// cannot.
std::optional<Decorrelated> liftConditions(const LogicalPtr& plan, const Session& session);

/// Gives the plan a column for each outer column that it reads, so that it is joined by equalities alone.
/// The values come from an equality in the plan if there is one, and otherwise from a join with the distinct
/// values in `outer`. Throws an Unsupported error, at `span`, for a shape that weir cannot follow.
Decorrelated decorrelate(const LogicalPtr& plan, const LogicalPtr& outer, const Session& session, Span span);

}  // namespace weir
