#pragma once

#include <span>

#include "engine/plan/bind/binder.h"
#include "engine/plan/bind/scope.h"
#include "engine/plan/logical/sort.h"

namespace weir {

class ExpressionBinder;

/// What one statement has used of the limits on its size, with its views written out.
struct BindBudget {
  size_t queries = 0;
  size_t depth = 0;
  size_t unnests = 0;
  std::vector<const View*> openViews;  ///< Those being written out, the outermost first.
};

/// Where a query stands: what its names can mean besides its own tables' columns.
struct QueryContext {
  const Session& session() const { return *statement.session; }

  const BindContext& statement;
  BindBudget& budget;
  /// The catalog and the database of unqualified tables. Within a view, they are the view's.
  const Session* names = statement.session.get();
  /// The tables of this level's WITH, and the context that has those of the level above.
  std::span<const ast::CommonTable> commonTables;
  const QueryContext* parent = nullptr;
  /// Binds the columns of the query round this one, if this is a subquery or LATERAL.
  ExpressionBinder* outer = nullptr;
  /// Of the SELECT whose clauses are being bound.
  std::span<const ast::Hint> hints;
  /// False within a subquery that does not itself become a semi or an anti join: Flink looks no further.
  bool makesSemiJoins = true;
};

/// A table in FROM, or all of them.
struct BoundTable {
  LogicalPtr plan;
  Scope scope;
};

/// The result has the query's columns, with unique names. An ORDER BY without a LIMIT orders nothing, and
/// is dropped, unless the query is a statement's `outermost`.
LogicalPtr bindQuery(const ast::Query& query, const QueryContext& context, bool outermost = false);
BoundTable bindTable(const ast::TableRef& table, const QueryContext& context);
/// `declared` has the tables that its WITH names before it.
LogicalPtr bindCommonTable(const ast::CommonTable& table, const QueryContext& declared);

/// The SELECT's columns, then any that only `orderBy` needs.
struct BoundSelect {
  LogicalPtr plan;
  size_t width = 0;
  SortOrder order;
};

BoundSelect bindSelect(const ast::Select& select, std::span<const ast::SortKey> orderBy, Span span,
                       const QueryContext& context);

LogicalPtr bindValues(const ast::Values& values, Span span, const QueryContext& context);
LogicalPtr bindSetOperation(const ast::SetOperation& operation, Span span, const QueryContext& context);
BoundTable bindJoin(const ast::Join& join, const QueryContext& context);
LogicalPtr bindUnnest(const ast::Unnest& unnest, const ast::TableRef& table, const QueryContext& context,
                      const char* clause = "UNNEST");
LogicalPtr bindMatchRecognize(const ast::MatchRecognize& match, Span span, const QueryContext& context);
LogicalPtr bindTableFunction(const ast::Call& call, Span span, const QueryContext& context);

/// Null unless the user has supplied the function.
LogicalPtr bindUserTableFunction(const ast::Call& call, const ast::TableRef& table,
                                 const QueryContext& context);
/// Whether it is such a function that is called for each row of the table on its left.
bool isUserTableFunction(const ast::TableRef& table, const Session& session);

/// The table with the OPTIONS hints applied; the same table if there are none.
TablePtr withHints(const TablePtr& table, const std::vector<ast::Hint>& hints, const Session& session);

/// NULL sorts as the least value unless the key says otherwise.
SortColumn sortColumn(const ast::SortKey& key, size_t column);

}  // namespace weir
