#pragma once

#include "engine/plan/logical/join.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/translate.h"

namespace weir {

/// What the operator nodes of all joins share: the condition, split into key and rest, and its explanation.
class StreamJoin : public ForwardingNode {
 public:
  Trends trends() const override;
  bool pairsAllRows() const { return keys_.columns[kLeftSide].empty() && !isSemiOrAnti(kind_); }

 protected:
  /// `right` are the columns of the right input, or of whatever stands for it.
  StreamJoin(std::string name, StreamNodes inputs, const Schema& right, JoinKind kind,
             const Expressions& conditions, Span span);

  JoinSpec spec(const JobBuilder& builder) const;
  /// All but `state` and `create`.
  OperatorPlan describe() const;

  const JoinKind kind_;
  const size_t leftWidth_;
  /// The left columns and then the right, as the conditions see them.
  const Schema paired_;
  const JoinKeys keys_;
};

/// Flink looks for the bounds of an interval in every join, and trips over a call without arguments as it
/// does. `paired` are the columns of both inputs.
void requireNoClockBounds(const Expressions& conditions, const Schema& paired);

/// Each is null unless the join has that form. `inputs` are the translations of the join's.
StreamPtr translateIntervalJoin(const LogicalJoin& join, const StreamNodes& inputs,
                                const StreamContext& context);
StreamPtr translateWindowJoin(const LogicalJoin& join, const StreamNodes& inputs,
                              const StreamContext& context);

StreamPtr translateTemporalJoin(const LogicalJoin& join, const StreamNodes& inputs);
StreamPtr translateLookupJoin(const LogicalJoin& join, const StreamContext& context);

}  // namespace weir
