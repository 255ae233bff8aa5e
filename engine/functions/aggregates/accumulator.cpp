#include "engine/functions/aggregates/accumulator.h"

#include <algorithm>

namespace weir {
namespace {

int64_t addToCount(auto& counts, const Value& value, int64_t change) {
  const auto [entry, isNew] = counts.try_emplace(value, change);
  // A new entry is not read back, as that would wait for its place to come from memory.
  if (isNew && change != 0) return 0;
  const int64_t before = entry->second;
  entry->second = static_cast<int64_t>(static_cast<uint64_t>(before) + static_cast<uint64_t>(change));
  if (entry->second == 0) counts.erase(entry);
  return before;
}

}  // namespace

int64_t changeCount(ValueCounts& counts, const Value& value, int64_t change) {
  return addToCount(counts, value, change);
}

int64_t SeenCounts::change(const Value& value, int64_t change) {
  // While the table is small, it grows by two doublings at once: moving the entries costs more than the room.
  constexpr size_t kSmall = 64;
  const size_t capacity = counts_.capacity();
  if (capacity >= 7 && capacity < kSmall && counts_.size() == capacity - capacity / 8)
    counts_.reserve(3 * capacity);
  return addToCount(counts_, value, change);
}

SeenCounts::Entries SeenCounts::sorted() const {
  Entries entries(counts_.begin(), counts_.end());
  std::ranges::sort(entries, ValueLess(), &Entries::value_type::first);
  return entries;
}

bool Remembered::removeOldest(const Value& value) {
  const auto found = std::find(inOrder.begin(), inOrder.end(), value);
  if (found == inOrder.end()) return false;
  inOrder.erase(found);
  return true;
}

}  // namespace weir
