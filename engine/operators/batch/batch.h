#pragma once

#include <optional>

#include "engine/operators/over/over.h"
#include "engine/operators/window_spec.h"

// The operators of batch mode. They take inserts, but for the first, and emit inserts when their input ends.
namespace weir {

/// Gives the rows that a changelog with -U leaves.
OperatorFactory finalRows();

/// Its rows are the keys, then the results. Without keys there is one, even for no input.
struct BatchAggregateSpec {
  ColumnIndexes keys;
  AggregateCalls calls;
};

OperatorFactory batchAggregate(BatchAggregateSpec spec);

/// Rows that tie stay in their order of arrival.
struct BatchSortSpec {
  SortOrder order;
  int64_t offset = 0;
  std::optional<int64_t> limit;
};

OperatorFactory batchSort(BatchSortSpec spec);

/// Its rows are the input's columns, then the results.
struct BatchOverSpec {
  std::vector<OverCall> calls;
};

OperatorFactory batchOver(BatchOverSpec spec);

/// Stands before a legacy HOP that Flink computes from panes, the slices of time that windows share. It drops
/// the rows of a key's last pane where Flink skips that pane's windows.
struct LastPaneSpec {
  ColumnIndexes keys;
  size_t timeColumn = 0;
  WindowSpec window;
};

OperatorFactory lastPaneFilter(LastPaneSpec spec);

/// Holds all its input. A batch job takes no checkpoints, so that needs no state.
class BlockingOperator : public Operator {
 public:
  using Operator::Operator;

  void advanceWatermark(int64_t watermarkMs) final {
    if (watermarkMs != kFinalWatermark) return;
    emitResults();
    context_.emitWatermark(watermarkMs);
  }

 protected:
  virtual void emitResults() = 0;
};

}  // namespace weir
