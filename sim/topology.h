#pragma once

#include <cstdint>
#include <vector>

#include "engine/job.h"
#include "engine/state/binary_row_hash.h"

namespace weir {

/// Each subtask of a shuffle has a channel to every other, so the cost grows with the square.
inline constexpr size_t kMaxParallelism = 256;

/// How a job is spread over subtasks.
class Topology {
 public:
  /// The job must outlive it. Throws an Invalid error where the job's settings forbid that parallelism.
  Topology(const Job& job, size_t parallelism);

  size_t subtasks(size_t node) const { return subtasks_[node]; }
  /// The partitions that a subtask of the source reads, which may be none.
  std::vector<int32_t> partitionsOf(size_t source, size_t subtask, int32_t partitionCount) const;
  uint32_t keyGroupOf(uint32_t keyHash) const;
  size_t subtaskOfKeyHash(size_t node, uint32_t keyHash) const;

  /// Where one row goes to both nodes and the two ways meet again: whether that through `node` nearly always
  /// arrives first on Flink.
  bool outruns(size_t node, size_t other) const;
  /// Whether the ways through the two nodes can end in one sink.
  bool mayMeet(size_t node, size_t other) const { return (ways_[node].sinks & ways_[other].sinks) != 0; }
  /// Whether the node's rows come over the network. Otherwise it is chained to its input, in one thread.
  bool startsTask(size_t node) const;
  /// Whether each subtask of the node has a channel from every subtask of that input, not only from its twin.
  bool isShuffled(size_t node, size_t input) const;

 private:
  /// From a node's input on.
  struct Way {
    size_t mostShufflesToSink = 0;
    /// A task sends on what its chained operators emit before what it emits to the network itself.
    bool startsWithShuffle = true;
    /// A bit for each that it reaches. Sinks may share one.
    uint64_t sinks = 0;
  };

  void measureWays();

  const Job& job_;
  std::vector<size_t> subtasks_;
  std::vector<Way> ways_;
  size_t keyGroups_;
};

/// Picks the subtask that owns a key, by Flink's own hash, so that skew is what it would be there.
class KeyRouter {
 public:
  /// For the rows of one input of a node that is partitioned.
  KeyRouter(const Job& job, const Topology& topology, size_t node, size_t input);

  size_t subtaskOfRow(RowView row) { return subtaskOfKey(pickKey_(row)); }
  size_t subtaskOfKey(RowView key);
  /// 0 for a timer of the whole subtask, which has no key.
  uint32_t groupOfKey(RowView key);

 private:
  const Topology& topology_;
  size_t node_;
  ColumnPicker pickKey_;
  std::vector<DataType> types_;
  BinaryRowHasher hash_;
};

}  // namespace weir
