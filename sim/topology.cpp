#include "sim/topology.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "engine/base/invariant.h"

namespace weir {
namespace {

constexpr size_t kLeastKeyGroups = 128;

size_t sourceSubtasks(const JobSource& source, size_t parallelism) {
  // A file or a database's log is read in order, by one subtask, and the others hold nothing back.
  if (!source.traits.watermarkPerPartition) return 1;
  const std::optional<int64_t> own = source.table->options.integer("scan.parallelism");
  if (!own) return parallelism;
  if (*own < 1 || *own > static_cast<int64_t>(kMaxParallelism)) {
    throwInvalid(source.table->options.find("scan.parallelism")->span,
                 fmt::format("weir simulates a parallelism from 1 to {}", kMaxParallelism));
  }
  return static_cast<size_t>(*own);
}

size_t keyGroupsOf(const Job& job, size_t parallelism) {
  const size_t usual = std::max(kLeastKeyGroups, std::bit_ceil(parallelism + parallelism / 2));
  if (job.sinks.empty()) return usual;
  const Options& settings = job.sinks.front().session->settings;
  const int64_t stated = settings.integer("pipeline.max-parallelism").value_or(-1);
  if (stated <= 0) return usual;
  if (static_cast<size_t>(stated) < parallelism) {
    throwInvalid(settings.find("pipeline.max-parallelism")->span,
                 fmt::format("a parallelism of {} is above the job's maximum", parallelism));
  }
  return static_cast<size_t>(stated);
}

/// One round of MurmurHash3, which Flink puts between a key's hashCode and its key group.
uint32_t scramble(uint32_t hash) {
  hash = std::rotl(std::rotl(hash * 0xCC9E2D51, 15) * 0x1B873593, 13) * 5 + 0xE6546B64;
  hash ^= 4;
  hash = (hash ^ (hash >> 16)) * 0x85EBCA6B;
  hash = (hash ^ (hash >> 13)) * 0xC2B2AE35;
  hash ^= hash >> 16;
  return (static_cast<int32_t>(hash) < 0 ? 0 - hash : hash) & INT32_MAX;
}

/// Flink has no operator for that.
bool onlyRenames(const Job& job, size_t node) {
  const JobNode& calc = job.nodes[node];
  const size_t width = job.nodes[calc.inputs.front().node].columns.size();
  bool keepsEach = calc.conditions.empty() && calc.copies.size() == width;
  for (size_t column = 0; keepsEach && column < width; ++column) keepsEach = calc.copies[column] == column;
  return keepsEach;
}

}  // namespace

Topology::Topology(const Job& job, size_t parallelism)
    : job_(job),
      subtasks_(job.nodes.size(), 1),
      ways_(job.nodes.size()),
      keyGroups_(keyGroupsOf(job, parallelism)) {
  measureWays();
  if (parallelism == 1) return;
  for (const JobSource& source : job.sources) subtasks_[source.node] = sourceSubtasks(source, parallelism);
  for (size_t node = 0; node < job.nodes.size(); ++node) {
    for (const auto& [from, key] : job.nodes[node].inputs) {
      subtasks_[node] = std::max(subtasks_[node], !key ? subtasks_[from] : key->empty() ? 1 : parallelism);
    }
  }
}

bool Topology::outruns(size_t node, size_t other) const {
  const auto rankOf = [](const Way& way) { return std::pair(way.mostShufflesToSink, way.startsWithShuffle); };
  return rankOf(ways_[node]) < rankOf(ways_[other]);
}

void Topology::measureWays() {
  for (size_t sink = 0; sink < job_.sinks.size(); ++sink) {
    for (const size_t node : job_.sinks[sink].nodes)
      ways_[node].sinks |= std::rotl(uint64_t{1}, static_cast<int>(sink));
  }
  for (size_t node = job_.nodes.size(); node-- > 0;) {
    const std::vector<JobInput>& inputs = job_.nodes[node].inputs;
    if (inputs.empty()) continue;
    Way& way = ways_[node];
    // Nothing is chained to a union, so what follows one is a task of its own.
    if (inputs.front().partitionedBy || job_.nodes[inputs.front().node].name == "Union")
      ++way.mostShufflesToSink;
    way.startsWithShuffle = startsTask(node) || (way.startsWithShuffle && onlyRenames(job_, node));
    for (const JobInput& input : inputs) {
      Way& before = ways_[input.node];
      before.mostShufflesToSink = std::max(before.mostShufflesToSink, way.mostShufflesToSink);
      before.startsWithShuffle &= way.startsWithShuffle;
      before.sinks |= way.sinks;
    }
  }
}

std::vector<int32_t> Topology::partitionsOf(size_t source, size_t subtask, int32_t partitionCount) const {
  const size_t count = subtasks(job_.sources[source].node);
  // The Kafka source deals partitions round, from a subtask that the topic's name picks.
  uint32_t topicHash = 0;
  if (count > 1) {
    for (const char letter : job_.sources[source].table->options.text("topic").value_or(""))
      topicHash = topicHash * 31 + static_cast<unsigned char>(letter);
  }
  const size_t first = ((topicHash * 31) & INT32_MAX) % count;
  std::vector<int32_t> partitions;
  for (size_t next = (subtask + count - first) % count; next < static_cast<size_t>(partitionCount);
       next += count)
    partitions.push_back(static_cast<int32_t>(next));
  return partitions;
}

uint32_t Topology::keyGroupOf(uint32_t keyHash) const {
  return static_cast<uint32_t>(scramble(keyHash) % keyGroups_);
}

size_t Topology::subtaskOfKeyHash(size_t node, uint32_t keyHash) const {
  return keyGroupOf(keyHash) * subtasks(node) / keyGroups_;
}

bool Topology::startsTask(size_t node) const {
  const std::vector<JobInput>& inputs = job_.nodes[node].inputs;
  return inputs.size() != 1 || inputs.front().partitionedBy.has_value();
}

bool Topology::isShuffled(size_t node, size_t input) const {
  const JobInput& edge = job_.nodes[node].inputs[input];
  return edge.partitionedBy.has_value() || subtasks(edge.node) != subtasks(node);
}

KeyRouter::KeyRouter(const Job& job, const Topology& topology, size_t node, size_t input)
    : topology_(topology), node_(node), pickKey_(*job.nodes[node].inputs[input].partitionedBy) {
  const JobInput& edge = job.nodes[node].inputs[input];
  for (const size_t column : *edge.partitionedBy) types_.push_back(job.nodes[edge.node].columns[column].type);
}

uint32_t KeyRouter::groupOfKey(RowView key) {
  return key.size() == types_.size() ? topology_.keyGroupOf(hash_(key, types_)) : 0;
}

size_t KeyRouter::subtaskOfKey(RowView key) {
  invariant(key.size() == types_.size(), "an operator keeps its state by the key that it is partitioned by");
  return topology_.subtaskOfKeyHash(node_, hash_(key, types_));
}

}  // namespace weir
