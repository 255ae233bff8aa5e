#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/checkpoint.h"
#include "sim/running_source.h"

namespace weir {

/// A job from one start to the next crash. Nothing in it survives but the bytes of a checkpoint.
class Attempt {
 public:
  /// `wiring` may be null.
  Attempt(World& world, Wiring* wiring);

  /// Loads a checkpoint that was taken at any parallelism.
  void restore(const Checkpoint& checkpoint);
  /// Starts the operators, after any restore.
  void open();
  /// Without a wiring: lets what was emitted take its slower ways too, until nothing is on its way.
  void settle() {
    if (!slowerWays_.empty()) releaseSlowerWays();
  }
  /// The bytes of one subtask.
  std::string save(RunningNode& node) const;
  /// All subtasks at one moment. It replaces the last such checkpoint, and lasts no longer than the run.
  Checkpoint checkpointIncrementally() const;

  /// Every subtask of every node, each after its inputs.
  std::span<const std::unique_ptr<RunningNode>> nodes() const { return nodes_; }
  std::span<const std::unique_ptr<RunningNode>> subtasks(size_t node) const {
    return nodes().subspan(firstSubtasks_[node], world_.topology.subtasks(node));
  }
  /// Every subtask of every source.
  std::span<const std::unique_ptr<RunningSource>> sources() const { return sources_; }
  RunningSource& readerOf(size_t source, int32_t partition) const {
    return *readers_[source][static_cast<size_t>(partition)];
  }

  /// When a processing-time timer next fires, if one is set.
  std::optional<int64_t> nextClockTimerMs() const;

  Positions positions;

 private:
  void connect(size_t node, size_t input, Wiring* wiring);
  void addSource(size_t source);
  void releaseSlowerWays();
  void restore(size_t node, const std::vector<std::string>& saved, bool isIncremental);

  World& world_;
  std::vector<std::unique_ptr<RunningNode>> nodes_;
  std::vector<size_t> firstSubtasks_;
  /// Those of a later fork come first.
  std::vector<std::unique_ptr<SlowerWay>> slowerWays_;
  std::vector<std::unique_ptr<RunningSource>> sources_;
  std::vector<std::vector<RunningSource*>> readers_;
};

/// When the operator's next processing-time timer fires: 1 ms after its time.
std::optional<int64_t> nextFiringMs(const Operator* op);

inline void keepEarlier(std::optional<int64_t>& earliestMs, std::optional<int64_t> candidateMs) {
  if (candidateMs && (!earliestMs || *candidateMs < *earliestMs)) earliestMs = candidateMs;
}

}  // namespace weir
