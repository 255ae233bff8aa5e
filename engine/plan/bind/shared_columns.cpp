#include "engine/plan/bind/shared_columns.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/error.h"
#include "engine/plan/bind/expression.h"

namespace weir {
namespace {

using KnownNames = std::vector<std::string>;

void refuseSharedNamesBut(const KnownNames& known, const ast::Expr& expression, const Scope& scope) {
  for (const ast::Expr* child : childrenOf(expression)) refuseSharedNamesBut(known, *child, scope);
  const auto* path = std::get_if<ast::Path>(&expression.node);
  if (path == nullptr || path->parts.size() > 1) return;
  const std::string& name = path->parts[0].text;
  const auto isShared = [&](const Scope::Entry& entry) { return entry.needsQualifier && entry.name == name; };
  if (std::ranges::count(known, name) > 0 || std::ranges::none_of(scope.entries, isShared)) return;
  throwInvalid(
      expression.span, fmt::format("column `{}` is ambiguous", name),
      "say which table it is from: here Flink does not know the column that USING or NATURAL merges");
}

void checkKeys(const ast::Grouping& grouping, const KnownNames& known, const Scope& scope) {
  if (grouping.value) refuseSharedNamesBut(known, *grouping.value, scope);
  for (const ast::Grouping& part : grouping.parts) checkKeys(part, known, scope);
}

/// Those of the last join, and of each join before it, as long as all have USING.
KnownNames namesAfterUsing(const ast::TableRef& from) {
  KnownNames names;
  for (const auto* join = std::get_if<ast::Join>(&from.node); join != nullptr && !join->usingColumns.empty();
       join = std::get_if<ast::Join>(&join->left->node)) {
    for (const ast::Identifier& column : join->usingColumns) names.push_back(column.text);
  }
  return names;
}

}  // namespace

void refuseSharedNames(const ast::Expr& expression, const Scope& scope) {
  if (std::ranges::any_of(scope.entries, &Scope::Entry::needsQualifier))
    refuseSharedNamesBut({}, expression, scope);
}

void checkSharedNames(const ast::Select& select, std::span<const ast::SortKey> orderBy, const Scope& scope) {
  if (std::ranges::none_of(scope.entries, &Scope::Entry::needsQualifier)) return;
  for (const ast::ExprPtr& condition : {select.where, select.having}) {
    if (condition) refuseSharedNames(*condition, scope);
  }
  const KnownNames merged = namesAfterUsing(*select.from);
  KnownNames selected;
  for (const ast::NamedExpr& item : select.items) {
    const auto* path = std::get_if<ast::Path>(&item.value->node);
    refuseSharedNamesBut(path != nullptr && item.name ? KnownNames() : merged, *item.value, scope);
    if (item.name || path != nullptr)
      selected.push_back(item.name ? item.name->text : path->parts.back().text);
    if (!std::holds_alternative<ast::Star>(item.value->node)) continue;
    for (const Scope::Entry& entry : scope.entries) selected.push_back(entry.name);
  }
  for (const ast::Grouping& grouping : select.groupBy) checkKeys(grouping, merged, scope);
  for (const ast::SortKey& key : orderBy) refuseSharedNamesBut(selected, *key.value, scope);
}

}  // namespace weir
