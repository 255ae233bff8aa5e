#include "engine/plan/bind/nested_fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/error.h"
#include "engine/expr/missing_item.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"

namespace weir {
namespace {

[[noreturn]] void refuseAmbiguousField(const ast::Identifier& name) {
  throwInvalid(name.span,
               fmt::format("column `{}` is ambiguous, as a ROW has a field of that name too", name.text),
               "write its table and each ROW that holds it, as in t.r.field");
}

/// Keeps the shorter of the routes that it is offered.
struct ShortestRoute {
  /// Whether `route`, which starts within `holder`, is the best so far.
  bool offer(const std::string& holder, std::vector<ast::Identifier> route) {
    if (route.empty()) return false;
    route.insert(route.begin(), {holder, route.back().span});
    if (route.size() == best.size()) isTied = true;
    if (!best.empty() && route.size() >= best.size()) return false;
    best = std::move(route);
    isTied = false;
    return true;
  }

  std::vector<ast::Identifier> best;
  bool isTied = false;
};

bool isNullableBeforeJoins(const LogicalNode& node, size_t column) {
  if (const auto* join = node.as<LogicalJoin>()) {
    const size_t side = column < join->leftWidth() ? kLeftSide : kRightSide;
    return isNullableBeforeJoins(*node.inputs[side], column - join->offsetOf(side));
  }
  const auto* calc = node.as<LogicalCalc>();
  return calc != nullptr && calc->isBareFilter ? isNullableBeforeJoins(*node.input(), column)
                                               : node.columns[column].type.nullable;
}

}  // namespace

std::vector<ast::Identifier> routeToField(const DataType& row, const ast::Identifier& name) {
  if (row.kind != TypeKind::Row && row.kind != TypeKind::Structured) return {};
  if (std::ranges::count(row.fields(), name.text, &Field::name) > 0) return {name};
  ShortestRoute routes;
  for (const Field& field : row.fields()) routes.offer(field.name, routeToField(field.type, name));
  if (routes.isTied) refuseAmbiguousField(name);
  return routes.best;
}

std::optional<NestedField> findNestedField(const Scope& scope, std::span<const ast::Identifier> path) {
  for (size_t length = path.size(); length-- > 0;) {
    ShortestRoute routes;
    const Scope::Entry* holder = nullptr;
    for (const Scope::Entry& entry : scope.entries) {
      if (!entry.belongsTo(path.first(length))) continue;
      std::vector<ast::Identifier> route = routeToField(entry.type, path[length]);
      if (!route.empty() && holder != nullptr && holder->table != entry.table)
        refuseAmbiguousField(path[length]);
      if (routes.offer(entry.name, std::move(route))) holder = &entry;
    }
    if (routes.isTied) refuseAmbiguousField(path[length]);
    if (holder != nullptr) return NestedField{holder->column, std::move(routes.best), length + 1};
  }
  return std::nullopt;
}

void requireNoNestedNamesake(const Scope& scope, size_t column, const ast::Identifier& name) {
  const auto own = std::ranges::find(scope.entries, column, &Scope::Entry::column);
  for (const Scope::Entry& entry : scope.entries) {
    if (entry.table != own->table && !own->table.empty() && !routeToField(entry.type, name).empty())
      refuseAmbiguousField(name);
  }
}

void requireUnpaddedRow(const Expression& value, const LogicalNode& from) {
  const Expression* row = &value;
  while (isRequiredField(*row)) row = row->arguments[0].get();
  if (row == &value || !row->isColumn() || isNullableBeforeJoins(from, row->column)) return;
  throwUnsupported(value.span,
                   "a NOT NULL field of a NOT NULL ROW, on the side of an outer join that can be missing",
                   "Flink often reports a type mismatch; select the field before the join");
}

}  // namespace weir
