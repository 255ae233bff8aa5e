#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/expr/kernel.h"
#include "engine/state/codec.h"

namespace weir {

class StateDisk;
class StateStore;

/// Which keys a subtask takes from a checkpoint that was written at another parallelism. Empty for all.
using KeyFilter = std::function<bool(RowView key)>;

/// Flink's key group for a key.
using KeyGrouper = std::function<uint32_t(RowView key)>;

/// Something that an operator keeps in checkpoints. Declared as a member of the operator, it enters the
/// store by being constructed. Any other member is forgotten in a crash, as it is on Flink.
class State {
 public:
  State(StateStore& store, std::string_view name);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  virtual ~State() = default;

  const std::string& name() const { return name_; }

  /// The bytes depend on no address and no hash table's order.
  virtual void save(StateWriter& writer) const = 0;
  /// Called before any row: once, or after a change of parallelism once for each of the old subtasks.
  virtual void load(StateReader& reader, const KeyFilter& owns) = 0;
  /// Called after the last load of either kind, in an operator that is partitioned by a key.
  virtual void finishLoading(const KeyGrouper& /*groupOf*/) {}

  /// A hint that the key will be looked up some ten keys from now. It changes nothing but the wait for
  /// memory.
  virtual void expect(RowView /*key*/) {}
  /// For people: a line for each entry.
  virtual std::vector<std::string> describe() const;

  /// The rest are called only where there is a disk. These two leave on it what it can hold.
  virtual void saveIncrementally(StateWriter& writer) { save(writer); }
  virtual void loadIncrementally(StateReader& reader) { load(reader, {}); }
  virtual void trim() {}

 private:
  std::string name_;
};

/// All the state of one operator in one run.
class StateStore {
 public:
  /// Without a disk, all state is in memory.
  explicit StateStore(const Environment& environment, StateDisk* disk = nullptr)
      : environment_(environment), disk_(disk) {}

  /// The same bytes with and without a disk.
  void save(StateWriter& writer) const;
  void load(StateReader& reader, const KeyFilter& owns = {});
  void finishLoading(const KeyGrouper& groupOf) {
    for (State* state : states_) state->finishLoading(groupOf);
  }

  /// For people: each state's lines, after its name.
  std::vector<std::string> describe() const;

  /// With a disk, these bytes are few, and hold only beside the disk's next checkpoint and at one
  /// parallelism.
  void saveIncrementally(StateWriter& writer);
  void loadIncrementally(StateReader& reader);

  /// Lets entries move to the disk. Call it between the operator's calls, when it has no reference to one.
  void trim() {
    if (disk_ == nullptr) return;
    for (State* state : states_) state->trim();
  }

  /// Hints go only to states that have said that they have outgrown the processor's cache.
  void noteLarge(State& state) { large_.push_back(&state); }
  bool isLarge() const { return !large_.empty(); }
  void expect(RowView key) {
    for (State* state : large_) state->expect(key);
  }

  StateDisk* disk() const { return disk_; }
  int64_t nowMs() const { return environment_.nowMs(); }

 private:
  friend class State;

  const Environment& environment_;
  StateDisk* disk_;
  std::vector<State*> states_;
  std::vector<State*> large_;
};

/// What a subtask makes of the values of all the old subtasks, after a change of parallelism.
enum class Merged : uint8_t { Least, Greatest };

/// One value for the whole subtask, not for each key.
template <class T, Merged kMerged = Merged::Least>
class OperatorState final : public State {
 public:
  OperatorState(StateStore& store, std::string_view name, T initial = {})
      : State(store, name), value(std::move(initial)) {}

  void save(StateWriter& writer) const override { writer(value); }
  void load(StateReader& reader, const KeyFilter& /*owns*/) override {
    T saved{};
    reader(saved);
    if constexpr (std::is_arithmetic_v<T>) {
      if (isLoaded_) saved = kMerged == Merged::Least ? std::min(saved, value) : std::max(saved, value);
    }
    value = std::move(saved);
    isLoaded_ = true;
  }

  T value;

 private:
  bool isLoaded_ = false;
};

/// Flink's state TTL: an entry is gone once this long has passed on the clock since it was last written.
struct Ttl {
  int64_t ms = 0;  ///< 0 keeps entries for ever.

  bool enabled() const { return ms > 0; }
  bool expired(int64_t writtenMs, int64_t nowMs) const { return enabled() && nowMs - writtenMs >= ms; }
};

}  // namespace weir
