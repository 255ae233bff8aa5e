#include "engine/state/keyed_state.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/state/key_numbers.h"
#include "engine/state/state_cache.h"
#include "engine/state/timers.h"

namespace weir {

namespace {

/// Fewer keys than this stay in the processor's cache anyway.
constexpr size_t kSlotsWorthHints = 4096;
constexpr size_t kHintsInFlight = 4;

}  // namespace

struct KeyedSlots::Index {
  StateStore& store;
  Ttl ttl;
  KeyNumbers<ScopedKey, ScopedKeyView> slots;
  size_t slotCount = 0;
  std::vector<int64_t> writtenMs;  // By slot, and only under a TTL.
  std::array<uint64_t, kHintsInFlight> expectedHashes{};
  size_t hintCount = 0;

  int64_t writtenMsOf(size_t slot) const { return ttl.enabled() ? writtenMs[slot] : 0; }
  bool expired(size_t slot) const { return ttl.enabled() && ttl.expired(writtenMs[slot], store.nowMs()); }

  void noteWrite(size_t slot, int64_t timeMs) {
    if (slot == writtenMs.size()) writtenMs.emplace_back();
    writtenMs[slot] = timeMs;
  }

  void forEachInAnyOrder(const StateCache::Visitor& visit) const {
    slots.forEach([&](uint32_t slot) {
      if (!expired(slot)) visit(slots[slot], writtenMsOf(slot), slot);
    });
  }

  void forEach(const StateCache::Visitor& visit) const {
    std::vector<uint32_t> live;
    slots.forEach([&](uint32_t slot) {
      if (!expired(slot)) live.push_back(slot);
    });
    std::ranges::sort(live, [&](uint32_t left, uint32_t right) { return slots[left] < slots[right]; });
    for (const uint32_t slot : live) visit(slots[slot], writtenMsOf(slot), slot);
  }
};

KeyedSlots::KeyedSlots(StateStore& store, std::string_view name, Ttl ttl, SlotValues& values)
    : State(store, name), values_(values), notesWrites_(ttl.enabled() || store.disk() != nullptr) {
  if (store.disk() != nullptr) {
    cache_ = std::make_unique<StateCache>(store, ttl, values);
  } else {
    index_ = std::make_unique<Index>(Index{store, ttl});
  }
}

KeyedSlots::~KeyedSlots() = default;

std::optional<size_t> KeyedSlots::findSlot(RowView key, int64_t scope) {
  if (cache_) return cache_->find({key, scope});
  const std::optional<uint32_t> slot = index_->slots.find({key, scope});
  if (!slot || index_->expired(*slot)) return std::nullopt;
  return *slot;
}

/// The table's entry is asked for now. It has come a few hints later, and then tells where the rest is.
void KeyedSlots::expect(RowView key) {
  const uint64_t hash = ScopedKeyView{key}.hash();
  index_->slots.prefetchEntry(hash);
  prefetchByHash(std::exchange(index_->expectedHashes[index_->hintCount++ % kHintsInFlight], hash));
}

void KeyedSlots::expectKeysOf(const Timers& timers) {
  if (cache_ || index_->slotCount < kSlotsWorthHints) return;
  const std::optional<ComingKeys> keys = timers.foreseeKeys();
  if (!keys) return;
  prefetchByHash(ScopedKeyView{keys->next}.hash());
  for (const RowView key : keys->afterThat) index_->slots.prefetchEntry(ScopedKeyView{key}.hash());
}

void KeyedSlots::prefetchByHash(uint64_t hash) const {
  const std::optional<uint32_t> slot = index_->slots.guess(hash);
  if (!slot) return;
  index_->slots.prefetchKey(*slot);
  values_.prefetchSlot(*slot);
}

size_t KeyedSlots::writeSlot(RowView key, int64_t scope) {
  if (cache_) return cache_->write({key, scope});
  const auto [slot, isNew] = index_->slots.insert({key, scope});
  // A slot that was erased has its default value already.
  if (isNew ? slot == index_->slotCount : index_->expired(slot)) values_.resetSlot(slot);
  if (slot == index_->slotCount && ++index_->slotCount == kSlotsWorthHints && scope == 0)
    index_->store.noteLarge(*this);
  if (index_->ttl.enabled()) index_->noteWrite(slot, index_->store.nowMs());
  return slot;
}

size_t KeyedSlots::restoreSlot(RowView key, int64_t scope, int64_t writtenMs) {
  if (cache_) return cache_->overwrite({key, scope}, writtenMs);
  const size_t slot = writeSlot(key, scope);
  if (index_->ttl.enabled()) index_->noteWrite(slot, writtenMs);
  return slot;
}

void KeyedSlots::erase(RowView key, int64_t scope) {
  if (cache_) return cache_->erase({key, scope});
  const std::optional<uint32_t> slot = index_->slots.find({key, scope});
  if (!slot) return;
  index_->slots.erase(*slot);
  values_.resetSlot(*slot);
}

void KeyedSlots::forEachSlot(
    const std::function<void(RowView key, int64_t scope, size_t slot)>& visit) const {
  const auto visitSlot = [&](ScopedKeyView view, int64_t /*writtenMs*/, size_t slot) {
    visit(view.key, view.scope, slot);
  };
  cache_ ? cache_->forEach(visitSlot) : index_->forEach(visitSlot);
}

std::vector<std::string> KeyedSlots::describe() const {
  std::vector<std::string> lines;
  forEachSlot([&](RowView key, int64_t scope, size_t slot) {
    StateWriter entry(true);
    entry(key);
    if (scope != 0) entry(Value::timestampMs(scope));
    StateWriter content(true);
    values_.saveSlot(slot, content);
    lines.push_back(entry.take() + " holds " + content.take());
  });
  return lines;
}

void KeyedSlots::save(StateWriter& writer) const {
  const auto saveEntry = [&](ScopedKeyView view, int64_t writtenMs, size_t slot) {
    writer(true, view.key, view.scope, writtenMs);
    values_.saveSlot(slot, writer);
  };
  cache_                  ? cache_->forEach(saveEntry)
  : writer.isOnlyMeasured ? index_->forEachInAnyOrder(saveEntry)
                          : index_->forEach(saveEntry);
  writer(false);
}

void KeyedSlots::load(StateReader& reader, const KeyFilter& owns) {
  while (reader.next<bool>()) {
    Row key;
    int64_t scope = 0;
    int64_t writtenMs = 0;
    reader(key, scope, writtenMs);
    const size_t slot = restoreSlot(key, scope, writtenMs);
    values_.resetSlot(slot);
    values_.loadSlot(slot, reader);
    if (owns && !owns(key)) erase(key, scope);
    if (cache_) cache_->trim();
  }
}

void KeyedSlots::saveIncrementally(StateWriter& writer) { cache_->saveIncrementally(writer); }
void KeyedSlots::loadIncrementally(StateReader& reader) { cache_->loadIncrementally(reader); }
void KeyedSlots::trim() { cache_->trim(); }

}  // namespace weir
