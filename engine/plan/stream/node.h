#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/operators/window_spec.h"
#include "engine/plan/columns.h"
#include "engine/plan/stream/trend.h"
#include "engine/types/change.h"

namespace weir {

class JobBuilder;
class StreamNode;
using StreamPtr = std::shared_ptr<StreamNode>;
using StreamNodes = std::vector<StreamPtr>;

/// Which columns still hold the bounds that a window table function gave. A later GROUP BY, join or Top-N
/// on them becomes a window operator.
struct WindowColumns {
  WindowSpec spec;
  ColumnIndexes starts;
  ColumnIndexes ends;
  ColumnIndexes times;
  ColumnIndexes partitionKeys;  ///< Of a SESSION.
  DataType timeType;            ///< Of the column that the windows were cut by.
  bool repeatsPartitionKey = false;

  ColumnIndexes all() const;
  /// Whether `columns` has both a start and an end.
  bool boundedBy(const ColumnIndexes& columns) const;
};

/// Which watermarks mini-batch leaves to an operator.
enum class WatermarkUse : uint8_t {
  None,     ///< They may be replaced by the ticks of the clock.
  Batched,  ///< One for each interval of event time.
  Each,
};

/// One operator of a statement's streaming plan, which is a tree.
///
/// A constructor infers from the inputs what flows up: time attributes, upsert keys, window columns, and
/// whether there are updates and deletes. Whether an update is preceded by -U flows down from the sink.
/// The defaults are those of a stateful operator: it needs -U, and sends -U only if asked to.
class StreamNode {
 public:
  virtual ~StreamNode() = default;

  /// Whether this node's changes are complete without -U.
  virtual bool canOmitUpdatesBefore() const { return true; }
  /// Settles whether this node sends -U, and so whether its inputs do. Called once.
  virtual void settleUpdates(bool sendsBefore);
  virtual Trends trends() const { return std::nullopt; }
  /// Adds this node, after its inputs, and gives its place in the job.
  virtual size_t addTo(JobBuilder& builder) const = 0;

  template <class Node>
  const Node* as() const {
    return dynamic_cast<const Node*>(this);
  }
  const StreamPtr& input() const { return inputs.front(); }

  std::string name;  ///< As Flink's plans name it.
  StreamNodes inputs;
  Span span;
  Schema columns;
  ChangelogMode changelog;
  /// Keys by which changes stay in order, so that a later one replaces an earlier one.
  Keys upsertKeys;
  std::optional<WindowColumns> window;
  WatermarkUse watermarkUse = WatermarkUse::None;

 protected:
  StreamNode(std::string name, StreamNodes inputs, Span span)
      : name(std::move(name)), inputs(std::move(inputs)), span(span) {}

  /// Notes the choice in `changelog`. A stream without updates has no -U in any case.
  void noteUpdatesBefore(bool sendsBefore) {
    changelog.updatesBefore = sendsBefore && changelog.updatesAfter;
  }
};

/// A node that passes on each change as the kind that it came as. It starts as a copy of its first input.
class ForwardingNode : public StreamNode {
 public:
  bool canOmitUpdatesBefore() const override;
  void settleUpdates(bool sendsBefore) override;

 protected:
  ForwardingNode(std::string name, StreamNodes inputs, Span span);
};

/// Throws an Invalid error, which names the node that is the cause, if `input` has updates or deletes that
/// `accepted` lacks. `consumer` starts the message: "MATCH_RECOGNIZE", "the sink `totals`".
void requireChanges(const StreamNode& input, ChangelogMode accepted, const std::string& consumer, Span span,
                    const std::string& remedy = {});

/// Throws an Invalid error unless the column is a time attribute. `user` is what needs one: "TUMBLE".
void requireTimeAttribute(const StreamNode& input, size_t column, const std::string& user, Span span);

/// For an aggregate, a join or a ranking, each of which asks whether its input has windows.
void requireReadableWindow(const StreamNode& input, Span span);

}  // namespace weir
