#include "engine/plan/bind/over.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/expr/constant_division.h"
#include "engine/expr/runtime_mode.h"
#include "engine/expr/simplify.h"
#include "engine/functions/aggregates/over_functions.h"
#include "engine/functions/user_function.h"
#include "engine/plan/bind/over_window.h"
#include "engine/plan/logical/aggregate.h"

namespace weir {
namespace {

bool needsTheEndOfInput(std::string_view name) {
  return name == "LEAD" || name == "NTILE" || name == "CUME_DIST" || name == "PERCENT_RANK";
}

bool mentions(const ast::Expr& expression, const std::string& column) {
  if (const auto* path = std::get_if<ast::Path>(&expression.node)) return path->parts.back().text == column;
  return std::ranges::any_of(childrenOf(expression),
                             [&](const ast::Expr* child) { return mentions(*child, column); });
}

/// Whether the item reads, outside any OVER, a column that the condition mentions.
bool readsColumnOf(const ast::Expr& item, const ast::Expr& condition) {
  if (std::holds_alternative<ast::Star>(item.node)) return true;
  if (const auto* path = std::get_if<ast::Path>(&item.node))
    return mentions(condition, path->parts.back().text);
  if (const auto* call = std::get_if<ast::Call>(&item.node); call != nullptr && call->over) return false;
  return std::ranges::any_of(childrenOf(item),
                             [&](const ast::Expr* child) { return readsColumnOf(*child, condition); });
}

void findOverCalls(const std::vector<const ast::Expr*>& clauses, std::vector<const ast::Expr*>& found) {
  for (const ast::Expr* expression : clauses) {
    const auto* call = std::get_if<ast::Call>(&expression->node);
    if (call != nullptr && call->over) {
      found.push_back(expression);
    } else {
      findOverCalls(childrenOf(*expression), found);
    }
  }
}

AggregateCall bindOverFunction(const ast::Call& call, Span span, ExpressionBinder& binder) {
  if (call.distinct) throwInvalid(span, fmt::format("{} takes no DISTINCT", call.name));
  AggregateCall bound{.function = findOverFunction(call.name), .span = span};
  for (const ast::ExprPtr& argument : call.arguments) bound.arguments.push_back(binder.bind(*argument));
  return bindAggregate(std::move(bound), false, binder.session());
}

/// Collects the calls of one SELECT, without repeats, and computes their arguments before them.
class OverCollector {
 public:
  OverCollector(const ast::Select& select, ExpressionBinder& binder)
      : select_(select), binder_(binder), inputs_(binder.plan) {}

  /// Column n of the result is the nth call's.
  ExpressionPtr bind(const ast::Call& call, Span span) {
    checkFunction(call, span);
    const OverWindow window = bindOverWindow(call, select_, binder_, inputs_);
    if (findOverFunction(call.name) != nullptr) return add(bindOverFunction(call, span, binder_), window);
    return add(binder_.bindAggregateCall(
                   call, span, window.frame.preceding.has_value() || window.frame.following.value_or(0) < 0),
               window);
  }

  /// Flink puts a constant that the WHERE fixes into a window only if the SELECT has it outside the window
  /// too. Here a projection under the OVER lets it in.
  LogicalPtr finish() {
    const auto readsTested = [&](const ast::NamedExpr& item) {
      return readsColumnOf(*item.value, *select_.where);
    };
    const bool seesConstants = !select_.where || std::ranges::any_of(select_.items, readsTested);
    return std::make_shared<LogicalOver>(seesConstants ? inputs_.finish() : inputs_.finishIfNeeded(),
                                         std::move(calls_));
  }

 private:
  void checkFunction(const ast::Call& call, Span span) const {
    if (needsTheEndOfInput(call.name) && !isBatch(binder_.session())) {
      throwInvalid(span,
                   fmt::format("Flink has no {} on a stream, as it needs the rows that follow", call.name),
                   call.name == "LEAD" ? "look back from the later row with LAG" : "");
    }
    if (findOverFunction(call.name) == nullptr && findAnyAggregate(call.name, binder_.session()) == nullptr) {
      binder_.refuseUserFunction(call, span);
      throwInvalid(span, fmt::format("{} is not an aggregate, so it takes no OVER", call.name));
    }
    if (call.filter) {
      throwInvalid(span, "an aggregate with OVER takes no FILTER",
                   "aggregate CASE WHEN condition THEN value END instead");
    }
  }

  ExpressionPtr add(AggregateCall call, const OverWindow& window) {
    const auto addPart = [&](AggregateCall part) { return add(std::move(part), window); };
    if (call.name() != "SUM" || call.type.nullable) {
      if (ExpressionPtr expanded = expandAggregate(call, addPart, binder_.session())) return expanded;
    }
    requireLiteralDivisors(call.arguments);
    for (ExpressionPtr& argument : call.arguments) {
      argument = simplify(argument, binder_.session());
      if (!argument->isLiteral())
        argument = makeColumn(inputs_.add(argument), argument->type, argument->span);
    }
    std::vector<size_t>& alike = positions_[toSql(call, {})];
    const auto known =
        std::ranges::find_if(alike, [&](size_t other) { return calls_[other].window == window; });
    if (known != alike.end()) return makeColumn(*known, call.type, call.span);
    ExpressionPtr result = makeColumn(alike.emplace_back(calls_.size()), call.type, call.span);
    calls_.push_back({std::move(call), window});
    return result;
  }

  const ast::Select& select_;
  ExpressionBinder& binder_;
  ColumnAppender inputs_;
  std::vector<OverCall> calls_;
  std::map<std::string, std::vector<size_t>> positions_;  // In `calls_`, by text.
};

}  // namespace

void bindOverCalls(const ast::Select& select, const std::vector<const ast::Expr*>& clauses,
                   ExpressionBinder& binder) {
  binder.clause = "another OVER";
  checkWindowClause(select, binder);
  std::vector<const ast::Expr*> written;
  findOverCalls(clauses, written);
  if (written.empty()) return;

  const LogicalPtr input = binder.plan;
  OverCollector collector(select, binder);
  Expressions results;
  for (const ast::Expr* call : written) {
    results.push_back(collector.bind(std::get<ast::Call>(call->node), call->span));
    if (binder.plan != input) throwUnsupported(call->span, "a subquery within a call with OVER");
  }
  binder.plan = collector.finish();
  const size_t firstResult = binder.plan->input()->columns.size();
  for (size_t i = 0; i < written.size(); ++i) {
    binder.overResults[&std::get<ast::Call>(written[i]->node)] =
        transform(results[i], [&](const ExpressionPtr& part) {
          return part->isColumn() ? makeColumn(firstResult + part->column, part->type, part->span) : part;
        });
  }
}

void requireNoOverFunction(const ast::Call& call, Span span) {
  if (findOverFunction(call.name) == nullptr) return;
  throwInvalid(span, fmt::format("{} needs an OVER clause", call.name),
               "follow it with OVER (PARTITION BY key ORDER BY time)");
}

}  // namespace weir
