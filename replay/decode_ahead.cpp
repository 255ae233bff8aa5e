#include "replay/decode_ahead.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "replay/packed_steps.h"
#include "sim/step_decoder.h"

namespace weir {
namespace {

/// A shorter scenario is over before a thread would have paid for itself.
constexpr size_t kStepsBeforeThread = 2000;
constexpr size_t kBatchSteps = 1024;
constexpr size_t kBatchBytes = size_t{1} << 20;
constexpr size_t kBatchesAhead = 8;

/// Turns message steps into change steps, where only one source reads the table.
class alignas(64) Predecoder final : private ChangeReceiver {
 public:
  explicit Predecoder(const Job& job) : job_(job), sources_(job.sources.size()) {}

  /// Counts the step's offset without decoding it.
  void pass(const Step& step) { takeOffset(step); }

  /// Makes the calling thread allocate all that it will write to, so that no cache line is shared with
  /// another.
  void moveHere() {
    std::vector<Source> moved(sources_.size());
    for (size_t i = 0; i < moved.size(); ++i) moved[i].offsets = sources_[i].offsets;
    sources_ = std::move(moved);
  }

  void convert(const Step& step, PackedSteps& into) {
    into_ = &into;
    if (const std::optional<int64_t> offset = takeOffset(step); offset && decode(step, *offset)) {
      into.addChangeStep(step);
    } else if (const auto* typed = std::get_if<ChangeStep>(&step.action)) {
      for (const auto& [kind, row] : typed->changes) into.stage(kind, row);
      into.addChangeStep(step);
    } else {
      into.addAsItIs(step);
    }
  }

 private:
  struct Source {
    std::vector<int64_t> offsets;
    std::unique_ptr<MessageDecoder> decoder;
  };

  void receive(ChangeKind kind, RowView row) override { into_->stage(kind, row); }
  void reportQuirk(const Quirk& /*quirk*/) override { metQuirk_ = true; }

  /// Selects the step's source. Nothing for a step that is left as it is.
  std::optional<int64_t> takeOffset(const Step& step) {
    const auto* message = std::get_if<MessageStep>(&step.action);
    const auto* typed = std::get_if<ChangeStep>(&step.action);
    if (message == nullptr && typed == nullptr) return std::nullopt;
    select(message != nullptr ? message->table : typed->table);
    const auto partition = static_cast<size_t>(message != nullptr ? message->partition : typed->partition);
    if (!selected_ || partition >= kMaxPartitions) return std::nullopt;
    std::vector<int64_t>& offsets = sources_[*selected_].offsets;
    if (partition >= offsets.size()) offsets.resize(partition + 1);
    const int64_t offset = offsets[partition]++;
    return message != nullptr ? std::optional(offset) : std::nullopt;
  }

  void select(const std::string& table) {
    if (table == selectedTable_) return;
    selectedTable_ = table;
    const auto reads = [&](const auto& reader) { return namesTable(table, reader.table->name); };
    selected_.reset();
    if (std::ranges::count_if(job_.sources, reads) == 1 && std::ranges::none_of(job_.lookupTables, reads)) {
      selected_ = static_cast<size_t>(std::ranges::find_if(job_.sources, reads) - job_.sources.begin());
    }
  }

  /// A message that fails or meets a quirk is left for the simulator, which says so at its own step.
  bool decode(const Step& step, int64_t offset) {
    const JobSource& planned = job_.sources[*selected_];
    Source& source = sources_[*selected_];
    try {
      if (!source.decoder)
        source.decoder = makeDecoder(*planned.table, *planned.session, planned.usedColumns);
      metQuirk_ = false;
      source.decoder->decode(messageOf(std::get<MessageStep>(step.action), offset), *this);
      return !metQuirk_;
    } catch (const Error&) {
      return false;
    }
  }

  const Job& job_;
  std::vector<Source> sources_;
  std::string selectedTable_;
  std::optional<size_t> selected_;
  PackedSteps* into_ = nullptr;
  bool metQuirk_ = false;
};

class AheadReader final : public StepReader {
 public:
  AheadReader(const Job& job, const Scenario& scenario) : scenario_(scenario), predecoder_(job) {}

  const Step* next() override {
    if (stepsPassed_ < kStepsBeforeThread) {
      const Step* step = opening_->next();
      if (step != nullptr) {
        predecoder_.pass(*step);
        ++stepsPassed_;
      }
      return step;
    }
    for (;; takeBatch()) {
      if (current_ == nullptr) continue;
      if (const Step* step = current_->steps.next()) return step;
      if (current_->error) std::rethrow_exception(current_->error);
      if (current_->isLast) return nullptr;
    }
  }

  ComingRow foresee() override { return current_ != nullptr ? current_->steps.foresee() : ComingRow(); }

 private:
  struct alignas(64) Batch {
    PackedSteps steps;
    bool isLast = false;
    std::exception_ptr error;  ///< What reading the step after these threw.
  };

  void takeBatch() {
    if (!worker_.joinable()) worker_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
    std::unique_lock lock(mutex_);
    if (current_ != nullptr) ++batchesReleased_;
    changed_.notify_all();
    changed_.wait(lock, [&] { return batchesFilled_ > batchesReleased_; });
    current_ = &batches_[batchesReleased_ % kBatchesAhead];
  }

  void work(const std::stop_token& stop) {
    for (bool isOver = false; !isOver && !stop.stop_requested();) {
      Batch& batch = batches_[batchesFilled_ % kBatchesAhead];
      fill(batch);
      isOver = batch.isLast || batch.error;
      std::unique_lock lock(mutex_);
      ++batchesFilled_;
      changed_.notify_all();
      changed_.wait(lock, stop, [&] { return isOver || batchesFilled_ - batchesReleased_ < kBatchesAhead; });
    }
  }

  void fill(Batch& batch) {
    batch.steps.clear();
    try {
      if (!inner_) {
        predecoder_.moveHere();
        inner_ = scenario_.read(kStepsBeforeThread);
      }
      for (size_t bytes = 0; batch.steps.size() < kBatchSteps && bytes < kBatchBytes;) {
        const Step* step = inner_->next();
        batch.isLast = step == nullptr;
        if (batch.isLast) break;
        predecoder_.convert(*step, batch.steps);
        const auto* message = std::get_if<MessageStep>(&step->action);
        if (message != nullptr && message->value) bytes += message->value->size();
      }
    } catch (...) {
      batch.error = std::current_exception();
    }
  }

  const Scenario& scenario_;
  std::unique_ptr<StepReader> opening_ = scenario_.read(0);

  // The worker's, once it has started.
  std::unique_ptr<StepReader> inner_;
  Predecoder predecoder_;

  std::array<Batch, kBatchesAhead> batches_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  size_t batchesFilled_ = 0;
  size_t batchesReleased_ = 0;

  alignas(64) size_t stepsPassed_ = 0;
  Batch* current_ = nullptr;
  std::jthread worker_;  // Last, so that it is stopped before the rest goes.
};

class DecodedAhead final : public Scenario {
 public:
  DecodedAhead(const Job& job, ScenarioPtr inner) : job_(job), inner_(std::move(inner)) {}

  std::unique_ptr<StepReader> read(size_t skipped) const override {
    if (skipped > 0) return inner_->read(skipped);  // Only the simulator knows the offsets there.
    return std::make_unique<AheadReader>(job_, *inner_);
  }

  PartitionCounts partitions() const override { return inner_->partitions(); }

 private:
  const Job& job_;
  ScenarioPtr inner_;
};

}  // namespace

ScenarioPtr decodeAhead(const Job& job, ScenarioPtr scenario) {
  return std::make_shared<DecodedAhead>(job, std::move(scenario));
}

}  // namespace weir
