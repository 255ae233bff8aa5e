#pragma once

#include <memory>
#include <optional>

#include "sim/attempt.h"

namespace weir {

/// Decides when each thing that a scenario causes happens.
class Schedule {
 public:
  virtual ~Schedule() = default;

  /// Plays `world.cause.step`, which is valid only during the call unless the scenario holds its steps.
  virtual void play() = 0;
  /// Lets the job get ready for rows that the reader has yet to give. It changes no result.
  virtual void lookAhead(StepReader& /*reader*/) {}
  /// Lets the job finish with all that it has been sent.
  virtual void settle() {}
  /// Commits all that has been written, and gives the whole state, with offsets for positions.
  virtual Checkpoint stop() = 0;
  virtual const Attempt& attempt() const = 0;
  virtual const ClusterMetrics* metrics() { return nullptr; }
};

/// All three must outlive the schedule.
std::unique_ptr<Schedule> makeScriptedSchedule(World& world, const Scenario& scenario);
std::unique_ptr<Schedule> makeClusterSchedule(World& world, const Scenario& scenario,
                                              const ClusterOptions& options);

/// Throws an Invalid error, at the step, unless the clock can move on by so much.
void checkWait(int64_t nowMs, int64_t durationMs, const Step& step);

}  // namespace weir
