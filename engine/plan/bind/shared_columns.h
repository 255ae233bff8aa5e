#pragma once

#include "engine/plan/bind/query.h"

// Flink knows the column that USING or NATURAL merges by its bare name in only a few places. Elsewhere it
// finds the name in both tables, and these throw its Invalid error.
namespace weir {

/// For a place that never knows it.
void refuseSharedNames(const ast::Expr& expression, const Scope& scope);

void checkSharedNames(const ast::Select& select, std::span<const ast::SortKey> orderBy, const Scope& scope);

}  // namespace weir
