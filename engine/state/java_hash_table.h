#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "engine/state/codec.h"

namespace weir {

/// Java's Long.hashCode.
inline uint32_t javaHashOf(int64_t number) {
  return static_cast<uint32_t>(number ^ static_cast<int64_t>(static_cast<uint64_t>(number) >> 32));
}

/// A hash table that is visited in the order of java.util.HashMap, which holds a map state in Flink's heap
/// backend. That order is visible: it is the order of a join's matches, and so decides what an aggregate
/// after the join emits on the way. Only Java's reordering of a bucket of more than 8 is left out.
///
/// The caller gives each entry's hashCode, and a test that tells it from others with the same one.
/// A pointer to an entry lasts until the next insertion.
template <class Entry>
class JavaHashTable {
 public:
  bool empty() const { return size_ == 0; }

  Entry* find(uint32_t hashCode, const auto& isWanted) {
    if (empty()) return nullptr;
    const uint32_t link = linkTo(hashCode, isWanted);
    return link == kEnd ? nullptr : &nodes_[link].entry;
  }

  /// The entry must be new.
  Entry& insert(uint32_t hashCode, Entry entry) {
    const uint32_t index = addNode(hashCode, std::move(entry));
    const bool crowded = appendToBucket(index) >= kLongestList && buckets_.size() < kSmallestWithTrees;
    if (crowded) doubleCapacity();
    if (++size_ > buckets_.size() * 3 / 4) doubleCapacity();
    return nodes_[index].entry;
  }

  /// As Java's computeIfAbsent, which grows the table first and puts a new entry at the head of its bucket.
  Entry& findOrPrepend(uint32_t hashCode, const auto& isWanted, const auto& create) {
    if (size_ > buckets_.size() * 3 / 4) doubleCapacity();
    if (Entry* found = find(hashCode, isWanted)) return *found;
    const uint32_t index = addNode(hashCode, create());
    nodes_[index].next = std::exchange(bucketOf(hashCode), index);
    ++size_;
    return nodes_[index].entry;
  }

  /// Makes it a new table, of the default capacity.
  void reset() {
    nodes_.clear();
    buckets_.clear();
    free_ = kEnd;
    size_ = 0;
  }

  /// The entry must be there.
  void erase(uint32_t hashCode, const auto& isWanted) { unlink(linkTo(hashCode, isWanted)); }

  /// Visits the entries in order, and erases those for which `visit` returns true.
  void sweep(const auto& visit) {
    // The search for a lone entry's bucket would cost more than the visit.
    uint32_t* bucket = size_ == 1 && nodes_.size() == 1 ? &bucketOf(nodes_[0].hashCode) : buckets_.data();
    for (uint32_t left = size_; left > 0; ++bucket) {
      for (uint32_t* link = bucket; *link != kEnd; --left) {
        if (visit(nodes_[*link].entry)) {
          unlink(*link);
        } else {
          link = &nodes_[*link].next;
        }
      }
    }
  }

  void fields(StateWriter& writer) {
    writer(size_);
    forEachIndex(buckets_, [&](uint32_t index) { writer(nodes_[index].hashCode, nodes_[index].entry); });
  }

  /// Flink restores a savepoint's entries into a new table, so a restore can change the order.
  void fields(StateReader& reader) {
    auto entries = reader.next<std::vector<std::pair<uint32_t, Entry>>>();
    *this = {};
    for (auto& [hashCode, entry] : entries) insert(hashCode, std::move(entry));
  }

  /// A spill to disk must not.
  void fields(auto& spill) { spill(nodes_, buckets_, free_, size_); }

 private:
  static constexpr uint32_t kEnd = UINT32_MAX;
  static constexpr size_t kDefaultCapacity = 16;
  static constexpr size_t kLongestList = 8;
  static constexpr size_t kSmallestWithTrees = 64;

  using Buckets = absl::InlinedVector<uint32_t, kDefaultCapacity>;

  struct Node {
    uint32_t hashCode = 0;
    uint32_t next = kEnd;
    Entry entry;
  };

  uint32_t addNode(uint32_t hashCode, Entry entry) {
    if (buckets_.empty()) buckets_.assign(kDefaultCapacity, kEnd);
    if (free_ == kEnd) {
      nodes_.push_back({hashCode, kEnd, std::move(entry)});
      return static_cast<uint32_t>(nodes_.size() - 1);
    }
    const uint32_t index = std::exchange(free_, nodes_[free_].next);
    nodes_[index] = {hashCode, kEnd, std::move(entry)};
    return index;
  }

  uint32_t& bucketOf(uint32_t hashCode) {
    return buckets_[(hashCode ^ hashCode >> 16) & (buckets_.size() - 1)];
  }

  uint32_t& linkTo(uint32_t hashCode, const auto& isWanted) {
    uint32_t* link = &bucketOf(hashCode);
    while (*link != kEnd && !(nodes_[*link].hashCode == hashCode && isWanted(nodes_[*link].entry))) {
      link = &nodes_[*link].next;
    }
    return *link;
  }

  /// Returns how many were in the bucket before.
  size_t appendToBucket(uint32_t index) {
    size_t before = 0;
    uint32_t* link = &bucketOf(nodes_[index].hashCode);
    for (; *link != kEnd; ++before) link = &nodes_[*link].next;
    *link = index;
    nodes_[index].next = kEnd;
    return before;
  }

  void unlink(uint32_t& link) {
    const uint32_t index = link;
    link = nodes_[index].next;
    // Freed without an assignment, which costs more.
    std::destroy_at(&nodes_[index]);
    std::construct_at(&nodes_[index])->next = std::exchange(free_, index);
    --size_;
  }

  void doubleCapacity() {
    const Buckets old = std::exchange(buckets_, Buckets(buckets_.size() * 2, kEnd));
    forEachIndex(old, [&](uint32_t index) { appendToBucket(index); });
  }

  /// `visit` may relink the node that it is given.
  void forEachIndex(const Buckets& buckets, const auto& visit) {
    for (uint32_t index : buckets) {
      while (index != kEnd) visit(std::exchange(index, nodes_[index].next));
    }
  }

  // Most keys have one entry, which then takes no allocation.
  absl::InlinedVector<Node, 1> nodes_;
  Buckets buckets_;
  uint32_t free_ = kEnd;
  uint32_t size_ = 0;
};

}  // namespace weir
