#include "engine/plan/bind/lateral_top_n.h"

#include <algorithm>

#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/decorrelate.h"
#include "engine/plan/logical/rank.h"
#include "engine/sql/statement.h"

namespace weir {
namespace {

/// Null unless `table` is a SELECT of bare columns from one named table, with no grouping.
const ast::Select* selectOfColumns(const ast::TableRef& table) {
  const auto* derived = std::get_if<ast::DerivedTable>(&table.node);
  const auto* select = derived == nullptr ? nullptr : std::get_if<ast::Select>(&derived->query->body);
  if (select == nullptr || !derived->query->with.empty() || !select->from ||
      !std::holds_alternative<ast::NamedTable>(select->from->node) || !select->groupBy.empty() ||
      select->having || select->qualify)
    return nullptr;
  for (const ast::NamedExpr& item : select->items) {
    if (!std::holds_alternative<ast::Path>(item.value->node)) return nullptr;
  }
  return select;
}

std::vector<std::string> tableNameOf(const ast::Select& select) {
  return ast::textsOf(std::get<ast::NamedTable>(select.from->node).name.parts);
}

const std::string& columnNameOf(const ast::Expr& path) {
  return std::get<ast::Path>(path.node).parts.back().text;
}

/// With `byName`, each pair must have one name.
bool onlyEquatesColumns(const ast::ExprPtr& condition, bool byName) {
  const auto* call = condition ? std::get_if<ast::Call>(&condition->node) : nullptr;
  if (call != nullptr && call->name == "AND")
    return std::ranges::all_of(call->arguments,
                               [](const ast::ExprPtr& part) { return onlyEquatesColumns(part, true); });
  return call != nullptr && call->name == "=" &&
         std::ranges::all_of(
             call->arguments,
             [](const ast::ExprPtr& side) { return std::holds_alternative<ast::Path>(side->node); }) &&
         (!byName || columnNameOf(*call->arguments[0]) == columnNameOf(*call->arguments[1]));
}

}  // namespace

LogicalPtr lateralTopN(const ast::Join& join, const LogicalNode& left, const LogicalPtr& right,
                       const Session& session) {
  const ast::Select* keys = selectOfColumns(*join.left);
  const ast::Select* rows = selectOfColumns(*join.right);
  if (keys == nullptr || rows == nullptr || !keys->distinct || keys->where ||
      left.as<LogicalSort>() != nullptr || rows->distinct || !onlyEquatesColumns(rows->where, false) ||
      tableNameOf(*keys) != tableNameOf(*rows))
    return nullptr;
  const auto* sort = right->as<LogicalSort>();
  if (sort == nullptr || sort->order.empty() || sort->offset != 0 || sort->limit.value_or(0) == 0)
    return nullptr;

  const std::optional<Decorrelated> lifted = liftConditions(sort->input(), session);
  if (!lifted) return nullptr;
  ColumnIndexes columns = lifted->correlatedColumns();
  // Flink gives the keys in the table's order, however they were selected.
  std::vector<std::string> selected;
  for (const ast::NamedExpr& item : keys->items) selected.push_back(columnNameOf(*item.value));
  std::vector<std::string> tested = namesOf(underProjections(left.input()).source->columns);
  const std::vector<std::string> correlated = namesOf(lifted->plan->columns, columns);
  std::erase_if(tested, [&](const std::string& name) { return std::ranges::count(correlated, name) == 0; });
  if (selected != correlated || (selected.size() > 1 && selected != tested)) return nullptr;

  const Ranking ranking{.partition = columns, .order = sort->order, .range = {.last = *sort->limit}};
  for (const size_t column : columnRange(0, right->columns.size())) columns.push_back(column);
  return selectColumns(std::make_shared<LogicalRank>(lifted->plan, ranking, sort->span), columns);
}

}  // namespace weir
