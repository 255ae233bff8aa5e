#include "engine/plan/stream/mini_batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/expr/runtime_mode.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/sink.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/logical/values.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/scan.h"

namespace weir {
namespace {

constexpr std::string_view kMiniBatchKey = "table.exec.mini-batch.enabled";

constexpr const char* kRowBatchName = "MiniBatch";

int64_t requiredForMiniBatch(std::optional<int64_t> value, std::string_view key, const Options& settings) {
  if (value > 0) return *value;
  throwInvalid(settings.find(kMiniBatchKey)->span, fmt::format("mini-batch needs a '{}' above 0", key));
}

class StreamBatchAssigner final : public ForwardingNode {
 public:
  StreamBatchAssigner(const StreamPtr& source, BatchAssignerSpec spec)
      : ForwardingNode("MiniBatchAssigner", {source}, source->span), spec_(spec) {}

  size_t addTo(JobBuilder& builder) const override {
    return builder.addOperator(*this,
                               {.details = {fmt::format("every {} of {} time", durationText(spec_.intervalMs),
                                                        spec_.onEventTime ? "event" : "processing")},
                                .create = batchAssigner(spec_)});
  }

 private:
  BatchAssignerSpec spec_;
};

class StreamRowBatch final : public ForwardingNode {
 public:
  StreamRowBatch(const StreamPtr& source, RowBatchSpec spec)
      : ForwardingNode(kRowBatchName, {source}, source->span), spec_(std::move(spec)) {}

  size_t addTo(JobBuilder& builder) const override {
    constexpr std::array<std::string_view, 3> kKept = {"the first row", "the last row", "all rows"};
    return builder.addOperator(*this, {.details = {listDetail("key", namesOf(columns, spec_.key.columns))},
                                       .state = fmt::format("{} of each key, until the batch ends",
                                                            kKept[static_cast<size_t>(spec_.keeps)]),
                                       .partitionedBy = {spec_.key.columns},
                                       .create = rowBatch(spec_)});
  }

 private:
  RowBatchSpec spec_;
};

void addAssignersBelow(StreamNode& node, BatchAssignerSpec spec) {
  if (node.watermarkUse == WatermarkUse::Each) return;
  spec.onEventTime = spec.onEventTime || node.watermarkUse == WatermarkUse::Batched;
  for (StreamPtr& input : node.inputs) {
    if (input->as<StreamScan>() == nullptr) {
      addAssignersBelow(*input, spec);
    } else {
      input = std::make_shared<StreamBatchAssigner>(input, spec);
    }
  }
}

}  // namespace

bool isMiniBatchOn(const Session& session) {
  return session.settings.boolean(kMiniBatchKey).value_or(false) && !isBatch(session);
}

int64_t miniBatchRows(const Session& session) {
  constexpr std::string_view kKey = "table.exec.mini-batch.size";
  return isMiniBatchOn(session) ? requiredForMiniBatch(session.settings.integer(kKey), kKey, session.settings)
                                : 0;
}

bool needsBatchAssigners(const LogicalNode& statement) {
  if (statement.as<LogicalScan>() != nullptr) return false;
  const bool isPlain = statement.as<LogicalCalc>() != nullptr || statement.as<LogicalUnion>() != nullptr ||
                       statement.as<LogicalValues>() != nullptr || statement.as<LogicalSink>() != nullptr;
  return !isPlain || std::ranges::any_of(statement.inputs,
                                         [](const LogicalPtr& input) { return needsBatchAssigners(*input); });
}

void warnOfEndlessBatches(Job& job) {
  const auto batch = std::ranges::find(job.nodes, kRowBatchName, &JobNode::name);
  if (batch == job.nodes.end()) return;
  job.warnings.push_back(
      {"in a job that only filters and projects, Flink ignores the latency of mini-batch, and so does weir",
       batch->span.locate(),
       "this table's changes wait for a full batch or a checkpoint; turn mini-batch off"});
}

void addBatchAssigners(StreamNode& sink, const Session& session) {
  constexpr std::string_view kKey = "table.exec.mini-batch.allow-latency";
  if (!isMiniBatchOn(session)) return;
  addAssignersBelow(sink, {requiredForMiniBatch(session.settings.durationMs(kKey), kKey, session.settings)});
}

BundleKey bundleKeyOf(const Schema& input, const ColumnIndexes& columns) {
  BundleKey key{columns};
  for (const size_t column : columns) key.types.push_back(input[column].type);
  return key;
}

StreamPtr inMiniBatches(StreamPtr input, const ColumnIndexes& key, RowBatchSpec::Keeps keeps,
                        const Session& session) {
  if (!isMiniBatchOn(session)) return input;
  return std::make_shared<StreamRowBatch>(
      input, RowBatchSpec{bundleKeyOf(input->columns, key), keeps, miniBatchRows(session)});
}

}  // namespace weir
