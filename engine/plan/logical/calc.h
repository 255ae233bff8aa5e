#pragma once

#include <string>
#include <vector>

#include "engine/plan/logical/node.h"

namespace weir {

/// Keeps the rows that meet all the conditions, and computes the projections from each.
class LogicalCalc final : public LogicalNode {
 public:
  LogicalCalc(LogicalPtr source, Expressions conditions, Expressions projections,
              const std::vector<std::string>& names, Span span, bool isBareFilter = false);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
  LogicalPtr rewritten(const Session& session) const override;
  std::optional<Pruned> narrowed(const ColumnSet& needed) const override;

  LogicalPtr with(LogicalPtr source, Expressions newConditions, Expressions newProjections) const;
  /// The same over what is left of its input.
  LogicalPtr over(const Pruned& source) const;

  /// Each of these rules gives null where it does not apply.
  LogicalPtr mergedWithInput() const;
  /// `constantsBelow` has an entry for each input column.
  LogicalPtr simplified(const Expressions& constantsBelow, const Session& session) const;
  LogicalPtr withConditionsPushed(const Session& session) const;
  LogicalPtr withProjectionsPushed() const;

  /// Whether a condition reads a clock or a random value that the input computes. Flink moves no such filter,
  /// although it moves one that reads the clock itself.
  bool testsVaryingProjection() const;
  ColumnSet columnsRead() const;
  /// Those that Flink reckons to take work. Casts are free.
  size_t computedColumns() const;
  /// Whether each row that passes is given as it came, under whatever names.
  bool keepsEachColumn() const;
  /// The same, with no conditions.
  bool onlyRenames() const;
  bool passesNothing() const;
  bool changesNothing() const;

  const Expressions conditions;
  const Expressions projections;
  /// Whether Flink has no projection here. A column that the conditions fix then stays a column.
  const bool isBareFilter;
};

/// Whether Flink's rules know a projection for a constant.
bool isPlainConstant(const Expression& value);
/// Whether they know it for a copy of a column. Where only the projection may be NULL, Flink has a CAST.
bool isPlainCopy(const Expression& value, const Schema& input);

/// The `known` constants and those that the conditions fix, less each that a condition other than an equality
/// reads: Flink takes that for a contradiction.
Expressions constantsWhere(const Expressions& conditions, Expressions known, const Schema& input);

LogicalPtr project(LogicalPtr input, Expressions projections, const std::vector<std::string>& names,
                   Span span = {});
LogicalPtr selectColumns(const LogicalPtr& input, const ColumnIndexes& columns);
LogicalPtr filter(const LogicalPtr& input, Expressions conditions);

/// The first node at or below `plan` that does more than project, and the plan's columns computed from it.
struct Projected {
  LogicalPtr source;
  Expressions values;
};
Projected underProjections(LogicalPtr plan);
LogicalPtr underRenames(LogicalPtr plan);

/// Builds a projection of all the input's columns and some more, for operators that take columns only.
class ColumnAppender {
 public:
  explicit ColumnAppender(LogicalPtr input);

  /// The column that will hold the expression's value.
  size_t add(const ExpressionPtr& expression, std::string name = {});
  LogicalPtr finish() const;
  /// As `finish`, but the input itself if nothing was added.
  LogicalPtr finishIfNeeded() const;

 private:
  LogicalPtr input_;
  Expressions projections_;
  std::vector<std::string> names_;
};

}  // namespace weir
