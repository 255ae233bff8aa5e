#pragma once

#include <string>

#include "engine/operators/join/join_spec.h"
#include "engine/plan/logical/node.h"

// Subqueries become joins, each in the shape that Flink gives it.
namespace weir {

struct Subquery {
  enum class Kind : uint8_t { Scalar, Exists, In, Some, All };

  Kind kind = Kind::Scalar;
  /// Its outer columns are those of the input that it is joined to.
  LogicalPtr plan;
  /// What stands before IN, SOME or ALL, over that input: one for each of the plan's columns.
  Expressions operands;
  /// The sign before SOME or ALL: <, <=, > or >=.
  std::string comparison;
  Span span;
  /// What an UNKNOWN result is as good as, where it is used. Empty if the three results are told apart.
  std::optional<bool> unknownCountsAs;
  /// Whether the SELECT list is a call of an aggregate function, with nothing round it.
  bool selectsAggregate = false;
};

/// Joins more columns to `input`, and gives the subquery's value over them.
ExpressionPtr joinSubquery(LogicalPtr& input, const Subquery& subquery, const Session& session);

/// Whether joinSubquery's plan emits nothing until the subquery has a row, since it joins an aggregate of
/// them.
bool waitsForFirstRow(const Subquery& subquery);

/// The rows of `input` for which an IN or EXISTS is TRUE, or with `negated` FALSE. Null where Flink does not
/// make a semi or anti join of it.
LogicalPtr filterBySubquery(const LogicalPtr& input, const Subquery& subquery, bool negated,
                            const Session& session);

/// Whether Flink forgets grouping sets in the subquery as it makes such a join, and groups by all their keys.
bool losesGroupingSets(const Subquery& subquery);

/// An inner or left join with a LATERAL query, whose outer columns are those of `left`.
LogicalPtr joinLateral(const LogicalPtr& left, const LogicalPtr& query, JoinKind kind, const Session& session,
                       Span span);

/// The rows that a query counts, if it is a plain SELECT COUNT(*). Otherwise null.
LogicalPtr rowsCountedBy(const LogicalPtr& plan);

}  // namespace weir
