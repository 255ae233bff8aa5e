#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/sql/ast.h"
#include "engine/types/schema.h"

namespace weir {

/// The names that FROM gives to the columns of its plan.
struct Scope {
  struct Entry {
    /// The table's alias, or its catalog, database and name. Any tail of it qualifies the column.
    std::vector<std::string> table;
    std::string name;
    size_t column = 0;
    /// One side's copy of a USING column: only `table.name` and `table.*` reach it.
    bool needsQualifier = false;
    DataType type;  ///< Only to find the fields of a ROW in.
    /// An earlier column of its subquery has the same name, so not even `*` reaches it.
    bool repeatsName = false;
    /// For a column that USING merges, what its name gives: Flink takes it from the first two tables only.
    std::optional<size_t> columnByName;

    bool belongsTo(std::span<const ast::Identifier> qualifier) const;
  };

  /// The column that a path starts with, and how many of its parts name it. The rest name fields.
  struct Match {
    size_t column;
    size_t partsUsed;
  };

  static Scope of(const Schema& columns, const std::vector<std::string>& table = {});

  /// For a subquery, whose columns Flink does not number.
  void restoreNames(const std::vector<std::string>& written);

  /// Throws an Invalid error if the name is ambiguous.
  std::optional<Match> find(std::span<const ast::Identifier> path) const;

  /// Throws the Invalid error for a path that `find` does not know, with near misses.
  [[noreturn]] void refuseUnknown(std::span<const ast::Identifier> path) const;

  std::vector<Entry> entries;  ///< In the order of `*`.
};

/// The names of the query's `columns` as its SELECT spells them, before any that repeat are numbered. Flink
/// numbers those of a `*` at once.
std::vector<std::string> writtenNames(const ast::Query& query, const Schema& columns);

/// Appends a number to each name that is already taken, as Flink does: a, a0, a1.
std::vector<std::string> uniqueNames(std::vector<std::string> names);

}  // namespace weir
