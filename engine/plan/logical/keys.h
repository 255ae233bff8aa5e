#pragma once

#include "engine/plan/logical/node.h"

// Flink's optimiser has two notions of a key, which different rules ask for. Neither is the whole truth.
namespace weir {

/// Whether it takes no two of the node's rows to be equal in these columns. Empty where it does not know, as
/// of a table that has a watermark or no key.
std::optional<bool> uniquenessOf(const LogicalNode& node, const ColumnIndexes& columns);
inline bool isUniqueBy(const LogicalNode& node, const ColumnIndexes& columns) {
  return uniquenessOf(node, columns).value_or(false);
}

/// Whether it can tell so from a LIMIT or an aggregate without keys.
bool hasOneRowAtMost(const LogicalNode& node);

/// The keys by which it takes the node's changes to stay in order, before it has chosen operators.
Keys upsertKeysOf(const LogicalNode& node);

}  // namespace weir
