#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/slower_way.h"
#include "sim/watermark_combiner.h"
#include "sim/wiring.h"
#include "sim/world.h"

namespace weir {

/// One subtask of one node of a running job.
class RunningNode final : public OperatorContext {
 public:
  struct Link {
    Port port;
    Channel* channel = nullptr;  ///< Null where what is emitted is handled before the emitter goes on.
  };

  RunningNode(World& world, SubtaskId id);

  /// Adds the edge to one input of a later node, with a link to each subtask that it can reach.
  void connect(std::vector<Link> links);
  /// Puts a SlowerWay into each edge that may meet an earlier one again, and adds them to `ways`. Only once
  /// all are connected.
  void holdBackSlowerEdges(std::vector<std::unique_ptr<SlowerWay>>& ways);
  /// Without a `writer`, the sink shows each change at once.
  void connectSink(size_t sink, ChangeReceiver* writer);

  void receive(size_t input, ChangeKind kind, RowView row) {
    ++rowsIn_;
    operator_->process(input, kind, row);
    state_.trim();
  }
  void receiveWatermark(const Port& port, int64_t watermarkMs);
  void receiveIdleness(const Port& port, bool idle);
  void emitIdleness(bool idle);
  /// The inputs have all finished.
  void finish();

  SubtaskId id() const { return id_; }
  /// Null for a source.
  Operator* op() const { return operator_.get(); }
  size_t rowsIn() const { return rowsIn_; }
  size_t rowsOut() const { return rowsOut_; }

  int64_t nowMs() const override { return world_.nowMs; }
  int64_t watermarkMs() const override { return operator_ ? inputs_.watermarkMs() : emittedWatermarkMs_; }
  Random& random() override;
  void reportQuirk(const Quirk& quirk, Span where) override { world_.reportQuirk(quirk, where); }
  StateStore& state() override { return state_; }
  void emit(ChangeKind kind, RowView row) override;
  void emitWatermark(int64_t watermarkMs) override;
  void reportDrop(DropReason reason, RowView row, size_t input) override {
    world_.reportDrop({reason, id_.node, input, row});
  }
  ExternalTable& lookupTable(size_t index) override { return world_.lookupTables[index]; }

 private:
  struct Edge {
    std::vector<Link> links;
    std::unique_ptr<KeyRouter> router;  ///< Null where every row takes one link.
    size_t usualLink = 0;
  };

  struct SinkEnd {
    size_t sink;
    ChangeReceiver* writer;
    std::unique_ptr<HeldRows> finalRows;  ///< Only in batch mode.
  };

  void raiseInput(size_t input, int64_t watermarkMs);
  void setInputIdle(size_t input, bool idle);

  World& world_;
  SubtaskId id_;
  /// For each input, over its channels. Empty if no input has several.
  std::vector<WatermarkCombiner> valves_;
  WatermarkCombiner inputs_;
  int64_t emittedWatermarkMs_ = kNoWatermark;
  bool emittedIdle_ = false;
  std::vector<Edge> edges_;
  std::vector<SinkEnd> sinks_;
  size_t rowsIn_ = 0;
  size_t rowsOut_ = 0;
  std::optional<Random> random_;
  StateStore state_{*this, world_.disk.get()};
  std::unique_ptr<Operator> operator_;
};

}  // namespace weir
