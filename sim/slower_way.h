#pragma once

#include <variant>
#include <vector>

#include "sim/wiring.h"

namespace weir {

/// Where a stream forks and meets itself again, Flink sends buffers and not single rows, so all that one
/// message causes takes one way before any of it takes the next. This holds it for a later way.
class SlowerWay final : public Channel {
 public:
  explicit SlowerWay(const Port& port) : port_(port) {}

  void receive(ChangeKind kind, RowView row) override { held_.emplace_back(Change{kind, copyOf(row)}); }
  void receiveWatermark(int64_t watermarkMs) override { held_.emplace_back(Watermark{watermarkMs}); }
  void receiveIdleness(bool idle) override { held_.emplace_back(Idleness{idle}); }

  bool isEmpty() const { return held_.empty(); }
  /// Hands on all that it holds.
  void release();

 private:
  struct Change {
    ChangeKind kind;
    Row row;
  };
  struct Watermark {
    int64_t ms;
  };
  struct Idleness {
    bool idle;
  };

  Port port_;
  std::vector<std::variant<Change, Watermark, Idleness>> held_;
};

}  // namespace weir
