#include "engine/plan/logical/sort.h"

#include "engine/base/text.h"
#include "engine/plan/logical/values.h"

namespace weir {

LogicalSort::LogicalSort(LogicalPtr source, SortOrder order, int64_t offset, std::optional<int64_t> limit,
                         Span span)
    : LogicalNode({std::move(source)}, span), order(std::move(order)), offset(offset), limit(limit) {
  columns = input()->columns;
  constants = input()->constants;
}

LogicalPtr LogicalSort::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalSort>(newInputs[0], order, offset, limit, span);
}

LogicalPtr LogicalSort::rewritten(const Session& /*session*/) const {
  return limit == 0 || isEmptyRelation(*input()) ? emptyRelation(columns, span) : nullptr;
}

ColumnIndexes columnsOf(const SortOrder& order) {
  ColumnIndexes columns;
  for (const SortColumn& key : order) columns.push_back(key.column);
  return columns;
}

SortOrder narrow(SortOrder order, const ColumnSet& kept) {
  for (SortColumn& key : order) key.column = kept.narrow(key.column);
  return order;
}

std::string toSql(const SortOrder& order, const Schema& input) {
  std::vector<std::string> parts;
  for (const SortColumn& key : order) {
    parts.push_back(input[key.column].name + (key.descending ? " DESC" : ""));
    if (key.nullsFirst == key.descending) parts.back() += key.nullsFirst ? " NULLS FIRST" : " NULLS LAST";
  }
  return join(parts, ", ");
}

}  // namespace weir
