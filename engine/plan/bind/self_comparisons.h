#pragma once

#include "engine/plan/bind/query.h"
#include "engine/plan/logical/join.h"

// Flink decides a comparison of a column with itself as if no value were NULL. These do the same, and warn
// where the column allows NULL.
namespace weir {

/// `filtered` is the plan that ends in the WHERE.
LogicalPtr withSelfComparisonsDecided(const LogicalPtr& filtered, const ast::Expr& where,
                                      const QueryContext& context);

/// For the ON of a join of this `kind`, whose inputs are those of `paired`. Only two names for one column are
/// decided there, in a condition that moves below the join.
Expressions withSelfComparisonsDecided(Expressions conditions, const LogicalJoin& paired, JoinKind kind,
                                       const ast::Expr& on, const QueryContext& context);

}  // namespace weir
