#include "sim/running_node.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir {
namespace {

/// On Flink a union is no operator, only more channels into the next one.
WatermarkCombiner combinerFor(const JobNode& node) {
  using enum WatermarkCombiner::Straggler;
  return {node.inputs.size(), node.name == "Union" ? IsIgnored : HoldsBack};
}

/// What identifies the row that a change of this node replaces; nothing if its changes name whole rows.
ColumnIndexes replacementKey(const JobNode& node, const JobSink& sink) {
  if (node.changelog.isInsertOnly() || node.changelog.updatesBefore) return {};
  if (!sink.primaryKey.empty() || node.upsertKeys.empty()) return sink.primaryKey;
  return node.upsertKeys.front();
}

}  // namespace

RunningNode::RunningNode(World& world, SubtaskId id)
    : world_(world), id_(id), inputs_(combinerFor(world.job.nodes[id.node])) {
  const JobNode& planned = world.job.nodes[id.node];
  const auto hasSeveralSubtasks = [&](const JobInput& input) {
    return world.topology.subtasks(input.node) > 1;
  };
  if (world.topology.startsTask(id.node) && std::ranges::any_of(planned.inputs, hasSeveralSubtasks)) {
    for (size_t input = 0; input < planned.inputs.size(); ++input) {
      const bool shuffled = world.topology.isShuffled(id.node, input);
      valves_.emplace_back(shuffled ? world.topology.subtasks(planned.inputs[input].node) : 1,
                           WatermarkCombiner::Straggler::IsIgnored);
    }
  }
  if (planned.create) operator_ = planned.create(*this);
}

void RunningNode::connect(std::vector<Link> links) {
  const Port first = links.front().port;
  const size_t receiver = first.node->id_.node;
  const auto isSlower = [&](const Edge& other) {
    return world_.topology.outruns(receiver, other.links.front().port.node->id_.node);
  };
  Edge& edge = *edges_.insert(std::ranges::find_if(edges_, isSlower), Edge{std::move(links)});
  if (edge.links.size() == 1) return;
  if (world_.job.nodes[receiver].inputs[first.input].partitionedBy) {
    edge.router = std::make_unique<KeyRouter>(world_.job, world_.topology, receiver, first.input);
  }
  edge.usualLink = id_.subtask % edge.links.size();
}

void RunningNode::holdBackSlowerEdges(std::vector<std::unique_ptr<SlowerWay>>& ways) {
  const auto receiverOf = [](const Edge& edge) { return edge.links.front().port.node->id_.node; };
  for (auto edge = edges_.begin(); edge != edges_.end(); ++edge) {
    const auto meets = [&](const Edge& other) {
      return world_.topology.mayMeet(receiverOf(*edge), receiverOf(other));
    };
    if (std::none_of(edges_.begin(), edge, meets)) continue;
    for (Link& link : edge->links)
      link.channel = ways.emplace_back(std::make_unique<SlowerWay>(link.port)).get();
  }
}

void RunningNode::connectSink(size_t sink, ChangeReceiver* writer) {
  const Job& job = world_.job;
  SinkEnd& end = sinks_.emplace_back(SinkEnd{sink, writer});
  if (job.batch)
    end.finalRows = std::make_unique<HeldRows>(replacementKey(job.nodes[id_.node], job.sinks[sink]));
}

Random& RunningNode::random() {
  // Each attempt draws anew, as on Flink: a replayed row does not get the UUID that it had before.
  if (!random_) {
    random_ = Random(world_.seed).fork(fmt::format("node {}, crash {}", id_.node, world_.crashes));
    if (id_.subtask > 0) random_ = random_->fork(std::to_string(id_.subtask));
  }
  return *random_;
}

void RunningNode::emit(ChangeKind kind, RowView row) {
  if (world_.interceptor != nullptr && !world_.interceptor->letsPass(id_.node, kind, row, world_.cause))
    return;
  ++rowsOut_;
  for (const Edge& edge : edges_) {
    const auto& [port, channel] = edge.links[edge.router ? edge.router->subtaskOfRow(row) : edge.usualLink];
    if (channel != nullptr) {
      channel->receive(kind, row);
    } else {
      port.node->receive(port.input, kind, row);
    }
  }
  for (const SinkEnd& end : sinks_) {
    if (end.finalRows) {
      end.finalRows->apply(kind, row);
    } else if (end.writer != nullptr) {
      end.writer->receive(kind, row);
    } else {
      world_.write(end.sink, kind, row);
    }
  }
}

void RunningNode::emitWatermark(int64_t watermarkMs) {
  if (watermarkMs <= emittedWatermarkMs_ || emittedIdle_) return;
  emittedWatermarkMs_ = watermarkMs;
  for (const Edge& edge : edges_) {
    for (const auto& [port, channel] : edge.links) {
      if (channel != nullptr) {
        channel->receiveWatermark(watermarkMs);
      } else {
        port.node->receiveWatermark(port, watermarkMs);
      }
    }
  }
}

void RunningNode::emitIdleness(bool idle) {
  emittedIdle_ = idle;
  for (const Edge& edge : edges_) {
    for (const auto& [port, channel] : edge.links) {
      if (channel != nullptr) {
        channel->receiveIdleness(idle);
      } else {
        port.node->receiveIdleness(port, idle);
      }
    }
  }
}

void RunningNode::receiveWatermark(const Port& port, int64_t watermarkMs) {
  if (valves_.empty()) {
    raiseInput(port.input, watermarkMs);
  } else if (WatermarkCombiner& valve = valves_[port.input]; valve.raise(port.channel, watermarkMs)) {
    raiseInput(port.input, valve.watermarkMs());
  }
}

void RunningNode::receiveIdleness(const Port& port, bool idle) {
  if (valves_.empty()) return setInputIdle(port.input, idle);
  WatermarkCombiner& valve = valves_[port.input];
  if (valve.setIdle(port.channel, idle)) raiseInput(port.input, valve.watermarkMs());
  setInputIdle(port.input, valve.idle());
}

void RunningNode::raiseInput(size_t input, int64_t watermarkMs) {
  operator_->noteInputWatermark();
  if (inputs_.raise(input, watermarkMs)) operator_->advanceWatermark(inputs_.watermarkMs());
}

void RunningNode::setInputIdle(size_t input, bool idle) {
  const bool wasIdle = inputs_.idle();
  if (inputs_.setIdle(input, idle)) operator_->advanceWatermark(inputs_.watermarkMs());
  if (inputs_.idle() != wasIdle) emitIdleness(idle);
}

void RunningNode::finish() {
  if (operator_) {
    const bool hasNoInput = inputs_.inputs().empty();
    if (hasNoInput) operator_->advanceWatermark(kFinalWatermark);
    operator_->finish();
  }
  for (const SinkEnd& end : sinks_) {
    if (!end.finalRows) continue;
    for (const auto& [age, row] : end.finalRows->rows()) world_.write(end.sink, ChangeKind::Insert, row);
  }
}

}  // namespace weir
