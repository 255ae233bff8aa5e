#include "replay/packed_steps.h"

#include <algorithm>
#include <utility>

namespace weir {
namespace {

/// Asks early for the lines that lie a kilobyte on, which the other core last had. `count` items are about to
/// be used.
template <class Item>
[[gnu::always_inline]] inline void prefetchBeyond(const std::vector<Item>& items, size_t place,
                                                  size_t count) {
  constexpr size_t kItemsAhead = 1024 / sizeof(Item);
  constexpr size_t kItemsInLine = 64 / sizeof(Item);
  const size_t end = std::min(place + kItemsAhead + count, items.size());
  for (place += kItemsAhead; place < end; place += kItemsInLine) __builtin_prefetch(&items[place]);
}

}  // namespace

void PackedSteps::clear() {
  holders_.clear();
  entryCount_ = cellCount_ = stagedCount_ = stepsAdded_ = entriesRead_ = cellsRead_ = 0;
  entriesForeseen_ = cellsForeseen_ = 0;
  stepCount_ = 0;
}

uint32_t PackedSteps::store(const Step& step) {
  if (stepCount_ == steps_.size()) steps_.emplace_back();
  steps_[stepCount_] = step;
  return stepCount_++;
}

uint32_t PackedSteps::holderFor(const std::string& table, const std::string& path) {
  for (auto holder = holders_.rbegin(); holder != holders_.rend(); ++holder) {
    const Step& step = steps_[*holder];
    if (std::get<ChangeStep>(step.action).table == table && step.path == path) return *holder;
  }
  return holders_.emplace_back(store({ChangeStep{table}, path}));
}

inline PackedSteps::Entry& PackedSteps::newEntry() {
  if (entryCount_ == entries_.size()) entries_.emplace_back();
  prefetchBeyond(entries_, entryCount_, 1);
  return entries_[entryCount_++];
}

void PackedSteps::stage(ChangeKind kind, RowView row) {
  Entry& entry = newEntry();
  entry.kind = kind;
  entry.cellCount = static_cast<uint32_t>(row.size());
  ++stagedCount_;
  if (cellCount_ + row.size() > cells_.size()) cells_.resize(cellCount_ + row.size());
  prefetchBeyond(cells_, cellCount_, row.size());
  std::ranges::copy(row, cells_.data() + cellCount_);
  cellCount_ += row.size();
}

void PackedSteps::addChangeStep(const Step& origin) {
  Entry& first = stagedCount_ == 0 ? newEntry() : entries_[entryCount_ - stagedCount_];
  const auto describe = [&](const auto& sent) {
    first.step = holderFor(sent.table, origin.path);
    first.partition = sent.partition;
    first.timestampMs = sent.timestampMs;
  };
  const auto* message = std::get_if<MessageStep>(&origin.action);
  message != nullptr ? describe(*message) : describe(std::get<ChangeStep>(origin.action));
  first.changeCount = static_cast<uint32_t>(std::exchange(stagedCount_, 0));
  first.isPacked = true;
  first.line = origin.line;
  ++stepsAdded_;
}

void PackedSteps::addAsItIs(const Step& step) {
  for (; stagedCount_ > 0; --stagedCount_) cellCount_ -= entries_[--entryCount_].cellCount;
  newEntry() = {store(step)};
  ++stepsAdded_;
}

const Step* PackedSteps::next() {
  if (entriesRead_ == entryCount_) return nullptr;
  prefetchBeyond(entries_, entriesRead_, 1);
  const Entry* entry = &entries_[entriesRead_];
  entriesRead_ += std::max(entry->changeCount, 1U);
  Step& step = steps_[entry->step];
  if (!entry->isPacked) return &step;

  auto& typed = std::get<ChangeStep>(step.action);
  step.line = entry->line;
  typed.partition = entry->partition;
  typed.timestampMs = entry->timestampMs;
  if (typed.changes.size() != entry->changeCount) typed.changes.resize(entry->changeCount);
  for (TypedChange& change : typed.changes) {
    const size_t count = entry->cellCount;
    change.kind = entry++->kind;
    if (change.row.size() != count) change.row.resize(count);
    prefetchBeyond(cells_, cellsRead_, count);
    std::copy_n(cells_.data() + cellsRead_, count, change.row.data());
    cellsRead_ += count;
  }
  return &step;
}

ComingRow PackedSteps::foresee() {
  constexpr size_t kEntriesAhead = 12;
  ComingRow coming;
  while (entriesForeseen_ < std::min(entriesRead_ + kEntriesAhead, entryCount_)) {
    const Entry& first = entries_[entriesForeseen_];
    if (first.changeCount == 0) ++entriesForeseen_;
    for (uint32_t change = 0; change < first.changeCount; ++change) {
      const size_t count = entries_[entriesForeseen_++].cellCount;
      coming = {&std::get<ChangeStep>(steps_[first.step].action).table,
                RowView(cells_).subspan(cellsForeseen_, count)};
      cellsForeseen_ += count;
    }
  }
  return coming;
}

}  // namespace weir
