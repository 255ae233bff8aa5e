#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/expr/expression.h"
#include "engine/types/row.h"

// Sets of columns, and moving expressions from one row's columns to another's.
namespace weir {

/// Some of a row's columns.
class ColumnSet {
 public:
  static ColumnSet none(size_t width) { return {width, false}; }
  static ColumnSet all(size_t width) { return {width, true}; }

  void add(size_t column) { members_[column] = true; }
  void add(const ColumnIndexes& columns);
  /// Adds the columns that the expression reads.
  void add(const Expression& expression);
  void add(const Expressions& expressions);

  bool contains(size_t column) const { return members_[column]; }
  bool isAll() const;
  ColumnIndexes list() const;
  /// The columns from `first` on, as a set over a row of `width`.
  ColumnSet slice(size_t first, size_t width) const;

  /// Where a member stands once the row is cut down to this set.
  size_t narrow(size_t column) const;
  ColumnIndexes narrow(ColumnIndexes columns) const;
  ExpressionPtr narrow(const ExpressionPtr& expression) const;
  Expressions narrow(Expressions expressions) const;

  bool operator==(const ColumnSet&) const = default;

 private:
  ColumnSet(size_t width, bool member) : members_(width, member) {}

  std::vector<bool> members_;
};

/// Sets of columns, each sorted, whose values tell rows apart. The empty set means one row at most.
using Keys = std::vector<ColumnIndexes>;

/// `first`, `first` + 1, and so on.
ColumnIndexes columnRange(size_t first, size_t count);
bool containsColumn(const ColumnIndexes& columns, size_t column);
bool containsColumns(const ColumnIndexes& columns, const ColumnIndexes& part);
/// Flink's order, which is the order in which one row's groups are updated: (a, b), (a), (b), ().
bool setPrecedes(const ColumnIndexes& left, const ColumnIndexes& right);
bool readsOnly(const Expression& expression, const ColumnIndexes& columns);

Expressions referencesTo(const Schema& schema);
Expressions referencesTo(const Schema& schema, const ColumnIndexes& columns);
std::vector<std::string> namesOf(const Schema& schema);
std::vector<std::string> namesOf(const Schema& schema, const ColumnIndexes& columns);

/// The expression with `values[n]` in the place of column n. A null entry leaves the column.
ExpressionPtr substitute(const ExpressionPtr& expression, const Expressions& values);
Expressions substitute(Expressions expressions, const Expressions& values);

/// The position of the same expression in `list`, if it is there.
std::optional<size_t> findExpression(const Expressions& list, const Expression& expression);
/// The operands of a tree of ANDs. TRUE has none.
Expressions conjunctsOf(const ExpressionPtr& condition);

/// Once rows are sent on by `partition`, only a key that holds it keeps a row's changes in order.
Keys keysAfterShuffle(Keys keys, const ColumnIndexes& partition);
/// The one that Flink takes where it wants any of them: the first in a Java hash set. There must be one.
ColumnIndexes firstKeyOf(const Keys& keys);
/// The keys that survive a projection, as positions among `projections`.
Keys projectKeys(const Keys& keys, const Expressions& projections);

}  // namespace weir
