#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "engine/state/scoped_key.h"
#include "engine/state/timers.h"

namespace weir {

/// A binary min-heap of timers, on time alone.
class TimerHeap {
 public:
  virtual ~TimerHeap() = default;

  virtual size_t size() const = 0;
  virtual Timer timerAt(size_t place) = 0;
  /// Each of these three returns when the earliest timer is then due.
  virtual std::optional<int64_t> set(int64_t timeMs, ScopedKeyView key) = 0;
  virtual std::optional<int64_t> cancel(int64_t timeMs, ScopedKeyView key) = 0;
  virtual std::optional<int64_t> removeFirst() = 0;

  /// Leaves the heap as if its timers were set anew, group by group, and within a group in their order here.
  virtual void regroup(const KeyGrouper& groupOf) = 0;

  /// As Timers has it. A heap on disk has none at hand.
  virtual std::optional<ComingKeys> foreseeKeys() const { return std::nullopt; }

  /// These are for a heap on disk, as StateCache has them.
  virtual void trim() {}
  virtual void saveIncrementally(StateWriter& /*writer*/) {}
  virtual void loadIncrementally(StateReader& /*reader*/) {}
};

std::unique_ptr<TimerHeap> makeHeapInMemory();
std::unique_ptr<TimerHeap> makeHeapOnDisk(const StateStore& store);

/// The heap's moves, over an `Array` that has size, timeAt, exchange, appendIfNew, placeOf, dropLast and
/// prefetchBelow. Which of two equal children rises decides the order of ties, so each comparison is strict
/// exactly where Flink's is.
template <class Array>
class TimerHeapOver : public TimerHeap {
 public:
  std::optional<int64_t> set(int64_t timeMs, ScopedKeyView key) final {
    if (array().appendIfNew(timeMs, key)) raise(array().size() - 1);
    return firstMs();
  }

  std::optional<int64_t> cancel(int64_t timeMs, ScopedKeyView key) final {
    if (const std::optional<size_t> place = array().placeOf(timeMs, key)) remove(*place);
    return firstMs();
  }

  std::optional<int64_t> removeFirst() final {
    remove(0);
    return firstMs();
  }

  void regroup(const KeyGrouper& groupOf) final {
    std::vector<std::pair<uint32_t, uint32_t>> origins;  // The group, and the place that it comes from.
    for (uint32_t place = 0; place < array().size(); ++place) {
      origins.emplace_back(groupOf(array().timerAt(place).key), place);
      array().trim();
    }
    std::ranges::sort(origins);
    // In place, cycle by cycle, as the timers themselves may not fit in memory.
    for (uint32_t start = 0; start < origins.size(); ++start) {
      for (uint32_t place = start; origins[place].second != place;) {
        const uint32_t origin = std::exchange(origins[place].second, place);
        if (origin == start) break;
        array().exchange(std::exchange(place, origin), origin);
        array().trim();
      }
    }
    for (size_t place = 0; place < origins.size(); ++place) {
      raise(place);
      array().trim();
    }
  }

 private:
  Array& array() { return static_cast<Array&>(*this); }
  bool isBefore(size_t left, size_t right) { return array().timeAt(left) < array().timeAt(right); }

  std::optional<int64_t> firstMs() {
    return array().size() == 0 ? std::nullopt : std::optional(array().timeAt(0));
  }

  void raise(size_t place) {
    for (; place > 0 && isBefore(place, (place - 1) / 2); place = (place - 1) / 2)
      array().exchange(place, (place - 1) / 2);
  }

  void lower(size_t place) {
    for (size_t child = 2 * place + 1; child < array().size(); place = child, child = 2 * place + 1) {
      array().prefetchBelow(place);
      // An addition, as a branch here would be mispredicted half the time.
      if (child + 1 < array().size()) child += static_cast<size_t>(isBefore(child + 1, child));
      if (!isBefore(child, place)) return;
      array().exchange(place, child);
    }
  }

  void remove(size_t place) {
    array().exchange(place, array().size() - 1);
    array().dropLast();
    if (place == array().size()) return;
    lower(place);
    raise(place);
  }
};

}  // namespace weir
