#pragma once

#include "engine/plan/bind/scope.h"
#include "engine/plan/logical/node.h"

/// Flink lets a query skip the names of the ROWs that hold a field: `city` for `address.city`.
namespace weir {

/// The names that lead from `row` to its field `name`, by the shortest way; empty if it has none at any
/// depth. Throws an Invalid error if two ways are as short.
std::vector<ast::Identifier> routeToField(const DataType& row, const ast::Identifier& name);

/// A field within a column, and how many parts of the path name it.
struct NestedField {
  size_t column = 0;
  std::vector<ast::Identifier> route;  ///< The column's name, and then the fields'.
  size_t partsUsed = 0;
};

/// For a path that does not start with a column. Throws an Invalid error if it is ambiguous.
std::optional<NestedField> findNestedField(const Scope& scope, std::span<const ast::Identifier> path);

/// Throws an Invalid error if another table than that of `column` has a field of this name within a ROW.
void requireNoNestedNamesake(const Scope& scope, size_t column, const ast::Identifier& name);

/// Throws an Unsupported error if `value` is a NOT NULL field of a NOT NULL row that a join of `from` pads.
void requireUnpaddedRow(const Expression& value, const LogicalNode& from);

}  // namespace weir
