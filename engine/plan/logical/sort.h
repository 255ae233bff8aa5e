#pragma once

#include <optional>
#include <string>

#include "engine/operators/sort_order.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// ORDER BY, LIMIT and OFFSET.
class LogicalSort final : public LogicalNode {
 public:
  LogicalSort(LogicalPtr source, SortOrder order, int64_t offset, std::optional<int64_t> limit, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
  LogicalPtr rewritten(const Session& session) const override;

  const SortOrder order;
  const int64_t offset;
  const std::optional<int64_t> limit;
};

ColumnIndexes columnsOf(const SortOrder& order);
/// The order over a row that is cut down to `kept`.
SortOrder narrow(SortOrder order, const ColumnSet& kept);
std::string toSql(const SortOrder& order, const Schema& input);

}  // namespace weir
