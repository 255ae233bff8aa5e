#pragma once

#include <vector>

#include "engine/operators/operator.h"

namespace weir {

/// Emits a row once for each grouping set. It appends a copy of each of `keys`, NULL where the set lacks
/// that key, and then the set's number.
struct ExpandSpec {
  ColumnIndexes keys;
  std::vector<std::vector<bool>> setHasKey;
  /// The numbers of the sets, in the order of their rows.
  std::vector<size_t> order;
};

OperatorFactory expandOperator(ExpandSpec spec);

}  // namespace weir
