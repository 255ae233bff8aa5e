#pragma once

#include <optional>
#include <string_view>

#include "engine/plan/bind/window.h"

namespace weir {

/// GROUP BY, bound over the columns of FROM.
struct Grouping {
  Expressions keys;
  /// Each place where GROUP BY has a key, with its position in `keys`.
  std::vector<std::pair<const ast::Expr*, size_t>> spellings;
  /// Each grouping set, as sorted positions in `keys`. A plain GROUP BY has one, and so has none at all.
  std::vector<ColumnIndexes> sets;
  std::optional<LegacyWindow> window;
};

Grouping bindGrouping(const std::vector<ast::Grouping>& items, ExpressionBinder& binder);

/// GROUPING, GROUPING_ID or GROUP_ID.
bool isGroupingFunction(std::string_view name);

/// The value of a call to one of those. `setNumber` is the column that says which set a row is of, or null
/// if there is only one. `from` binds the arguments.
ExpressionPtr bindGroupingFunction(const ast::Call& call, Span span, const Grouping& grouping,
                                   const ExpressionPtr& setNumber, ExpressionBinder& from);

}  // namespace weir
