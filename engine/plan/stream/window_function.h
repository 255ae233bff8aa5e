#pragma once

#include <string>

#include "engine/operators/window/window_time.h"
#include "engine/plan/logical/window_function.h"
#include "engine/plan/stream/node.h"

namespace weir {

class StreamWindowFunction final : public ForwardingNode {
 public:
  StreamWindowFunction(StreamPtr source, Windowing windowing, ColumnIndexes partitionKeys);

  size_t addTo(JobBuilder& builder) const override;
  /// Throws if Flink would crash as it lists this node's columns.
  void requireDistinctNames() const;

  const Windowing windowing;
  bool repeatsWindowTime = false;
};

/// "HOP(every 1 min, size 5 min)". Equal windows, and only those, have equal text.
std::string toSql(const WindowSpec& window);

}  // namespace weir
