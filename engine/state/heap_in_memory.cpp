#include <vector>

#include "engine/state/key_numbers.h"
#include "engine/state/timer_heap.h"

namespace weir {
namespace {

/// A timer is known by a number. The heap's moves touch only the two small arrays of times and places, which
/// stay in the processor's cache.
class HeapInMemory final : public TimerHeapOver<HeapInMemory> {
 public:
  size_t size() const override { return order_.size(); }
  int64_t timeAt(size_t place) const { return order_[place].timeMs; }

  Timer timerAt(size_t place) override {
    const IdentityView view = numbers_[order_[place].number];
    return {view.timeMs, copyOf(view.key.key), view.key.scope};
  }

  std::optional<ComingKeys> foreseeKeys() const override {
    constexpr size_t kThreeLevels = 7;
    if (size() < kThreeLevels) return std::nullopt;
    numbers_.prefetchEntry(numbers_[order_[0].number].hash());
    for (size_t place = 3; place < kThreeLevels; ++place) numbers_.prefetchKey(order_[place].number);
    const auto keyAt = [&](size_t place) { return numbers_[order_[place].number].key.key; };
    return ComingKeys{keyAt(0), {keyAt(1), keyAt(2)}};
  }

  /// The eight entries three levels down lie side by side.
  [[gnu::always_inline]] void prefetchBelow(size_t place) const {
    const size_t first = 8 * place + 7;
    if (first + 7 >= size()) return;
    for (const size_t below : {first, first + 4, first + 7}) __builtin_prefetch(&order_[below]);
  }

  std::optional<size_t> placeOf(int64_t timeMs, ScopedKeyView key) {
    const std::optional<uint32_t> number = numbers_.find({timeMs, key});
    if (!number) return std::nullopt;
    if (!std::exchange(tracksPlaces_, true)) {
      for (size_t place = 0; place < size(); ++place) notePlace(place);
    }
    return places_[*number];
  }

  bool appendIfNew(int64_t timeMs, ScopedKeyView key) {
    const auto [number, isNew] = numbers_.insert({timeMs, key});
    if (!isNew) return false;
    if (number == places_.size()) places_.emplace_back();
    order_.push_back({timeMs, number});
    if (tracksPlaces_) notePlace(size() - 1);
    return true;
  }

  void exchange(size_t left, size_t right) {
    std::swap(order_[left], order_[right]);
    if (!tracksPlaces_) return;
    notePlace(left);
    notePlace(right);
  }

  void dropLast() {
    numbers_.erase(order_.back().number);
    order_.pop_back();
  }

 private:
  struct IdentityView {
    int64_t timeMs;
    ScopedKeyView key;

    uint64_t hash() const { return Value::mixHash(key.hash(), static_cast<uint64_t>(timeMs)); }
    bool operator==(const IdentityView&) const = default;
  };
  struct Identity {
    explicit Identity(const IdentityView& view) : timeMs(view.timeMs), key(view.key) {}
    operator IdentityView() const { return {timeMs, key}; }

    int64_t timeMs;
    ScopedKey key;
  };
  struct Entry {
    int64_t timeMs;
    uint32_t number;
  };

  void notePlace(size_t place) { places_[order_[place].number] = static_cast<uint32_t>(place); }

  std::vector<Entry> order_;
  KeyNumbers<Identity, IdentityView> numbers_;
  std::vector<uint32_t> places_;  // By number.
  bool tracksPlaces_ = false;     // Most operators never cancel a timer.
};

}  // namespace

std::unique_ptr<TimerHeap> makeHeapInMemory() { return std::make_unique<HeapInMemory>(); }

}  // namespace weir
