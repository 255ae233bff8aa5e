#pragma once

#include <optional>
#include <vector>

#include "engine/functions/aggregate_call.h"
#include "engine/operators/match/pattern.h"
#include "engine/operators/sort_order.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// A value that DEFINE or MEASURES reads from a match. MATCH_ROWTIME has neither a column nor an aggregate.
struct MatchReference {
  MatchedRows rows;
  RowPosition position;
  std::optional<size_t> column;
  /// Its arguments are any expressions over the input.
  std::optional<AggregateCall> aggregate;
};

/// Expressions whose columns are references.
struct MatchExpressions {
  std::vector<MatchReference> references;
  /// One for each reference, named as SQL would write it.
  Schema referenceColumns;
  Expressions values;
};

struct MatchClauses {
  ColumnIndexes partitionKeys;
  SortOrder order;
  RowPattern pattern;
  /// One for each step of the pattern. That of a step which DEFINE leaves out has no value.
  std::vector<MatchExpressions> conditions;
  /// The partition keys, then the MEASURES.
  MatchExpressions measures;
  Schema output;
  /// Whether DEFINE puts a pattern variable before a column.
  bool definesByVariable = false;
};

/// Flink moves no filter through it, and prunes neither its input nor its measures.
class LogicalMatch final : public LogicalNode {
 public:
  LogicalMatch(LogicalPtr source, MatchClauses clauses, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;

  const MatchClauses clauses;
};

}  // namespace weir
