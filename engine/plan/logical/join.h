#pragma once

#include <optional>

#include "engine/operators/join/lookup_join.h"
#include "engine/plan/logical/join_condition.h"
#include "engine/plan/logical/node.h"

namespace weir {

struct Joining {
  /// What FOR SYSTEM_TIME AS OF makes of the right input.
  enum class Right : uint8_t { Stream, Versioned, LookedUp };

  JoinKind kind = JoinKind::Inner;
  /// Over the left columns and then the right.
  Expressions conditions;
  Right right = Right::Stream;
  /// With a versioned right input, the event time of each side.
  BothSides<size_t> timeColumns{};
  /// From a STATE_TTL hint.
  BothSides<std::optional<int64_t>> ttlMs;
  /// From a LOOKUP hint.
  std::optional<LookupRetry> retry;
  /// Whether the inputs already have the filters that the ORs among the conditions imply.
  bool impliedFiltersAdded = false;
  /// Whether it stands for a correlated subquery that only Flink's general decorrelation can make a join of.
  bool decorrelated = false;
};

/// Its columns are the left input's and then, unless it is semi or anti, the right's. They are still time
/// attributes here: whether they stay so depends on the operator that the join becomes.
class LogicalJoin final : public LogicalNode, public Joining {
 public:
  LogicalJoin(LogicalPtr leftInput, LogicalPtr rightInput, Joining joining, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
  LogicalPtr rewritten(const Session& session) const override;
  LogicalPtr absorbing(Expressions& above, const Session& session) const override;
  std::optional<Pruned> narrowed(const ColumnSet& needed) const override;

  size_t leftWidth() const { return inputs[kLeftSide]->columns.size(); }
  /// Where that input's columns start among those that the conditions see.
  size_t offsetOf(size_t side) const { return side == kLeftSide ? 0 : leftWidth(); }
  /// If this is an outer join and all the `needed` columns are of its outer side, that side.
  std::optional<size_t> onlySideNeeded(const ColumnSet& needed) const;

  /// Moves the conditions from `above`, and the join's own, as far down as they can go. Null if none can.
  /// With `copiesAcross`, a test of one side's key is made of the other side's too. Without, these are the
  /// rules of early_filters.h.
  LogicalPtr pushingFilters(Expressions& above, const Session& session, bool copiesAcross) const;

  /// With its conditions simplified by its inputs' constants. Null if they stay as they are.
  LogicalPtr simplified(const Session& session) const;

  const JoinKeys keys;

 private:
  LogicalPtr with(const LogicalNodes& newInputs, Joining joining) const;
  LogicalPtr withOperandColumns(const Session& session) const;
  LogicalPtr withoutEmptyInput() const;
  ExpressionPtr onOtherSide(const ExpressionPtr& condition, size_t side, const JoinKeys& pairs) const;
};

LogicalPtr makeJoin(LogicalPtr left, LogicalPtr right, JoinKind kind, Expressions conditions, Span span);

/// The columns of a join of inputs with these columns. Those that can be padded are nullable.
Schema joinedSchema(JoinKind kind, const Schema& left, const Schema& right);

}  // namespace weir
