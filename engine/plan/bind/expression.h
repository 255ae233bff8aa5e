#pragma once

#include <map>
#include <string_view>

#include "engine/functions/aggregate_call.h"
#include "engine/plan/bind/query.h"

namespace weir {

/// As messages name it.
inline constexpr std::string_view kSelectListClause = "a SELECT without GROUP BY";

/// Binds expressions over the columns of `plan`.
class ExpressionBinder {
 public:
  /// `clause` names the place for messages, such as "WHERE".
  ExpressionBinder(LogicalPtr plan, const Scope& scope, const QueryContext& context, std::string_view clause)
      : plan(std::move(plan)), scope(scope), context(context), clause(clause) {}
  virtual ~ExpressionBinder() = default;

  /// May give a bare NULL, which only the call round it can type.
  ExpressionPtr bind(const ast::Expr& expression);
  /// Refuses a bare NULL.
  ExpressionPtr bindValue(const ast::Expr& expression);
  /// Refuses all but a BOOLEAN.
  ExpressionPtr bindCondition(const ast::Expr& expression);
  /// The arguments and the FILTER of a call to an aggregate function, as any expressions.
  AggregateCall bindAggregateCall(const ast::Call& call, Span span, bool mayBeEmpty);
  /// Throws unless the call is left to the built-in functions, which hide a user's of the same name.
  void refuseUserFunction(const ast::Call& call, Span span) const;

  /// A column or a field of one, here or in a query round this one. Null if there is no such column.
  ExpressionPtr findPath(std::span<const ast::Identifier> path);
  virtual ExpressionPtr findPathForSubquery(std::span<const ast::Identifier> path) { return findPath(path); }
  /// The value of a column of FROM, which `name` names.
  virtual ExpressionPtr columnOfFrom(size_t column, const ast::Identifier& name);
  const Session& session() const { return context.session(); }

  /// A subquery or an OVER clause replaces this with a plan that has more columns after the old ones.
  LogicalPtr plan;
  const Scope& scope;
  const QueryContext& context;
  std::string_view clause;
  /// The values of the calls with OVER that may stand here. Only looked up, so its order does not matter.
  std::map<const ast::Call*, ExpressionPtr> overResults;

 protected:
  /// Lets a clause give its own meaning to an expression. Null for the usual one.
  virtual ExpressionPtr intercept(const ast::Expr& /*expression*/) { return nullptr; }

 private:
  ExpressionPtr bindCall(const ast::Call& call, Span span);
  ExpressionPtr bindCast(const ast::Cast& cast, Span span);
};

ExpressionPtr fieldOf(const ExpressionPtr& row, const ast::Identifier& field, const Session& session);

/// Extends `binder.plan`, and gives the value over it.
ExpressionPtr bindSubquery(const ast::Subquery& subquery, Span span, ExpressionBinder& binder);
/// The operand of a `test` such as IS TRUE, which bears on how a subquery in that place is joined.
ExpressionPtr bindTested(std::string_view test, const ast::Expr& operand, ExpressionBinder& binder);

/// Replaces `binder.plan` with its rows that meet a WHERE or a HAVING.
void applyCondition(const ast::Expr& condition, ExpressionBinder& binder);

/// The expressions directly within `expression`, but for those of a subquery's own clauses.
std::vector<const ast::Expr*> childrenOf(const ast::Expr& expression);

}  // namespace weir
