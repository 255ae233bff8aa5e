#include "engine/plan/search/selectivity.h"

#include <algorithm>

#include "engine/expr/value_ranges.h"
#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/column_bounds.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/sort.h"
#include "engine/plan/logical/union.h"

namespace weir {
namespace {

constexpr double kEqualShare = 0.15;
constexpr double kOrderedShare = 0.5;
constexpr double kNullShare = 0.1;
constexpr double kOtherShare = 0.25;

bool isOrdering(const Expression& test) {
  return test.isCallTo("<") || test.isCallTo("<=") || test.isCallTo(">") || test.isCallTo(">=");
}

/// A comparison of a column with a number.
struct NumberTest {
  static std::optional<NumberTest> of(const Expression& test) {
    if (!isOrdering(test) && !test.isCallTo("=") && !test.isCallTo("<>")) return std::nullopt;
    const bool columnFirst = test.arguments[0]->isColumn();
    const Expression& column = *test.arguments[columnFirst ? 0 : 1];
    const ExpressionPtr& literal = test.arguments[columnFirst ? 1 : 0];
    if (!column.isColumn() || !literal->isLiteral() || !literal->type.isNumber()) return std::nullopt;
    const std::string_view sign = test.function->name;
    return NumberTest{column.column, boundsOfLiteral(literal).least, sign.starts_with('<') == columnFirst,
                      sign.ends_with('=')};
  }

  /// For an ordering: 0 or 1 where the bounds settle it, and otherwise the part of them that passes.
  double shareOf(Bounds bounds) const {
    const double passing = keepsLess ? number - bounds.least : bounds.most - number;
    const double failing = keepsLess ? bounds.most - number : number - bounds.least;
    if (passing < 0 || (passing == 0 && !keepsEqual)) return 0;
    if (failing < 0 || (failing == 0 && keepsEqual)) return 1;
    return passing + failing < Bounds::kNone ? passing / (passing + failing) : kOrderedShare;
  }
  bool isWithin(Bounds bounds) const { return bounds.least <= number && number <= bounds.most; }

  size_t column = 0;
  double number = 0;
  bool keepsLess = false;
  bool keepsEqual = false;
};

using ShareOfTest = std::function<double(const Expression&)>;

/// Flink holds several tests of one value against literals as a single test.
double shareOfEach(const Expressions& conditions, const ShareOfTest& shareOfTest) {
  double share = 1;
  Expressions tested;
  std::vector<double> shares;
  for (const ExpressionPtr& condition : conditions) {
    const ExpressionPtr value = valueTestedBy(*condition);
    const double own = value && condition->isCallTo("OR") ? kOtherShare : shareOfTest(*condition);
    if (!value) {
      share *= own;
    } else if (const std::optional<size_t> earlier = findExpression(tested, *value)) {
      shares[*earlier] = kOtherShare;
    } else {
      tested.push_back(value);
      shares.push_back(own);
    }
  }
  for (const double own : shares) share *= own;
  return share;
}

double roughShare(const Expression& test) {
  if (test.isCallTo("IS NOT NULL")) return 1 - kNullShare;
  if (test.isCallTo("=")) return kEqualShare;
  return isOrdering(test) || test.isCallTo("<>") ? kOrderedShare : kOtherShare;
}

/// Flink merges the tests of one value. A list of values then counts alone, and a range with a gap in it
/// counts as two ranges, and so never for less than the whole.
bool isMergedAway(const Expression& test, const Expressions& all) {
  const ExpressionPtr value = test.isCallTo("OR") ? nullptr : valueTestedBy(test);
  return value && std::ranges::any_of(all, [&](const ExpressionPtr& other) {
           const bool prevails = other->isCallTo("OR") || (test.isCallTo("<>") && isOrdering(*other));
           const ExpressionPtr tested = prevails ? valueTestedBy(*other) : nullptr;
           return tested && sameExpression(*tested, *value);
         });
}

/// From the bounds and the number of values of the columns of a node, if it is given one.
class ColumnGuess {
 public:
  ColumnGuess(LogicalPtr node, RowCounts* rows) : node_(std::move(node)), rows_(rows) {}

  double ofAll(const Expressions& conditions) const {
    double share = 1;
    for (const ExpressionPtr& condition : conditions)
      share *= isMergedAway(*condition, conditions) ? 1
               : conditions.size() > 1              ? ofConjunct(*condition)
                                                    : of(*condition);
    return share;
  }

 private:
  /// Beside another condition, `a AND b OR c` counts as `a OR c` and `b OR c`.
  double ofConjunct(const Expression& test) const {
    // The clauses multiply.
    constexpr size_t kMostParts = 50;
    const auto both = std::ranges::find_if(
        test.arguments, [](const ExpressionPtr& branch) { return branch->isCallTo("AND"); });
    if (!test.isCallTo("OR") || both == test.arguments.end() || valueTestedBy(test) ||
        test.partCount > kMostParts)
      return of(test);
    double share = 1;
    for (const ExpressionPtr& term : (*both)->arguments) {
      Expressions branches = test.arguments;
      branches[static_cast<size_t>(both - test.arguments.begin())] = term;
      share *= ofConjunct(*withArguments(test, std::move(branches)));
    }
    return share;
  }

  double of(const Expression& test) const {
    if (test.isLiteral()) return test.literal.isTrue() ? 1 : 0;
    if (test.isCallTo("AND")) return ofAll(test.arguments);
    if (test.isCallTo("NOT")) return 1 - of(*test.arguments[0]);
    if (test.isCallTo("OR")) {
      double sum = 0;
      double product = 1;
      for (const ExpressionPtr& branch : test.arguments) {
        const double share = of(*branch);
        sum += share;
        product *= share;
      }
      return std::min(1.0, valueTestedBy(test) ? sum : sum - product);
    }
    if (test.isColumn()) return kEqualShare;
    if (test.isCallTo("IS NULL")) return kNullShare;
    if (test.isCallTo("LIKE")) return 0.05;
    const std::optional<NumberTest> number = node_ ? NumberTest::of(test) : std::nullopt;
    if (test.isCallTo("=")) return number ? ofEqual(*number) : kEqualShare;
    if (test.isCallTo("<>")) return 1 - (number ? ofEqual(*number) : kEqualShare);
    return number ? number->shareOf(earlyBoundsOf(*node_, number->column)) : roughShare(test);
  }

  double ofEqual(const NumberTest& test) const {
    const Bounds bounds = earlyBoundsOf(*node_, test.column);
    if (!test.isWithin(bounds)) return 0;
    const std::optional<double> values =
        bounds.isOpen() ? std::nullopt : rows_->distinctValues(node_, {test.column});
    return values ? 1 / *values : kEqualShare;
  }

  LogicalPtr node_;
  RowCounts* rows_;
};

/// From how many rows each group has.
class ResultGuess {
 public:
  ResultGuess(const LogicalPtr& node, RowCounts& rows)
      : aggregate_(*node->as<LogicalAggregate>()), rowsPerGroup_(rows.of(node->input()) / rows.of(node)) {}

  double ofAll(const Expressions& conditions) const {
    return shareOfEach(conditions, [&](const Expression& test) { return of(test); });
  }

 private:
  static constexpr double kLeastShare = 0.01;

  double of(const Expression& test) const {
    if (test.isCallTo("AND")) return ofAll(test.arguments);
    if (test.isCallTo("NOT")) return 1 - of(*test.arguments[0]);
    if (test.isCallTo("OR")) {
      double sum = 0;
      double product = 1;
      for (const ExpressionPtr& branch : test.arguments) {
        sum += of(*branch);
        product *= of(*branch);
      }
      return std::min(1.0, sum - product);
    }
    const std::optional<NumberTest> number = NumberTest::of(test);
    const Bounds bounds = number ? boundsOfResult(number->column) : Bounds();
    if (isOrdering(test))
      return number ? std::clamp(number->shareOf(bounds), kLeastShare, 1 - kLeastShare) : kOrderedShare;
    double equal = kEqualShare;
    if (number && bounds.most - bounds.least < Bounds::kNone)
      equal = number->isWithin(bounds) ? 1 / std::max(1.0, bounds.most - bounds.least) : 0;
    equal = std::max(equal, kLeastShare);
    return test.isCallTo("=") ? equal : test.isCallTo("<>") ? 1 - equal : kOtherShare;
  }

  Bounds boundsOfResult(size_t column) const {
    if (column < aggregate_.firstResultColumn()) return {};
    const AggregateCall& call = aggregate_.calls[column - aggregate_.firstResultColumn()];
    if (call.arguments.size() != 1) return {};
    const std::string_view name = call.name();
    if (name == "COUNT") return {std::max(rowsPerGroup_ / 2, 1.0), rowsPerGroup_ * 2};
    if (!call.arguments[0]->isColumn()) return {};
    const Bounds each = earlyBoundsOf(*aggregate_.input(), call.arguments[0]->column);
    if (name == "SUM") return {each.least * rowsPerGroup_, each.most * rowsPerGroup_};
    return name == "MIN" || name == "MAX" || name == "AVG" ? each : Bounds();
  }

  const LogicalAggregate& aggregate_;
  double rowsPerGroup_;
};

/// Removes and gives the conditions that read only the first `width` columns.
Expressions takeThoseWithin(Expressions& conditions, size_t width) {
  Expressions taken;
  std::erase_if(conditions, [&](const ExpressionPtr& condition) {
    const bool isWithin = readsOnly(*condition, columnRange(0, width));
    if (isWithin) taken.push_back(condition);
    return isWithin;
  });
  return taken;
}

}  // namespace

double shareMeeting(const Expressions& conditions, const LogicalPtr& node, RowCounts& rows) {
  if (conditions.empty()) return 1;
  const auto* join = node->as<LogicalJoin>();
  if (join != nullptr && isSemiOrAnti(join->kind))
    return shareMeeting(conditions, node->input(), rows) * rows.of(node) / rows.of(node->input());
  if (join != nullptr || node->as<LogicalCalc>() != nullptr || node->as<LogicalScan>() != nullptr ||
      node->as<LogicalSort>() != nullptr)
    return ColumnGuess(node, &rows).ofAll(conditions);
  if (node->as<LogicalUnion>() != nullptr) {
    double meeting = 0;
    for (const LogicalPtr& input : node->inputs)
      meeting += rows.of(input) * shareMeeting(conditions, input, rows);
    return meeting / rows.of(node);
  }
  Expressions rest = conditions;
  if (const auto* aggregate = node->as<LogicalAggregate>()) {
    const Expressions ofKeys = substitute(takeThoseWithin(rest, aggregate->keys.size()),
                                          referencesTo(node->input()->columns, aggregate->keys));
    return shareMeeting(ofKeys, node->input(), rows) * ResultGuess(node, rows).ofAll(rest);
  }
  const double below =
      node->as<LogicalOver>() == nullptr
          ? 1
          : shareMeeting(takeThoseWithin(rest, node->input()->columns.size()), node->input(), rows);
  return below * roughShareMeeting(rest);
}

double roughShareMeeting(const Expressions& conditions) { return shareOfEach(conditions, roughShare); }

double shareMeeting(const Expressions& conditions) { return ColumnGuess(nullptr, nullptr).ofAll(conditions); }

}  // namespace weir
