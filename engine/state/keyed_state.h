#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/state/slot_values.h"
#include "engine/state/state_store.h"

namespace weir {

class StateCache;
class Timers;

/// The half of KeyedState that does not depend on the type of its values: it maps keys to numbered slots,
/// and applies the TTL.
class KeyedSlots : public State {
 public:
  KeyedSlots(StateStore& store, std::string_view name, Ttl ttl, SlotValues& values);
  ~KeyedSlots() override;

  void erase(RowView key, int64_t scope = 0);

  void save(StateWriter& writer) const final;
  void load(StateReader& reader, const KeyFilter& owns) final;
  void saveIncrementally(StateWriter& writer) final;
  void loadIncrementally(StateReader& reader) final;
  void expect(RowView key) final;
  /// The same for the keys of the timers that fire next.
  void expectKeysOf(const Timers& timers);
  void trim() final;
  std::vector<std::string> describe() const final;

 protected:
  std::optional<size_t> findSlot(RowView key, int64_t scope);
  size_t writeSlot(RowView key, int64_t scope);
  /// Whether a TTL or a disk must hear of each change.
  bool notesWrites() const { return notesWrites_; }
  /// In the order of scopes, then of keys.
  void forEachSlot(const std::function<void(RowView key, int64_t scope, size_t slot)>& visit) const;

 private:
  struct Index;

  void prefetchByHash(uint64_t hash) const;
  size_t restoreSlot(RowView key, int64_t scope, int64_t writtenMs);

  SlotValues& values_;
  bool notesWrites_;
  // One of these is null: the cache, where all state is in memory.
  std::unique_ptr<Index> index_;
  std::unique_ptr<StateCache> cache_;
};

/// A T for each key and scope. The scope tells apart several entries of one key, such as its windows.
/// A reference to an entry lasts until it is erased, or the operator's current call returns.
template <class T>
class KeyedState final : SlotsOf<T>, public KeyedSlots {
 public:
  KeyedState(StateStore& store, std::string_view name, Ttl ttl = {}) : KeyedSlots(store, name, ttl, *this) {}

  /// Null if there is no entry, or it has expired.
  const T* read(RowView key, int64_t scope = 0) {
    const std::optional<size_t> slot = findSlot(key, scope);
    return slot ? &this->values[*slot] : nullptr;
  }

  /// The entry, to change in place; a default T if there was none. Its TTL starts again.
  T& write(RowView key, int64_t scope = 0) { return this->values[writeSlot(key, scope)]; }

  /// As `write`, but null if there is no entry.
  T* change(RowView key, int64_t scope = 0) {
    const std::optional<size_t> slot = findSlot(key, scope);
    if (!slot) return nullptr;
    return notesWrites() ? &write(key, scope) : &this->values[*slot];
  }

  /// For explanations. It sorts all the keys, so it is slow.
  void forEach(const std::function<void(RowView key, int64_t scope, const T&)>& visit) const {
    forEachSlot([&](RowView key, int64_t scope, size_t slot) { visit(key, scope, this->values[slot]); });
  }
};

}  // namespace weir
