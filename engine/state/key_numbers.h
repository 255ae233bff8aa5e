#pragma once

#include <absl/container/flat_hash_set.h>

#include <optional>
#include <utility>
#include <vector>

#include "engine/base/prefetch.h"

namespace weir {

/// Gives each key a small number, by which its owner keeps what belongs to it. A `View` has `hash` and `==`;
/// a `Key` is made from one, and converts back.
///
/// The table holds eight bytes a key, so it stays in the processor's cache long after the keys have left it,
/// and a key and its owner's data can be fetched from memory at the same time.
template <class Key, class View>
class KeyNumbers {
 public:
  std::optional<uint32_t> find(const View& key) const {
    const auto found = table_.find(probeFor(key));
    return found == table_.end() ? std::nullopt : std::optional(found->number);
  }

  /// What `find` will most likely give for a key with this hash, without a wait for the key to come from
  /// memory.
  std::optional<uint32_t> guess(uint64_t hash) const {
    const auto found = table_.find(Guess{static_cast<uint32_t>(hash)});
    return found == table_.end() ? std::nullopt : std::optional(found->number);
  }
  void prefetchKey(uint32_t number) const { prefetchObject(keys_[number]); }
  void prefetchEntry(uint64_t hash) const { table_.prefetch(Guess{static_cast<uint32_t>(hash)}); }

  /// Also says whether the key is new. It then has a number that was erased, or else the next from 0.
  std::pair<uint32_t, bool> insert(const View& key) {
    const Probe probe = probeFor(key);
    // A new entry is not read back, as that would wait for its place to come from memory.
    std::optional<uint32_t> added;
    const auto found = table_.lazy_emplace(probe, [&](const auto& place) {
      added = store(key);
      place(Entry{*added, probe.hash});
    });
    return added ? std::pair(*added, true) : std::pair(found->number, false);
  }

  void erase(uint32_t number) {
    table_.erase(Entry{number, probeFor(keys_[number]).hash});
    freeNumbers_.push_back(number);
  }

  /// Valid until the next insertion.
  View operator[](uint32_t number) const { return keys_[number]; }

  /// Visits the numbers that are in use, from the lowest.
  void forEach(const auto& visit) const {
    std::vector<bool> isFree(keys_.size());
    for (const uint32_t number : freeNumbers_) isFree[number] = true;
    for (uint32_t number = 0; number < keys_.size(); ++number) {
      if (!isFree[number]) visit(number);
    }
  }

 private:
  struct Entry {
    uint32_t number;
    uint32_t hash;
  };
  struct Probe {
    const View& key;
    const Key* keys;
    uint32_t hash;
  };
  struct Guess {
    uint32_t hash;
  };
  struct Hash {
    using is_transparent = void;
    // The table takes its places from the high bits too.
    size_t operator()(const auto& hashed) const { return hashed.hash * uint64_t{0x1'0000'0001}; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(Entry left, Entry right) const { return left.number == right.number; }
    bool operator()(Entry entry, Guess guess) const { return entry.hash == guess.hash; }
    bool operator()(Entry entry, const Probe& probe) const {
      return entry.hash == probe.hash && probe.key == static_cast<View>(probe.keys[entry.number]);
    }
  };

  Probe probeFor(const View& key) const { return {key, keys_.data(), static_cast<uint32_t>(key.hash())}; }

  uint32_t store(const View& key) {
    if (freeNumbers_.empty()) {
      keys_.emplace_back(key);
      return static_cast<uint32_t>(keys_.size() - 1);
    }
    const uint32_t number = freeNumbers_.back();
    freeNumbers_.pop_back();
    keys_[number] = Key(key);
    return number;
  }

  absl::flat_hash_set<Entry, Hash, Equal> table_;
  std::vector<Key> keys_;
  std::vector<uint32_t> freeNumbers_;
};

}  // namespace weir
