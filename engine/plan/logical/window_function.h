#pragma once

#include "engine/operators/window_spec.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// A window's definition, and the column of time that it cuts.
struct Windowing {
  WindowSpec spec;
  size_t timeColumn = 0;
};

/// window_start, window_end and window_time, for windows over the column `time`.
Schema windowColumns(const Column& time);
/// The same for a window in GROUP BY, whose time may be NULL where the column's may.
Schema legacyWindowColumns(const Column& time);

/// TUMBLE, HOP, CUMULATE or SESSION in FROM: the input's columns, then the window's. As on Flink, no
/// condition moves below it.
class LogicalWindowFunction final : public LogicalNode {
 public:
  LogicalWindowFunction(LogicalPtr source, Windowing windowing, ColumnIndexes partitionKeys,
                        bool repeatsWindowTime = false);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
  std::optional<Pruned> narrowed(const ColumnSet& needed) const override;

  const Windowing windowing;
  const ColumnIndexes partitionKeys;  ///< Of a SESSION.
  /// Flink gives two columns the name window_time, when it drops columns below a window function that reads
  /// the window_time of another through a SELECT that it has dropped.
  const bool repeatsWindowTime;
};

}  // namespace weir
