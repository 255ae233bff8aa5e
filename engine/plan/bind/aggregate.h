#pragma once

#include <map>

#include "engine/plan/bind/grouping.h"
#include "engine/plan/logical/aggregate.h"

namespace weir {

/// The calls to aggregate functions in `clauses`, leaving out those of subqueries and OVER clauses.
std::vector<const ast::Expr*> findAggregates(const std::vector<const ast::Expr*>& clauses,
                                             const Session& session);

/// Binds what follows GROUP BY. Its plan is the aggregate, so a column of FROM can be used only as a key.
class GroupedBinder final : public ExpressionBinder {
 public:
  /// `aggregates` are all that will be bound, from findAggregates.
  GroupedBinder(ExpressionBinder& from, const ast::Select& select,
                const std::vector<const ast::Expr*>& aggregates, Span span);

  ExpressionPtr columnOfFrom(size_t column, const ast::Identifier& name) override;
  ExpressionPtr findPathForSubquery(std::span<const ast::Identifier> path) override;
  /// Once all is bound: refuses a legacy window's bounds beside a subquery, as Flink does.
  void requireReachableBounds() const;

 private:
  ExpressionPtr intercept(const ast::Expr& expression) override;
  ExpressionPtr keyEqualTo(const Expression& value, Span span) const;
  void requireGrouped(const ast::Path& path) const;
  bool isSpelledAsKey(const ast::Expr& expression, size_t position) const;
  bool couldBeKey(const ast::Expr& expression) const;
  ExpressionPtr outputColumn(size_t column, Span span) const;

  ExpressionBinder& from_;
  Grouping grouping_;
  LogicalPtr aggregate_;
  std::optional<Span> firstBound_;
  std::map<const ast::Expr*, ExpressionPtr> results_;  // Only looked up, so its order does not matter.
};

}  // namespace weir
