#pragma once

#include "engine/operators/join/join_spec.h"
#include "engine/plan/logical/node.h"

namespace weir {

struct Unnesting {
  JoinKind kind = JoinKind::Inner;
  /// Over the input: an array, a multiset or a map; or a number of copies.
  ExpressionPtr collection;
  bool withOrdinality = false;
  /// Over the input's columns and then the item's.
  Expressions conditions;
  /// For the copies of an INTERSECT ALL or an EXCEPT ALL: whether some of its columns went uncompared.
  bool lostColumns = false;
  /// For the same: whether Flink takes it that no row comes twice.
  bool copiesOnce = false;
  /// For one that the user wrote, its number in the statement, from 1. Each use of a view gives it another.
  size_t occurrence = 0;
};

/// Joins each row with the items of one of its own collections.
class LogicalUnnest final : public LogicalNode, public Unnesting {
 public:
  LogicalUnnest(LogicalPtr source, Unnesting unnesting, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
};

/// Throws if the plan uses the items of a LEFT JOIN with an UNNEST, and they are NOT NULL.
void requireNullableItems(const LogicalNode& plan);

/// The columns that UNNEST gives for a collection of this type, under Flink's names.
Schema unnestedSchema(const DataType& collection, bool withOrdinality);

}  // namespace weir
