#include "sim/simulator.h"

#include <algorithm>
#include <utility>

#include "engine/base/invariant.h"
#include "sim/savepoint/savepoint.h"
#include "sim/schedule.h"

namespace weir {

void checkWait(int64_t nowMs, int64_t durationMs, const Step& step) {
  constexpr int64_t kEndOfYear9999Ms = 253'402'300'799'999;
  if (durationMs < 0 || durationMs > kEndOfYear9999Ms - nowMs) {
    throwInvalid(step.location(), "this would move the clock back, or past the year 9999");
  }
}

std::vector<size_t> sourcesFeeding(const Job& job, size_t node) {
  std::vector<bool> feedsNode(job.nodes.size());
  feedsNode[node] = true;
  for (size_t later = node + 1; later-- > 0;) {
    if (!feedsNode[later]) continue;
    for (const JobInput& input : job.nodes[later].inputs) feedsNode[input.node] = true;
  }

  std::vector<size_t> sources;
  for (size_t source = 0; source < job.sources.size(); ++source) {
    if (feedsNode[job.sources[source].node]) sources.push_back(source);
  }
  return sources;
}

Simulator::Simulator(const Job& job, const Scenario& scenario, const SimulationOptions& options,
                     Observer* observer)
    : scenario_(scenario),
      world_(std::make_unique<World>(job, scenario, options, observer)),
      schedule_(options.cluster ? makeClusterSchedule(*world_, scenario, *options.cluster)
                                : makeScriptedSchedule(*world_, scenario)) {}

Simulator::~Simulator() = default;

template <class Action>
void Simulator::namingCause(const Action& action) {
  invariant(!stopped_, "a run that has thrown is not stepped again");
  stopped_ = true;
  try {
    action();
  } catch (Error& error) {
    const Step* cause = world_->cause.step;
    if (cause != nullptr && !std::holds_alternative<CrashStep>(cause->action))
      nameCause(error.diagnostic, *cause);
    throw;
  }
  stopped_ = false;
}

bool Simulator::step() {
  if (!reader_) reader_ = scenario_.read(0);
  const Step* next = reader_->next();
  if (next == nullptr) return false;
  if (ended_) {
    throwInvalid(next->location(), "nothing can happen after the input has ended",
                 "move this step before the `end`");
  }
  schedule_->lookAhead(*reader_);
  ++played_;
  lastStep_ = next;
  world_->cause = {played_, played_, next, false, world_->crashes};
  namingCause([&] { schedule_->play(); });
  ended_ = std::holds_alternative<EndStep>(next->action);
  return true;
}

void Simulator::run() {
  while (step()) {
  }
  settle();
}

void Simulator::settle() {
  namingCause([&] { schedule_->settle(); });
}

Savepoint Simulator::savepoint() {
  const Job& job = world_->job;
  if (job.batch) throwInvalid(Location{}, "a batch job takes no savepoint");
  if (ended_)
    throwInvalid(Location{}, "a job whose input has ended takes no savepoint", "remove the `end` before it");
  Checkpoint taken;
  static const Step kStop{CheckpointStep{}};
  world_->cause = {played_, played_, &kStop, false, world_->crashes};
  namingCause([&] { taken = schedule_->stop(); });

  Savepoint savepoint{.nowMs = world_->nowMs, .attempts = world_->crashes + 1};
  for (OperatorIdentity& identity : identitiesOf(job))
    savepoint.operators.push_back({std::move(identity), std::move(taken.states[savepoint.operators.size()])});
  for (size_t source = 0; source < job.sources.size(); ++source)
    savepoint.operators[job.sources[source].node].offsets = taken.positions[source];
  for (size_t index = 0; index < job.lookupTables.size(); ++index) {
    const Table& table = *job.lookupTables[index].table;
    savepoint.lookupTables.push_back(
        {fullName(table.name), storedColumnsOf(schemaOf(table.storedColumns()))});
    for (const auto& [age, row] : world_->lookupTables[index].rows())
      savepoint.lookupTables.back().rows.push_back(row);
  }
  return savepoint;
}

size_t Simulator::stepsPlayed() const { return played_; }
bool Simulator::hasEnded() const { return ended_; }
int64_t Simulator::nowMs() const { return world_->nowMs; }
const RunCounts& Simulator::counts() const { return world_->counts; }
const ClusterMetrics* Simulator::metrics() const { return schedule_->metrics(); }
std::optional<int64_t> Simulator::nextClockTimerMs() const { return schedule_->attempt().nextClockTimerMs(); }

int64_t Simulator::watermarkMs(size_t node) const {
  int64_t leastMs = kFinalWatermark;
  for (const auto& subtask : schedule_->attempt().subtasks(node))
    leastMs = std::min(leastMs, subtask->watermarkMs());
  return leastMs;
}

std::pair<size_t, size_t> Simulator::rowsInAndOut(size_t node) const {
  std::pair<size_t, size_t> rows;
  for (const auto& subtask : schedule_->attempt().subtasks(node)) {
    rows.first += subtask->rowsIn();
    rows.second += subtask->rowsOut();
  }
  return rows;
}

size_t Simulator::stateBytes(size_t node) const {
  if (world_->job.nodes[node].state.empty()) return 0;
  StateWriter writer;
  writer.isOnlyMeasured = true;
  for (const auto& subtask : schedule_->attempt().subtasks(node)) subtask->state().save(writer);
  return writer.take().size();
}

std::vector<std::string> Simulator::describeState(size_t node) const {
  std::vector<std::string> lines;
  for (const auto& subtask : schedule_->attempt().subtasks(node))
    std::ranges::move(subtask->state().describe(), std::back_inserter(lines));
  return lines;
}

std::vector<WaitingResult> Simulator::waiting() const {
  std::vector<WaitingResult> results;
  for (const auto& node : schedule_->attempt().nodes()) {
    if (node->op() == nullptr) continue;
    for (Waiting& waiting : node->op()->waiting()) results.push_back({node->id().node, std::move(waiting)});
  }
  std::ranges::stable_sort(results, {}, [](const WaitingResult& result) {
    return std::pair(result.node, result.waiting.watermarkMs);
  });
  return results;
}

std::vector<SourcePartition> Simulator::holdingBack(size_t node) const {
  const std::vector<size_t> feeding = sourcesFeeding(world_->job, node);
  std::vector<SourcePartition> slowest;
  for (const auto& source : schedule_->attempt().sources()) {
    if (std::ranges::count(feeding, source->index()) == 0) continue;
    for (size_t lane = 0; lane < source->lanes().size(); ++lane) {
      const auto [watermarkMs, idle] = source->lanes()[lane];
      if (idle || (!slowest.empty() && watermarkMs > slowest.front().watermarkMs)) continue;
      if (!slowest.empty() && watermarkMs < slowest.front().watermarkMs) slowest.clear();
      slowest.push_back({source->index(),
                         source->partitions().empty() ? kNoPartition : source->partitions()[lane],
                         watermarkMs});
    }
  }
  std::ranges::stable_sort(slowest, {},
                           [](const SourcePartition& one) { return std::pair(one.source, one.partition); });
  return slowest;
}

}  // namespace weir
