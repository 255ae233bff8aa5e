#pragma once

#include <optional>

#include "engine/expr/session.h"
#include "engine/operators/join/join_spec.h"
#include "engine/plan/columns.h"

// Reading a join's conditions. They see the left input's columns, and then the right's.
namespace weir {

/// Conditions, split into the equalities that make the join key and the rest.
struct JoinKeys {
  /// Pair by pair, each as a column of its own input.
  BothSides<ColumnIndexes> columns;
  /// The pairs that are compared by =, and not by IS NOT DISTINCT FROM.
  ColumnIndexes nullRejecting;
  Expressions rest;
};

JoinKeys splitJoinKeys(const Expressions& conditions, size_t leftWidth);

/// For an equality between something of the left input and something of the right, those two.
std::optional<BothSides<ExpressionPtr>> sidesOfEquality(const Expression& condition, size_t leftWidth);

/// Flink makes a join key of IS NOT DISTINCT FROM without the CAST that = gets, and then refuses its two
/// types. Throws an Invalid error for such a condition.
void requireLikeTypesIfNullSafe(const Expression& condition, size_t leftWidth);

/// Of `a = x AND a = y`, makes `a = x AND x = y`, so that the right side can test the second.
Expressions withOneKeyForEachColumn(Expressions conditions, size_t leftWidth, const Session& session);

bool readsSide(const Expression& expression, size_t side, size_t leftWidth);
/// The expression with `delta` added to each column from `first` on.
ExpressionPtr shiftColumns(const ExpressionPtr& expression, ptrdiff_t delta, size_t first = 0);

/// The AND of `conditions`; TRUE if there are none.
ExpressionPtr allOf(const Expressions& conditions, const Session& session);

/// The same conditions, with what every branch of an OR has in common taken out of it, and with
/// `a = b OR a IS NULL AND b IS NULL` as IS NOT DISTINCT FROM.
Expressions exposeEqualities(const Expressions& conditions, const Session& session);

/// What an OR over both inputs implies about one of them alone. Null if nothing.
ExpressionPtr impliedForSide(const ExpressionPtr& condition, size_t side, size_t leftWidth,
                             const Session& session);

/// The keys of a join's result, from those of its inputs. A side is unique if one of its keys lies within
/// the join key.
Keys keysOfJoin(JoinKind kind, const BothSides<Keys>& keys, const BothSides<ColumnIndexes>& joinKey,
                size_t leftWidth);
bool hasKeyWithin(const Keys& keys, const ColumnIndexes& columns);

}  // namespace weir
