#include "sim/concatenation.h"

#include <algorithm>
#include <cstdint>

namespace weir {

class Concatenation::Reader final : public StepReader {
 public:
  Reader(const Concatenation& whole, size_t skipped)
      : whole_(whole), place_(whole.placeOf(skipped)), position_(skipped) {}

  const Step* next() override {
    while (place_.part < whole_.parts_.size()) {
      if (!part_) part_ = whole_.parts_[place_.part]->read(place_.stepsBefore);
      if (const Step* step = part_->next()) {
        ++place_.stepsBefore;
        // A race can only lower the mark, which costs time and nothing else. Another core may be reading
        // what lies beside it, so far into a scenario it moves in strides.
        const bool isMarked = ++position_ < kEveryStepMarked || position_ % kEveryStepMarked == 0;
        if (isMarked && position_ > whole_.furthestRead_.load(std::memory_order_acquire)) {
          whole_.furthestRead_.store(position_, std::memory_order_release);
        }
        return step;
      }
      whole_.lengths_[place_.part] = place_.stepsBefore;
      place_ = {place_.part + 1, 0};
      part_.reset();
    }
    return nullptr;
  }

  ComingRow foresee() override { return part_ ? part_->foresee() : ComingRow(); }

 private:
  static constexpr size_t kEveryStepMarked = 1024;

  const Concatenation& whole_;
  Place place_;
  size_t position_;
  std::unique_ptr<StepReader> part_;
};

Concatenation::Concatenation(std::vector<ScenarioPtr> parts)
    : parts_(std::move(parts)), lengths_(parts_.size()) {
  for (std::atomic<size_t>& length : lengths_) length = SIZE_MAX;
}

std::unique_ptr<StepReader> Concatenation::read(size_t skipped) const {
  const size_t known = std::min(skipped, furthestRead_.load());
  auto reader = std::make_unique<Reader>(*this, known);
  skipSteps(*reader, skipped - known);
  return reader;
}

PartitionCounts Concatenation::partitions() const {
  PartitionCounts counts;
  for (const ScenarioPtr& part : parts_) {
    for (const auto& [table, count] : part->partitions()) counts[table] = std::max(counts[table], count);
  }
  return counts;
}

Concatenation::Place Concatenation::placeOf(size_t skipped) const {
  size_t part = 0;
  while (part < parts_.size() && skipped >= lengths_[part]) skipped -= lengths_[part++];
  return {part, skipped};
}

ScenarioPtr concatenate(std::vector<ScenarioPtr> parts) {
  if (parts.size() == 1) return parts.front();
  return std::make_shared<Concatenation>(std::move(parts));
}

}  // namespace weir
