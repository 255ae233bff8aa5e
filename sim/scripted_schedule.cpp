#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/key_hints.h"
#include "sim/savepoint/savepoint.h"
#include "sim/schedule.h"
#include "sim/table_feeds.h"

namespace weir {
namespace {

constexpr size_t kMaxClockStopsPerWait = 10'000'000;

class ScriptedSchedule final : public Schedule {
 public:
  ScriptedSchedule(World& world, const Scenario& scenario) : world_(world), scenario_(scenario) {
    if (world.restoration) checkpoint_ = world.restoration->checkpoint;
    build();
  }

  void play() override {
    startOnce();
    const Step& step = *world_.cause.step;
    std::visit([&](const auto& action) { perform(action, step); }, step.action);
    if (std::holds_alternative<EndStep>(step.action)) return;
    inTurn(&Operator::endStep);
  }

  void lookAhead(StepReader& reader) override {
    constexpr size_t kStepsBeforeHints = 2000;
    if (world_.cause.playingStep < kStepsBeforeHints) return;
    if (!hints_) hints_.emplace(world_.job, *attempt_);
    const ComingRow coming = hints_->areWanted() ? reader.foresee() : ComingRow();
    if (coming.table == nullptr) return;
    for (const TableFeeds::Reader& source : feeds_.feedOf(*coming.table).sources)
      hints_->announce(source.index, coming.row);
  }

  Checkpoint stop() override {
    startOnce();
    inTurn(&Operator::prepareCheckpoint);
    Checkpoint whole{std::vector<std::vector<std::string>>(world_.job.nodes.size()), attempt_->positions};
    for (const auto& node : attempt_->nodes()) whole.states[node->id().node].push_back(attempt_->save(*node));
    return whole;
  }

  const Attempt& attempt() const override { return *attempt_; }

 private:
  void build() {
    hints_.reset();
    attempt_.emplace(world_, nullptr);
    operators_.clear();
    for (const auto& node : attempt_->nodes()) {
      if (node->op() != nullptr) operators_.push_back(node->op());
    }
  }

  /// Each operator has received all that those before it emitted when its turn comes.
  void inTurn(void (Operator::*action)()) {
    attempt_->settle();
    for (Operator* op : operators_) {
      (op->*action)();
      attempt_->settle();
    }
  }

  void startOnce() {
    if (std::exchange(started_, true)) return;
    world_.cause.starting = true;
    start();
    world_.cause.starting = false;
  }

  void start() {
    if (checkpoint_) attempt_->restore(*checkpoint_);
    attempt_->open();
    attempt_->settle();
    advanceClock(world_.nowMs);
  }

  void perform(const MessageStep& message, const Step& step) { deliver(step, message.timestampMs); }
  void perform(const ChangeStep& change, const Step& step) { deliver(step, change.timestampMs); }

  void deliver(const Step& step, int64_t timestampMs) {
    if (world_.followsTimestamps && timestampMs > world_.nowMs)
      perform(WaitStep{timestampMs - world_.nowMs}, step);
    feeds_.deliver(step, *attempt_);
  }
  void perform(const WatermarkStep& /*watermark*/, const Step& step) {
    feeds_.raiseWatermark(step, *attempt_);
  }

  void perform(const WaitStep& wait, const Step& step) {
    checkWait(world_.nowMs, wait.durationMs, step);
    // A batch job reads the clock once, and lets no state expire.
    if (!world_.job.batch) advanceClock(world_.nowMs + wait.durationMs);
  }

  void perform(const CheckpointStep& checkpoint, const Step& step) {
    if (checkpoint != CheckpointStep{}) refuse(step);
    if (world_.job.batch) return;  // A batch job takes none, and starts again after a crash.
    inTurn(&Operator::prepareCheckpoint);
    checkpoint_ = attempt_->checkpointIncrementally();
    stepsInCheckpoint_ = world_.cause.playingStep;
  }

  void perform(const CrashStep& crash, const Step& step) {
    if (crash != CrashStep{}) refuse(step);
    ++world_.crashes;
    build();
    start();

    const Cause cause = world_.cause;
    const std::unique_ptr<StepReader> again = scenario_.read(stepsInCheckpoint_);
    for (size_t number = stepsInCheckpoint_ + 1; number < cause.playingStep; ++number) {
      const Step* earlier = again->next();
      if (earlier == nullptr) throwInvalid(Location{}, "the input changed while it was being read");
      if (!isInput(*earlier)) continue;
      world_.cause = {cause.playingStep, number, earlier, true, world_.crashes};
      try {
        play();
      } catch (Error& error) {
        nameCause(error.diagnostic, *earlier);
        world_.cause = cause;
        throw;
      }
    }
    world_.cause = cause;
  }

  void perform(const FaultStep& /*fault*/, const Step& step) { refuse(step); }

  void perform(const EndStep& /*end*/, const Step& /*step*/) {
    for (const auto& source : attempt_->sources()) {
      source->end();
      inTurn(&Operator::endStep);
    }
    for (const auto& node : attempt_->nodes()) {
      node->finish();
      attempt_->settle();
    }
  }

  [[noreturn]] static void refuse(const Step& step) {
    throwInvalid(step.location(), "this fault needs the cluster schedule",
                 "add `schedule: cluster` to the test");
  }

  /// Stops at each timer and idle timeout on the way.
  void advanceClock(int64_t targetMs) {
    for (size_t stops = 0;; ++stops) {
      std::optional<int64_t> dueMs = attempt_->nextClockTimerMs();
      for (const auto& source : attempt_->sources()) keepEarlier(dueMs, source->nextIdlenessMs());
      if (!dueMs || *dueMs > targetMs) break;
      if (stops == kMaxClockStopsPerWait) {
        throwInvalid(world_.cause.step->location(),
                     fmt::format("timers fire at more than {} moments of this wait", kMaxClockStopsPerWait),
                     "wait for less time");
      }
      world_.nowMs = std::max(world_.nowMs, *dueMs);
      for (const auto& source : attempt_->sources()) source->markIdlePartitions();
      inTurn(&Operator::fireClockTimers);
    }
    world_.nowMs = targetMs;
  }

  World& world_;
  const Scenario& scenario_;
  TableFeeds feeds_{world_};
  std::optional<Attempt> attempt_;
  std::optional<KeyHints> hints_;     // Only a long input has any.
  std::vector<Operator*> operators_;  // Each after its inputs.
  std::optional<Checkpoint> checkpoint_;
  size_t stepsInCheckpoint_ = 0;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Schedule> makeScriptedSchedule(World& world, const Scenario& scenario) {
  return std::make_unique<ScriptedSchedule>(world, scenario);
}

}  // namespace weir
