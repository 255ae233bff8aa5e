#include "sim/attempt.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/base/invariant.h"

namespace weir {
namespace {

void loadAll(RunningNode& node, const std::string& bytes, const KeyFilter& owns, bool isIncremental = false) {
  StateReader reader(bytes);
  isIncremental ? node.state().loadIncrementally(reader) : node.state().load(reader, owns);
  if (!reader.atEnd())
    throwInvalid(Span{}, "the saved state is damaged: an operator leaves some of it unread");
}

}  // namespace

Attempt::Attempt(World& world, Wiring* wiring) : world_(world) {
  const Job& job = world.job;
  if (world.disk) world.disk->beginAttempt();
  nodes_.reserve(job.nodes.size());
  firstSubtasks_.reserve(job.nodes.size());
  for (size_t node = 0; node < job.nodes.size(); ++node) {
    firstSubtasks_.push_back(nodes_.size());
    for (size_t subtask = 0; subtask < world.topology.subtasks(node); ++subtask)
      nodes_.push_back(std::make_unique<RunningNode>(world, SubtaskId{node, subtask}));
    for (size_t input = 0; input < job.nodes[node].inputs.size(); ++input) connect(node, input, wiring);
  }
  for (auto node = nodes_.rbegin(); wiring == nullptr && node != nodes_.rend(); ++node)
    (*node)->holdBackSlowerEdges(slowerWays_);
  for (size_t source = 0; source < job.sources.size(); ++source) addSource(source);
  for (size_t sink = 0; sink < job.sinks.size(); ++sink) {
    for (const size_t node : job.sinks[sink].nodes) {
      for (const auto& writer : subtasks(node))
        writer->connectSink(sink, wiring != nullptr ? &wiring->openSink(writer->id(), sink) : nullptr);
    }
  }
}

void Attempt::connect(size_t node, size_t input, Wiring* wiring) {
  const bool shuffled = world_.topology.isShuffled(node, input);
  const bool hasChannels = wiring != nullptr && world_.topology.startsTask(node);
  for (const auto& sender : subtasks(world_.job.nodes[node].inputs[input].node)) {
    const size_t subtask = sender->id().subtask;
    std::vector<RunningNode::Link> links;
    for (const auto& receiver : shuffled ? subtasks(node) : subtasks(node).subspan(subtask, 1)) {
      const Port port{receiver.get(), input, shuffled ? subtask : 0};
      links.push_back({port, hasChannels ? &wiring->openChannel(sender->id(), port) : nullptr});
    }
    sender->connect(std::move(links));
  }
}

void Attempt::addSource(size_t source) {
  const int32_t partitionCount = world_.partitionCounts[source];
  positions.emplace_back(static_cast<size_t>(partitionCount));
  readers_.emplace_back(static_cast<size_t>(partitionCount));
  for (const auto& node : subtasks(world_.job.sources[source].node)) {
    sources_.push_back(std::make_unique<RunningSource>(
        world_, source, *node, world_.topology.partitionsOf(source, node->id().subtask, partitionCount)));
    for (const int32_t partition : sources_.back()->partitions())
      readers_.back()[static_cast<size_t>(partition)] = sources_.back().get();
  }
}

void Attempt::restore(const Checkpoint& checkpoint) {
  for (size_t source = 0; source < positions.size(); ++source) {
    const std::vector<int64_t>& saved = checkpoint.positions[source];
    std::copy_n(saved.begin(), std::min(saved.size(), positions[source].size()), positions[source].begin());
    if (world_.sabotage == Sabotage::OffsetOffByOne) {
      for (int64_t& position : positions[source]) position = std::max<int64_t>(position - 1, 0);
    }
  }
  for (size_t node = 0; node < checkpoint.states.size(); ++node)
    restore(node, checkpoint.states[node], checkpoint.isIncremental);
}

void Attempt::restore(size_t node, const std::vector<std::string>& saved, bool isIncremental) {
  const JobNode& planned = world_.job.nodes[node];
  if (world_.sabotage == Sabotage::OmitsState && !planned.state.empty()) return;
  const bool isRescaled = saved.size() != subtasks(node).size();
  invariant(!isIncremental || !isRescaled, "only a whole checkpoint is rescaled");
  std::optional<KeyRouter> router;
  if (!planned.inputs.empty() && planned.inputs.front().partitionedBy) {
    router.emplace(world_.job, world_.topology, node, 0);
  }
  for (const auto& running : subtasks(node)) {
    const size_t subtask = running->id().subtask;
    if (!isRescaled) loadAll(*running, saved[subtask], {}, isIncremental);
    for (size_t old = 0; isRescaled && old < saved.size(); ++old) {
      // State that is not kept by key is dealt round whole.
      loadAll(*running, saved[old], [&](RowView key) {
        return (router ? router->subtaskOfKey(key) : old % subtasks(node).size()) == subtask;
      });
    }
    if (router) running->state().finishLoading([&](RowView key) { return router->groupOfKey(key); });
  }
}

void Attempt::open() {
  for (const auto& source : sources_) source->open();
  // From the sinks up, so that an operator may emit as it opens.
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
    if (Operator* op = (*node)->op()) op->open();
  }
}

void Attempt::releaseSlowerWays() {
  const auto holds = [](const std::unique_ptr<SlowerWay>& way) { return !way->isEmpty(); };
  for (auto way = std::ranges::find_if(slowerWays_, holds); way != slowerWays_.end();
       way = std::ranges::find_if(slowerWays_, holds))
    (*way)->release();
}

std::string Attempt::save(RunningNode& node) const {
  StateWriter writer;
  node.state().save(writer);
  return writer.take();
}

Checkpoint Attempt::checkpointIncrementally() const {
  Checkpoint checkpoint{std::vector<std::vector<std::string>>(world_.job.nodes.size()), positions, true};
  for (const auto& node : nodes_) {
    StateWriter writer;
    node->state().saveIncrementally(writer);
    checkpoint.states[node->id().node].push_back(writer.take());
  }
  if (world_.disk) world_.disk->checkpoint();
  return checkpoint;
}

std::optional<int64_t> Attempt::nextClockTimerMs() const {
  std::optional<int64_t> earliestMs;
  for (const auto& node : nodes_) keepEarlier(earliestMs, nextFiringMs(node->op()));
  return earliestMs;
}

std::optional<int64_t> nextFiringMs(const Operator* op) {
  const std::optional<int64_t> timerMs = op != nullptr ? op->nextClockTimerMs() : std::nullopt;
  if (!timerMs || *timerMs == INT64_MAX) return std::nullopt;
  return *timerMs + 1;
}

}  // namespace weir
