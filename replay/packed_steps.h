#pragma once

#include <vector>

#include "sim/scenario.h"

namespace weir {

/// A run of steps that one thread writes and another then reads. Each byte crosses between their cores, which
/// costs more than parsing it did, so the rows of change steps lie end to end and share all else.
class PackedSteps {
 public:
  void clear();
  size_t size() const { return stepsAdded_; }

  /// Keeps a change for the next `addChangeStep`.
  void stage(ChangeKind kind, RowView row);
  /// Adds the staged changes, with the table, partition, time and place of `origin`: a message or a change
  /// step.
  void addChangeStep(const Step& origin);
  /// Forgets the staged changes.
  void addAsItIs(const Step& step);

  /// Null after the last. Valid until the next call.
  const Step* next();
  /// As StepReader has it.
  ComingRow foresee();

 private:
  /// One for each change, or for a step that has none.
  struct Entry {
    uint32_t step = 0;  ///< In `steps_`: the step itself, or the one that its changes are unpacked into.
    uint32_t changeCount = 0;
    int32_t partition = 0;
    uint32_t cellCount = 0;
    ChangeKind kind = ChangeKind::Insert;
    bool isPacked = false;
    int64_t timestampMs = 0;
    size_t line = 0;
  };

  uint32_t store(const Step& step);
  uint32_t holderFor(const std::string& table, const std::string& path);
  Entry& newEntry();

  // What lies past the count of each is kept for its memory.
  std::vector<Entry> entries_;
  Row cells_;
  std::vector<Step> steps_;
  size_t entryCount_ = 0;
  size_t cellCount_ = 0;
  uint32_t stepCount_ = 0;

  size_t stagedCount_ = 0;
  size_t stepsAdded_ = 0;
  std::vector<uint32_t> holders_;

  size_t entriesRead_ = 0;
  size_t cellsRead_ = 0;
  size_t entriesForeseen_ = 0;
  size_t cellsForeseen_ = 0;
};

}  // namespace weir
