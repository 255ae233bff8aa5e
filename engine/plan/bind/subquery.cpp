#include "engine/plan/logical/subquery.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/expr/connectives.h"
#include "engine/expr/simplify.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/bind/aggregate.h"
#include "engine/plan/bind/expression.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/decorrelate.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/match_recognize.h"
#include "engine/types/number_text.h"

namespace weir {
namespace {

using Written = ast::Subquery::Kind;

/// A subquery, or with `negated` its NOT.
struct SubqueryTest {
  Subquery subquery;
  bool negated = false;
};

const ast::Call* asCallTo(const ast::Expr& expression, std::string_view name) {
  const auto* call = std::get_if<ast::Call>(&expression.node);
  return call != nullptr && call->name == name ? call : nullptr;
}

bool isMembership(const ast::Subquery& written) {
  return written.kind == Written::In || (written.kind == Written::Some && written.comparison == "=") ||
         (written.kind == Written::All && written.comparison == "<>");
}

/// Whether there is a subquery that gives a truth value.
bool hasSubqueryTest(const ast::Expr& expression) {
  const auto* written = std::get_if<ast::Subquery>(&expression.node);
  return (written != nullptr && written->kind != Written::Scalar) ||
         std::ranges::any_of(childrenOf(expression),
                             [](const ast::Expr* child) { return hasSubqueryTest(*child); });
}

/// Flink checks a subquery's own text twice, and the second time takes a pattern's variables for tables. Some
/// expressions in a SELECT above the pattern keep it from that.
void requireCheckablePatterns(const LogicalNode& node, Span subquery, bool isComputedFrom) {
  const auto* match = node.as<LogicalMatch>();
  if (match != nullptr && match->clauses.definesByVariable && node.span.file == subquery.file &&
      node.span.begin >= subquery.begin && node.span.end <= subquery.end) {
    const std::string hint = "name it in a WITH before the statement";
    if (isComputedFrom)
      throwUnsupported(node.span, "MATCH_RECOGNIZE within a subquery of an expression", hint);
    throwInvalid(node.span, "Flink cannot plan MATCH_RECOGNIZE within a subquery of an expression", hint);
  }
  const auto* calc = node.as<LogicalCalc>();
  const auto computes = [](const ExpressionPtr& value) { return !value->arguments.empty(); };
  // A subquery among those expressions has become a join.
  isComputedFrom |= calc != nullptr
                        ? std::ranges::any_of(calc->projections, computes)
                        : node.as<LogicalJoin>() != nullptr && node.as<LogicalJoin>()->kind == JoinKind::Left;
  for (const LogicalPtr& input : node.inputs) requireCheckablePatterns(*input, subquery, isComputedFrom);
}

LogicalPtr bindNestedQuery(const ast::Query& query, ExpressionBinder& binder, bool forSemiJoin) {
  QueryContext context = binder.context;
  context.outer = &binder;
  context.makesSemiJoins = forSemiJoin;
  LogicalPtr plan = bindQuery(query, context);
  requireCheckablePatterns(*plan, query.span, false);
  return plan;
}

Expressions bindOperands(const ast::Expr& operand, ExpressionBinder& binder) {
  const ast::Call* row = asCallTo(operand, "ROW");
  if (row == nullptr) return {binder.bindValue(operand)};
  Expressions operands;
  for (const ast::ExprPtr& field : row->arguments) operands.push_back(binder.bindValue(*field));
  return operands;
}

bool selectsAggregate(const ast::Query& query, const Session& session) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr) return false;
  const std::vector<const ast::Expr*> item = {select->items.front().value.get()};
  return findAggregates(item, session) == item;
}

SubqueryTest bindTest(const ast::Subquery& written, Span span, ExpressionBinder& binder, bool forSemiJoin) {
  Subquery subquery{.comparison = written.comparison, .span = span};
  if (written.operand) subquery.operands = bindOperands(*written.operand, binder);
  subquery.plan = bindNestedQuery(*written.query, binder, forSemiJoin);
  subquery.selectsAggregate = selectsAggregate(*written.query, binder.session());
  const size_t wanted = std::max<size_t>(subquery.operands.size(), 1);
  if (written.kind != Written::Exists && subquery.plan->columns.size() != wanted) {
    throwInvalid(written.query->span, fmt::format("this subquery has {} columns, where there is room for {}",
                                                  subquery.plan->columns.size(), wanted));
  }
  if (std::ranges::any_of(subquery.operands,
                          [](const ExpressionPtr& operand) { return readsOuter(*operand); })) {
    throwUnsupported(span, "a subquery that is compared with a column of the query two levels above it");
  }
  if (isMembership(written)) {
    subquery.kind = Subquery::Kind::In;
    return {subquery, written.kind == Written::All};
  }
  if (written.operand && (written.comparison == "=" || written.comparison == "<>" || wanted > 1)) {
    throwUnsupported(span, "this comparison with SOME, ANY or ALL", "write it with EXISTS");
  }
  if (written.kind == Written::Exists) subquery.kind = Subquery::Kind::Exists;
  if (written.operand)
    subquery.kind = written.kind == Written::All ? Subquery::Kind::All : Subquery::Kind::Some;
  return {subquery, false};
}

ExpressionPtr valueOf(const SubqueryTest& test, std::optional<bool> unknownCountsAs,
                      ExpressionBinder& binder) {
  Subquery subquery = test.subquery;
  if (unknownCountsAs) subquery.unknownCountsAs = *unknownCountsAs != test.negated;
  if (waitsForFirstRow(subquery)) {
    binder.context.statement.warnings.push_back(
        {"while this subquery has no rows, Flink holds back every row of the query round it (quirk "
         "empty-subquery-holds-rows)",
         subquery.span.locate(),
         "weir does the same; EXISTS, and an IN that is a plain condition of WHERE, do not wait"});
  }
  const ExpressionPtr value = joinSubquery(binder.plan, subquery, binder.session());
  return test.negated ? makeCall("NOT", {value}, binder.session(), subquery.span) : value;
}

/// Flink reads `(SELECT COUNT(*) ...) > 0` as EXISTS.
std::optional<SubqueryTest> bindCountTest(const ast::Expr& condition, ExpressionBinder& binder,
                                          bool forSemiJoin) {
  struct Form {
    std::string_view sign;
    size_t subqueryAt;
    double wholeBound;  // Any number between 0 and 1 does as well.
  };
  for (const auto& [sign, subqueryAt, wholeBound] :
       {Form{">", 0, 0}, Form{">=", 0, 1}, Form{"<", 1, 0}, Form{"<=", 1, 1}}) {
    const ast::Call* call = asCallTo(condition, sign);
    if (call == nullptr) continue;
    const auto* written = std::get_if<ast::Subquery>(&call->arguments[subqueryAt]->node);
    const auto* literal = std::get_if<ast::Literal>(&call->arguments[1 - subqueryAt]->node);
    if (written == nullptr || written->kind != Written::Scalar || literal == nullptr ||
        literal->kind != ast::Literal::Kind::Number)
      continue;
    const double bound = parseDouble(literal->text).value_or(-1);
    if (bound != wholeBound && (bound <= 0 || bound >= 1)) continue;
    if (const LogicalPtr rows = rowsCountedBy(bindNestedQuery(*written->query, binder, forSemiJoin))) {
      return SubqueryTest{{.kind = Subquery::Kind::Exists, .plan = rows, .span = condition.span}};
    }
  }
  return std::nullopt;
}

bool hasSubquery(const ast::Expr& expression) {
  return std::holds_alternative<ast::Subquery>(expression.node) ||
         std::ranges::any_of(childrenOf(expression),
                             [](const ast::Expr* child) { return hasSubquery(*child); });
}

bool isAlways(bool truth, const ast::Expr& condition, ExpressionBinder& binder) {
  return !hasSubquery(condition) && isTruth(*simplify(binder.bind(condition), binder.session()), truth);
}

/// The part of a condition that alone decides it, as in `x IS TRUE`, `x = TRUE` or `1 = 0 OR x`. Otherwise
/// null.
const ast::Expr* withoutConstants(const ast::Expr& condition, ExpressionBinder& binder) {
  if (const ast::Call* test = asCallTo(condition, "IS TRUE")) return test->arguments[0].get();
  if (const ast::Call* equal = asCallTo(condition, "="))
    return isAlways(true, *equal->arguments[1], binder) ? equal->arguments[0].get() : nullptr;
  const ast::Call* either = asCallTo(condition, "OR");
  if (either == nullptr) return nullptr;
  std::vector<const ast::Expr*> open;
  for (const ast::ExprPtr& branch : either->arguments) {
    if (isAlways(true, *branch, binder)) {
      // The rest must be valid all the same.
      const LogicalPtr unjoined = binder.plan;
      binder.bindCondition(condition);
      binder.plan = unjoined;
      return branch.get();
    }
    if (!isAlways(false, *branch, binder)) open.push_back(branch.get());
  }
  return open.size() == 1 ? open.front() : nullptr;
}

/// The conjuncts of a condition: [NOT] IN and [NOT] EXISTS, which are bound, and the others.
struct Conjuncts {
  Conjuncts(const ast::Expr& condition, ExpressionBinder& binder, bool forSemiJoin) {
    add(condition, binder, forSemiJoin);
    if (tests.empty() && !hasSubqueryTest(condition)) others = {{&condition, false}};
  }

  void add(const ast::Expr& condition, ExpressionBinder& binder, bool forSemiJoin, bool underNot = false) {
    if (const ast::Call* all = underNot ? nullptr : asCallTo(condition, "AND")) {
      for (const ast::ExprPtr& part : all->arguments) add(*part, binder, forSemiJoin);
      return;
    }
    if (const ast::Expr* essence =
            !underNot && hasSubqueryTest(condition) ? withoutConstants(condition, binder) : nullptr)
      return add(*essence, binder, forSemiJoin);
    const ast::Expr* core = &condition;
    bool negated = underNot;
    for (; const ast::Call* negation = asCallTo(*core, "NOT"); negated = !negated)
      core = negation->arguments[0].get();
    const auto* written = std::get_if<ast::Subquery>(&core->node);
    const ast::Call* joined = asCallTo(*core, negated ? "OR" : "AND");
    if (joined != nullptr && hasSubqueryTest(*core)) {
      for (const ast::ExprPtr& part : joined->arguments) add(*part, binder, forSemiJoin, negated);
    } else if (written != nullptr && (written->kind == Written::Exists || isMembership(*written))) {
      tests.push_back(bindTest(*written, core->span, binder, forSemiJoin));
      tests.back().negated ^= negated;
    } else if (std::optional<SubqueryTest> count =
                   underNot ? std::nullopt : bindCountTest(condition, binder, forSemiJoin)) {
      tests.push_back(std::move(*count));
    } else {
      others.push_back({&condition, underNot});
    }
  }

  void filterByOthers(ExpressionBinder& binder, Expressions conditions = {}) const {
    for (const auto& [written, negated] : others) {
      ExpressionPtr other = binder.bindCondition(*written);
      if (negated) other = makeCall("NOT", {other}, binder.session(), written->span);
      std::ranges::copy(conjunctsOf(other), std::back_inserter(conditions));
    }
    binder.plan = filter(binder.plan, std::move(conditions));
  }

  std::vector<SubqueryTest> tests;
  struct Other {
    const ast::Expr* written;
    bool negated;
  };
  std::vector<Other> others;
};

/// Flink makes semi and anti joins of all the tests in a condition, or of none.
bool applyWithSemiJoins(const ast::Expr& condition, ExpressionBinder& binder) {
  const LogicalPtr before = binder.plan;
  const Conjuncts conjuncts(condition, binder, true);
  const auto hasTest = [](const Conjuncts::Other& other) { return hasSubqueryTest(*other.written); };
  LogicalPtr filtered = std::ranges::any_of(conjuncts.others, hasTest) ? nullptr : binder.plan;
  for (const SubqueryTest& test : conjuncts.tests) {
    if (filtered) filtered = filterBySubquery(filtered, test.subquery, test.negated, binder.session());
  }
  binder.plan = filtered ? filtered : before;
  if (!filtered) return false;
  conjuncts.filterByOthers(binder);
  for (const SubqueryTest& test : conjuncts.tests) {
    if (!losesGroupingSets(test.subquery)) continue;
    binder.context.statement.warnings.push_back(
        {"in a correlated IN or EXISTS, Flink forgets the grouping sets and groups by all their columns at "
         "once "
         "(quirk subquery-forgets-grouping-sets)",
         test.subquery.span.locate(), "weir does the same; write a join"});
  }
  return true;
}

}  // namespace

ExpressionPtr bindSubquery(const ast::Subquery& subquery, Span span, ExpressionBinder& binder) {
  return valueOf(bindTest(subquery, span, binder, false), std::nullopt, binder);
}

ExpressionPtr bindTested(std::string_view test, const ast::Expr& operand, ExpressionBinder& binder) {
  const ast::Call* negation = asCallTo(operand, "NOT");
  const ast::Expr& core = negation == nullptr ? operand : *negation->arguments[0];
  const auto* written = std::get_if<ast::Subquery>(&core.node);
  if (written == nullptr || !isMembership(*written)) return binder.bind(operand);
  if (test != "IS TRUE") {
    throwUnsupported(core.span, fmt::format("{} after an IN subquery", test),
                     "write it with EXISTS, or use the IN as it is");
  }
  SubqueryTest bound = bindTest(*written, core.span, binder, false);
  bound.negated ^= negation != nullptr;
  return valueOf(bound, false, binder);
}

void applyCondition(const ast::Expr& condition, ExpressionBinder& binder) {
  if (binder.context.makesSemiJoins && applyWithSemiJoins(condition, binder)) return;
  const Conjuncts conjuncts(condition, binder, false);
  Expressions conditions;
  for (const SubqueryTest& test : conjuncts.tests) conditions.push_back(valueOf(test, false, binder));
  conjuncts.filterByOthers(binder, std::move(conditions));
}

}  // namespace weir
