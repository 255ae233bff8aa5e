#include "engine/expr/value_ranges.h"

#include <algorithm>
#include <array>

#include "engine/base/error.h"
#include "engine/expr/connectives.h"
#include "engine/expr/kernels.h"
#include "engine/functions/scalar_function.h"

namespace weir {
namespace {

constexpr std::array<std::string_view, 6> kSigns = {"=", "<>", "<", "<=", ">", ">="};
// Merging takes quadratic time.
constexpr size_t kMostParts = 200;

bool isConnective(const Expression& test) { return test.isCallTo("AND") || test.isCallTo("OR"); }

/// `order` is below 0 where the left operand is the lesser.
bool holds(std::string_view sign, int order) {
  return sign.find(order < 0 ? '<' : order > 0 ? '>' : '=') != std::string_view::npos;
}

/// The literals that a value is compared with cut its values into stretches: those below the first, the first
/// itself, those between it and the second, and so on.
class Stretches {
 public:
  explicit Stretches(const Expression& condition) {
    addCuts(condition);
    std::ranges::sort(cuts_, isLess);
    const auto isSame = [](const ExpressionPtr& one, const ExpressionPtr& other) {
      return !isLess(one, other);
    };
    cuts_.erase(std::unique(cuts_.begin(), cuts_.end(), isSame), cuts_.end());
    for (size_t stretch = 0; stretch <= 2 * cuts_.size(); ++stretch)
      passes_.push_back(passes(condition, stretch));
  }

  bool letsNothingPass() const { return std::ranges::count(passes_, true) == 0; }

  /// One test of `value` that lets the same stretches pass, or null.
  ExpressionPtr asOneTest(const ExpressionPtr& value, const Session& session, Span span) const {
    if (letsNothingPass()) return makeTruth(false, span);
    if (std::ranges::count(passes_, false) == 0) return distributeNullTest("IS NOT NULL", value, span);
    for (size_t cut = 0; cut < cuts_.size(); ++cut) {
      for (const std::string_view sign : kSigns) {
        size_t stretch = 0;
        const auto agrees = [&](bool passes) { return passes == holds(sign, orderOf(stretch++, cut)); };
        if (std::all_of(passes_.begin(), passes_.end(), agrees))
          return makeCall(sign, {value, cuts_[cut]}, session, span);
      }
    }
    return nullptr;
  }

  /// The two bounds of `value` that let the same stretches pass. Empty if there are none such.
  Expressions asOneRange(const ExpressionPtr& value, const Session& session, Span span) const {
    const auto first = std::ranges::find(passes_, true);
    const auto end = std::find(first, passes_.end(), false);
    if (first == passes_.begin() || end == passes_.end() ||
        std::find(end, passes_.end(), true) != passes_.end())
      return {};
    // An odd stretch is a cut itself.
    const auto lowest = static_cast<size_t>(first - passes_.begin());
    const auto highest = static_cast<size_t>(end - passes_.begin()) - 1;
    return {makeCall(lowest % 2 == 1 ? ">=" : ">", {value, cuts_[(lowest - 1) / 2]}, session, span),
            makeCall(highest % 2 == 1 ? "<=" : "<", {value, cuts_[highest / 2]}, session, span)};
  }

 private:
  static bool isLess(const ExpressionPtr& one, const ExpressionPtr& other) {
    if (one->type.kind != TypeKind::Decimal && other->type.kind != TypeKind::Decimal)
      return std::is_lt(compareValues(one->literal, other->literal));
    const Session anySession;
    return constantValue(*makeCall("<", {one, other}, anySession), anySession).value_or(Value()).isTrue();
  }
  static int orderOf(size_t stretch, size_t cut) {
    return static_cast<int>(stretch) - static_cast<int>(2 * cut + 1);
  }

  void addCuts(const Expression& test) {
    for (const ExpressionPtr& operand : test.arguments) {
      if (isConnective(test)) addCuts(*operand);
      if (isComparison(test) && operand->isLiteral()) cuts_.push_back(operand);
    }
  }

  bool passes(const Expression& test, size_t stretch) const {
    const auto passesPart = [&](const ExpressionPtr& part) { return passes(*part, stretch); };
    if (test.isCallTo("AND")) return std::ranges::all_of(test.arguments, passesPart);
    if (test.isCallTo("OR")) return std::ranges::any_of(test.arguments, passesPart);
    if (!isComparison(test)) return true;
    const bool literalFirst = test.arguments[0]->isLiteral();
    const auto cut = std::ranges::lower_bound(cuts_, test.arguments[literalFirst ? 0 : 1], isLess);
    const int order = orderOf(stretch, static_cast<size_t>(cut - cuts_.begin()));
    return holds(test.function->name, literalFirst ? -order : order);
  }

  Expressions cuts_;
  std::vector<bool> passes_;
};

bool hasPlainOrder(const Expression& value, const Expression& literal) {
  const DataType& type = value.type;
  if (literal.literal.isNull()) return false;
  if (type.isInteger()) return literal.type.isInteger();
  if (type.kind == TypeKind::VarChar) return literal.type.isText();
  if (type.kind == TypeKind::Decimal)
    return literal.type.isInteger() || literal.type.kind == TypeKind::Decimal;
  return type.kind == literal.type.kind &&
         (type.kind == TypeKind::Decimal || type.kind == TypeKind::Date || type.isTimestamp());
}

/// Whether it is a test of that name, of a value that one of the terms compares.
bool isNullTestOfCompared(std::string_view name, const Expression& test, const Expressions& terms) {
  if (!test.isCallTo(name)) return false;
  const auto isTested = [&](const ExpressionPtr& operand) {
    return sameExpression(operand->isCallTo("CAST") ? *operand->arguments[0] : *operand, *test.arguments[0]);
  };
  return std::ranges::any_of(terms, [&](const ExpressionPtr& term) {
    return isComparison(*term) && std::ranges::any_of(term->arguments, isTested);
  });
}

/// Those of `terms` that test the value that `term` does.
Expressions testsOfTheSame(const Expression& term, const Expressions& terms) {
  const ExpressionPtr value = valueTestedBy(term);
  Expressions alike;
  std::ranges::copy_if(terms, std::back_inserter(alike), [&](const ExpressionPtr& other) {
    const ExpressionPtr tested = value ? valueTestedBy(*other) : nullptr;
    return tested && sameExpression(*tested, *value);
  });
  return alike;
}

bool isOneTest(const Expression& part) { return !isConnective(part) && valueTestedBy(part); }

ExpressionPtr decided(const ExpressionPtr& test, const Expressions& known, const Session& session) {
  if (test->isCallTo("IS NOT NULL")) {
    const auto isSame = [&](const ExpressionPtr& condition) { return sameExpression(*condition, *test); };
    return std::ranges::any_of(known, isSame) ? makeTruth(true, test->span) : test;
  }
  const ExpressionPtr value = valueTestedBy(*test);
  Expressions alike;
  for (const ExpressionPtr& condition : known) {
    const ExpressionPtr other = valueTestedBy(*condition);
    if (other && sameExpression(*other, *value) && !condition->isCallTo("IS NOT NULL"))
      alike.push_back(condition);
  }
  // Flink holds a range or a list as a SEARCH, and decides nothing by that.
  if (alike.empty() ||
      !Stretches(*combineTerms("AND", alike, test->span)).asOneTest(value, session, test->span))
    return test;
  for (const bool truth : {true, false}) {
    Expressions otherwise = alike;
    otherwise.push_back(truth ? pushNotInto(test) : test);
    if (!Stretches(*makeCall("AND", otherwise, session)).letsNothingPass()) continue;
    // Of a comparison that must hold, Flink keeps a test for NULL.
    return truth ? distributeNullTest("IS NOT NULL", value, test->span) : makeTruth(false, test->span);
  }
  return test;
}

/// Whether it is an OR that lets a value be NULL, or pass some tests.
bool isTestOrNull(const Expression& term) {
  return term.isCallTo("OR") && std::ranges::any_of(term.arguments, [&](const ExpressionPtr& branch) {
           Expressions others = term.arguments;
           std::erase(others, branch);
           return isNullTestOfCompared("IS NULL", *branch, others) &&
                  valueTestedBy(*combineTerms("OR", others, term.span));
         });
}

/// Flink writes the tests of an AND anew only if all are of one value, or if those of some value come to more
/// than one comparison. Otherwise it drops those that others imply, and no more.
bool isWrittenAnew(const Expressions& conjuncts, const Session& session) {
  return std::ranges::any_of(conjuncts, [&](const ExpressionPtr& term) {
    const Expressions alike = testsOfTheSame(*term, conjuncts);
    if (alike.empty()) return isTestOrNull(*term);
    return alike.size() == conjuncts.size() || !Stretches(*combineTerms("AND", alike, term->span))
                                                    .asOneTest(valueTestedBy(*term), session, term->span);
  });
}

/// Whether it is a bound that it takes a `<>` to arrive at, as `x < 2` is for `x <= 2 AND x <> 2`.
bool restsOnExclusion(const Expression& merged, Expressions alike, const Session& session) {
  const ExpressionPtr value = valueTestedBy(*alike.front());
  if (!isComparison(merged) || merged.isCallTo("<>")) return false;
  if (std::erase_if(alike, [](const ExpressionPtr& test) { return test->isCallTo("<>"); }) == 0) return false;
  const ExpressionPtr otherwise =
      Stretches(*combineTerms("AND", alike, merged.span)).asOneTest(value, session, merged.span);
  return otherwise && !sameExpression(*otherwise, merged);
}

/// Within an OR, the tests that stand beside it are known to hold.
void decideBranches(Expressions& conjuncts, const Session& session) {
  Expressions beside;
  std::ranges::copy_if(conjuncts, std::back_inserter(beside),
                       [](const ExpressionPtr& term) { return isOneTest(*term); });
  for (ExpressionPtr& term : conjuncts) {
    if (!term->isCallTo("OR") || valueTestedBy(*term)) continue;
    Expressions branches = term->arguments;
    for (ExpressionPtr& branch : branches) {
      // Several tests of one value are a SEARCH to Flink, which it leaves alone.
      if (!isOneTest(*branch) || testsOfTheSame(*branch, term->arguments).size() > 1) continue;
      branch = decided(branch, beside, session);
    }
    if (branches != term->arguments) term = combineTerms("OR", branches, term->span);
  }
}

}  // namespace

bool isComparison(const Expression& test) {
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return test.isCallTo(sign); });
}

ExpressionPtr withTestsDecided(const ExpressionPtr& condition, const Expressions& known,
                               const Session& session) {
  if (isOneTest(*condition)) return decided(condition, known, session);
  // Flink has by now made one SEARCH of several tests of a value, and leaves that alone.
  if (condition->arguments.empty() || (condition->isCallTo("AND") && valueTestedBy(*condition)))
    return condition;
  Expressions parts = condition->arguments;
  for (ExpressionPtr& part : parts) part = withTestsDecided(part, known, session);
  return parts == condition->arguments ? condition : withArguments(*condition, std::move(parts));
}

ExpressionPtr valueTestedBy(const Expression& condition) {
  const Expressions& operands = condition.arguments;
  if (isConnective(condition)) {
    const ExpressionPtr value = valueTestedBy(*operands[0]);
    const auto testsTheSame = [&](const ExpressionPtr& term) {
      const ExpressionPtr other = valueTestedBy(*term);
      return other && sameExpression(*other, *value);
    };
    return value && std::all_of(operands.begin() + 1, operands.end(), testsTheSame) ? value : nullptr;
  }
  ExpressionPtr value = condition.isCallTo("IS NOT NULL") ? operands[0] : nullptr;
  if (isComparison(condition) && operands[0]->isLiteral() != operands[1]->isLiteral()) {
    const size_t literal = operands[0]->isLiteral() ? 0 : 1;
    if (hasPlainOrder(*operands[1 - literal], *operands[literal])) value = operands[1 - literal];
  }
  if (!value) return nullptr;
  const Expression* read = value->isCallTo("CAST") ? value->arguments[0].get() : value.get();
  while (read->isCallTo("FIELD")) read = read->arguments[0].get();
  return read->isColumn() || read->kind == Expression::Kind::OuterColumn ? value : nullptr;
}

bool isPaddedText(const Expression& value) {
  return value.isLiteral() && value.type.isText() && !value.literal.isNull() &&
         value.literal.asString().ends_with(' ');
}

void requireUnpaddedBounds(const Expression& condition, const Expressions& operands, const Session& session) {
  const auto isPaddedBound = [](const ExpressionPtr& term) {
    return isComparison(*term) && !term->isCallTo("=") && !term->isCallTo("<>") &&
           (isPaddedText(*term->arguments[0]) || isPaddedText(*term->arguments[1]));
  };
  Expressions terms;
  for (const ExpressionPtr& operand : operands)
    std::ranges::copy(termsUnder(condition.function->name, operand), std::back_inserter(terms));
  if (condition.partCount > kMostParts || std::ranges::none_of(terms, isPaddedBound)) return;

  const auto comeToOneTest = [&](const Expressions& alike) {
    return Stretches(*withArguments(condition, alike))
               .asOneTest(valueTestedBy(*alike.front()), session, condition.span) != nullptr;
  };
  const bool hasRange = std::ranges::any_of(terms, [&](const ExpressionPtr& term) {
    return valueTestedBy(*term) && !comeToOneTest(testsOfTheSame(*term, terms));
  });
  for (const ExpressionPtr& term : terms) {
    const Expressions alike = isPaddedBound(term) ? testsOfTheSame(*term, terms) : Expressions();
    if (alike.empty() || (alike.size() == 1 && !hasRange) || !comeToOneTest(alike)) continue;
    throwUnsupported(term->span, "a bound that ends in a space, beside a range, a list or a needless test",
                     "Flink can drop the space (quirk bound-loses-its-spaces); leave it out");
  }
}

void requireSatisfiableUnderNullTest(const Expression& tested) {
  if (!tested.isCallTo("AND")) return;
  for (const ExpressionPtr& term : tested.arguments) {
    const auto isListOfIt = [&](const ExpressionPtr& other) {
      const ExpressionPtr value = other->isCallTo("OR") ? valueTestedBy(*other) : nullptr;
      return value && sameExpression(*value, *term->arguments[0]);
    };
    if (tested.arguments.size() > 2 && term->isCallTo("IS NULL") &&
        std::ranges::any_of(tested.arguments, isListOfIt)) {
      throwUnsupported(tested.span, "a test for NULL of a condition that can never hold",
                       "Flink can decide it wrongly; leave out the IS NULL within it, or the list");
    }
  }
}

Expressions asOneRange(const Expressions& conjuncts, const Session& session) {
  const ExpressionPtr all = combineTerms("AND", conjuncts, conjuncts.front()->span);
  const ExpressionPtr value = all->partCount > kMostParts ? nullptr : valueTestedBy(*all);
  return value ? Stretches(*all).asOneRange(value, session, all->span) : Expressions();
}

ExpressionPtr withRangesMerged(const ExpressionPtr& condition, const Session& session) {
  if (!isConnective(*condition) || condition->partCount > kMostParts) return condition;
  const std::string_view connective = condition->function->name;
  Expressions terms = condition->arguments;
  if (connective == "AND") {
    const auto contradicts = [&](const ExpressionPtr& term) {
      return isNullTestOfCompared("IS NULL", *term, terms);
    };
    if (std::ranges::any_of(terms, contradicts)) return makeTruth(false, condition->span);
    std::erase_if(terms, [&](const ExpressionPtr& term) {
      return isNullTestOfCompared("IS NOT NULL", *term, condition->arguments);
    });
    decideBranches(terms, session);
  }
  for (size_t first = 0; first < terms.size(); ++first) {
    const ExpressionPtr value = valueTestedBy(*terms[first]);
    const Expressions alike = testsOfTheSame(*terms[first], terms);
    if (alike.size() < 2) continue;
    const Span span = terms[first]->span;
    const ExpressionPtr merged =
        Stretches(*combineTerms(connective, alike, span)).asOneTest(value, session, span);
    if (!merged) continue;
    if (connective == "AND" && restsOnExclusion(*merged, alike, session) && !isWrittenAnew(terms, session))
      continue;
    std::erase_if(terms, [&](const ExpressionPtr& term) { return std::ranges::count(alike, term) > 0; });
    terms.insert(terms.begin() + static_cast<ptrdiff_t>(first), merged);
  }
  return terms == condition->arguments ? condition : combineTerms(connective, terms, condition->span);
}

}  // namespace weir
