#include "engine/state/timers.h"

#include <algorithm>

#include "engine/state/timer_heap.h"

namespace weir {

Timers::Timers(StateStore& store, std::string_view name) : State(store, name), store_(store) {}

Timers::~Timers() = default;

TimerHeap& Timers::heap() {
  if (!heap_) heap_ = store_.disk() != nullptr ? makeHeapOnDisk(store_) : makeHeapInMemory();
  return *heap_;
}

void Timers::set(int64_t timeMs, RowView key, int64_t scope) { nextMs_ = heap().set(timeMs, {key, scope}); }

void Timers::cancel(int64_t timeMs, RowView key, int64_t scope) {
  if (heap_) nextMs_ = heap_->cancel(timeMs, {key, scope});
}

std::optional<Timer> Timers::popDue(int64_t timeMs) {
  if (!nextMs_ || *nextMs_ > timeMs) return std::nullopt;
  Timer due = heap_->timerAt(0);
  nextMs_ = heap_->removeFirst();
  return due;
}

std::optional<ComingKeys> Timers::foreseeKeys() const { return heap_ ? heap_->foreseeKeys() : std::nullopt; }

std::vector<Timer> Timers::inHeapOrder() const {
  std::vector<Timer> timers;
  for (size_t place = 0; heap_ && place < heap_->size(); ++place) {
    timers.push_back(heap_->timerAt(place));
    heap_->trim();
  }
  return timers;
}

std::vector<std::string> Timers::describe() const {
  std::vector<std::string> lines;
  for (const Timer& timer : all()) {
    StateWriter writer(true);
    writer(timer.key, Value::timestampMs(timer.timeMs));
    lines.push_back(writer.take());
  }
  return lines;
}

std::vector<Timer> Timers::all() const {
  std::vector<Timer> timers = inHeapOrder();
  std::sort(timers.begin(), timers.end(), [](const Timer& left, const Timer& right) {
    if (left.timeMs != right.timeMs) return left.timeMs < right.timeMs;
    return ScopedKeyView{left.key, left.scope} < ScopedKeyView{right.key, right.scope};
  });
  return timers;
}

void Timers::save(StateWriter& writer) const { writer(inHeapOrder()); }

void Timers::load(StateReader& reader, const KeyFilter& owns) {
  for (const Timer& timer : reader.next<std::vector<Timer>>()) {
    if (!owns || owns(timer.key)) set(timer.timeMs, timer.key, timer.scope);
    trim();
  }
}

void Timers::saveIncrementally(StateWriter& writer) {
  writer(nextMs_);
  heap().saveIncrementally(writer);
}

void Timers::loadIncrementally(StateReader& reader) {
  reader(nextMs_);
  heap().loadIncrementally(reader);
}

/// Flink restores timers one key group after another, which changes the order of those that are due together.
void Timers::finishLoading(const KeyGrouper& groupOf) {
  if (heap_) heap_->regroup(groupOf);
}

void Timers::trim() {
  if (heap_) heap_->trim();
}

}  // namespace weir
