#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "engine/state/state_store.h"

namespace weir {

class TimerHeap;

struct Timer {
  int64_t timeMs = 0;
  Row key;
  int64_t scope = 0;

  void fields(auto& visit) { visit(timeMs, key, scope); }
};

struct ComingKeys {
  RowView next;
  std::array<RowView, 2> afterThat;  ///< One of them is.
};

/// An operator's timers in one time domain. Setting a timer that is already set does nothing.
///
/// Timers with equal times fire in the order of Flink's binary heap. That order is visible: it is the
/// order of a window's results, and so decides what an aggregate after the window emits on the way.
class Timers final : public State {
 public:
  Timers(StateStore& store, std::string_view name);
  ~Timers() override;

  void set(int64_t timeMs, RowView key, int64_t scope = 0);
  void cancel(int64_t timeMs, RowView key, int64_t scope = 0);

  std::optional<int64_t> nextMs() const { return nextMs_; }
  /// Removes the earliest timer, if it is no later than `timeMs`.
  std::optional<Timer> popDue(int64_t timeMs);
  /// If they are at hand, so that their state can be prefetched. Valid until a change.
  std::optional<ComingKeys> foreseeKeys() const;
  /// For explanations: every timer, by time and then key.
  std::vector<Timer> all() const;

  void save(StateWriter& writer) const override;
  void load(StateReader& reader, const KeyFilter& owns) override;
  void saveIncrementally(StateWriter& writer) override;
  void loadIncrementally(StateReader& reader) override;
  void finishLoading(const KeyGrouper& groupOf) override;
  void trim() override;
  std::vector<std::string> describe() const override;

 private:
  std::vector<Timer> inHeapOrder() const;
  TimerHeap& heap();

  const StateStore& store_;
  std::unique_ptr<TimerHeap> heap_;  // Null until the first timer: most operators have none.
  std::optional<int64_t> nextMs_;
};

}  // namespace weir
