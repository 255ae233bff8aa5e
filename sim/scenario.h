#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/base/error.h"
#include "engine/connectors/message.h"

namespace weir {

/// A message arrives on the wire, and goes through the table's own format.
struct MessageStep {
  std::string table;
  std::optional<std::string> key;
  std::optional<std::string> value;  ///< Empty for a tombstone.
  int32_t partition = 0;
  int64_t timestampMs = 0;
  std::vector<Header> headers;
  std::optional<int64_t> offset;  ///< As recorded. Otherwise messages are counted from 0.
  std::shared_ptr<const TopicOrigin> origin;
};

struct TypedChange {
  ChangeKind kind = ChangeKind::Insert;
  Row row;  ///< The table's stored row.
};

/// What one message would decode to: usually one row, but a -U and a +U for an update in a CDC table.
/// A source that cannot say +I gets it as +U, and one that cannot say -U never sees that.
struct ChangeStep {
  std::string table;
  std::vector<TypedChange> changes;
  int32_t partition = 0;
  int64_t timestampMs = 0;  ///< Of the message that it was decoded from.
};

/// Raises the watermark of every partition of the table.
struct WatermarkStep {
  std::string table;
  int64_t watermarkMs = 0;
};

struct WaitStep {
  int64_t durationMs = 0;
};

/// Only the cluster schedule can play one that is not as its defaults say.
struct CheckpointStep {
  enum class Course : uint8_t {
    Completes,  ///< The job catches up, takes it and commits, all before the next step.
    Starts,     ///< Its barriers race with the steps that follow.
    Fails,
  };

  Course course = Course::Completes;
  int64_t extraMs = 0;  ///< How much longer it takes than the cost model says.

  bool operator==(const CheckpointStep&) const = default;
};

/// Likewise.
struct CrashStep {
  enum class Moment : uint8_t {
    WhenIdle,  ///< Once the job has finished with all that it was sent.
    InFlight,
    DuringCheckpoint,
    BeforeCommit,    ///< A checkpoint is complete, but the sinks have not heard.
    DuringRecovery,  ///< When idle, and again when it has read half of what it must read again.
  };

  Moment moment = Moment::WhenIdle;
  std::optional<int64_t> outageMs;  ///< How long the job stays down, if not as the cost model says.

  bool operator==(const CrashStep&) const = default;
};

/// Trouble round the job. Only the cluster schedule can play it.
struct FaultStep {
  enum class Kind : uint8_t {
    Stall,      ///< Nothing can be read from a source's partition.
    Lag,        ///< Its messages can be read `amount` ms late.
    Slow,       ///< A sink or a lookup table takes `amount` ms more for each row.
    Absent,     ///< A sink or a lookup table fails the job that uses it.
    Traffic,    ///< Messages arrive `amount` times as fast.
    Duplicate,  ///< A producer writes the table's next message twice.
    Poison,     ///< A message arrives that is in no format.
  };

  Kind kind = Kind::Stall;
  std::string table;
  std::optional<int32_t> partition;  ///< Empty for all.
  int64_t amount = 0;
  std::optional<int64_t> durationMs;  ///< Empty for the rest of the run.
};

struct EndStep {};

/// One thing that happens to a job. One that names a table which the job does not read does nothing.
struct Step {
  std::variant<MessageStep, ChangeStep, WatermarkStep, WaitStep, CheckpointStep, CrashStep, EndStep,
               FaultStep>
      action;
  std::string path;  ///< Where it was written, for messages. Empty if nowhere.
  size_t line = 0;
  /// The column at which a message's value stands in that line, if it stands there letter for letter.
  size_t valueColumn = 0;

  Location location() const { return {.path = path, .line = line}; }
  /// Makes the action an `Action`. If it already is one it stays as it was, so that a reader can fill one
  /// Step again and again without allocating.
  template <class Action>
  Action& reuseAs() {
    Action* existing = std::get_if<Action>(&action);
    return existing != nullptr ? *existing : action.template emplace<Action>();
  }
};

/// Whether it is a message, a change or a watermark: something that a source reads, and may read again.
bool isInput(const Step& step);

/// Makes an error that points at the SQL, or nowhere, also say which input caused it.
void nameCause(Diagnostic& diagnostic, const Step& step);

/// Whether a step's `table` means this one. It may say "orders", "shop.orders" or "catalog.shop.orders".
bool namesTable(std::string_view written, const ObjectName& name);
/// "catalog.shop.orders".
std::string fullName(const ObjectName& name);

/// A stored row that a later step will send.
struct ComingRow {
  const std::string* table = nullptr;  ///< Null for none.
  RowView row;
};

/// One pass over a scenario, which must outlive it.
class StepReader {
 public:
  virtual ~StepReader() = default;

  /// Null after the last step. Valid until the next call. Throws an Invalid error for bad input.
  virtual const Step* next() = 0;
  /// The row that is about a dozen after the last step, if it is already decoded. Valid as long as that step.
  virtual ComingRow foresee() { return {}; }
};

/// By table, as the steps name it. A table that is not listed has one partition.
using PartitionCounts = std::map<std::string, int32_t, std::less<>>;

inline constexpr int32_t kMaxPartitions = 100'000;

/// Everything that happens to a job, as a stream that can be read any number of times, by several readers
/// at once. It need not fit in memory.
class Scenario {
 public:
  virtual ~Scenario() = default;

  /// A reader that starts after the first `skipped` steps.
  virtual std::unique_ptr<StepReader> read(size_t skipped) const = 0;
  virtual PartitionCounts partitions() const = 0;
  /// Whether a step that a reader gives stays valid for as long as the scenario lives.
  virtual bool holdsSteps() const { return false; }
};

using ScenarioPtr = std::shared_ptr<const Scenario>;

/// A scenario in memory. Each table has as many partitions as the highest one named, plus one.
ScenarioPtr scenarioOf(std::vector<Step> steps);

/// A scenario whose readers all start at the top, and skip by reading. `open` lives as long as it does.
ScenarioPtr scenarioReadBy(std::function<std::unique_ptr<StepReader>()> open,
                           PartitionCounts partitions = {});

/// One after the other. Each table has the most partitions that any part gives it.
ScenarioPtr concatenate(std::vector<ScenarioPtr> parts);

/// Reads that many steps, or all that are left, and forgets them.
void skipSteps(StepReader& reader, size_t count);

/// Reads the scenario through.
size_t countSteps(const Scenario& scenario);

}  // namespace weir
