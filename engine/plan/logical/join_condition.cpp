#include "engine/plan/logical/join_condition.h"

#include <algorithm>
#include <map>

#include "engine/base/error.h"
#include "engine/functions/operators/comparison.h"
#include "engine/functions/scalar_function.h"

namespace weir {
namespace {

ExpressionPtr anyOf(const Expressions& branches, const Session& session) {
  return branches.size() == 1 ? branches[0] : makeCall("OR", branches, session, branches[0]->span);
}

/// For `a = b OR a IS NULL AND b IS NULL`, the equality. Otherwise null.
ExpressionPtr nullSafeEqualityIn(const Expression& either) {
  if (either.arguments.size() != 2) return nullptr;
  const size_t position = either.arguments[0]->isCallTo("=") ? 0 : 1;
  const ExpressionPtr& equality = either.arguments[position];
  Expressions tested;
  for (const ExpressionPtr& test : conjunctsOf(either.arguments[1 - position])) {
    if (!test->isCallTo("IS NULL")) return nullptr;
    tested.push_back(test->arguments[0]);
  }
  const auto isTested = [&](const ExpressionPtr& operand) {
    return findExpression(tested, *operand).has_value();
  };
  const bool fits =
      equality->isCallTo("=") && tested.size() == 2 && std::ranges::all_of(equality->arguments, isTested);
  return fits ? equality : nullptr;
}

void appendFactored(const ExpressionPtr& either, Expressions& conditions, const Session& session) {
  Expressions common = conjunctsOf(either->arguments[0]);
  for (const ExpressionPtr& branch : either->arguments) {
    const Expressions parts = conjunctsOf(branch);
    std::erase_if(common, [&](const ExpressionPtr& part) { return !findExpression(parts, *part); });
  }
  if (common.empty()) return conditions.push_back(either);
  conditions.insert(conditions.end(), common.begin(), common.end());
  Expressions branches;
  for (const ExpressionPtr& branch : either->arguments) {
    Expressions parts = conjunctsOf(branch);
    std::erase_if(parts,
                  [&](const ExpressionPtr& part) { return findExpression(common, *part).has_value(); });
    if (parts.empty()) return;
    branches.push_back(allOf(parts, session));
  }
  conditions.push_back(anyOf(branches, session));
}

}  // namespace

JoinKeys splitJoinKeys(const Expressions& conditions, size_t leftWidth) {
  JoinKeys keys;
  for (const ExpressionPtr& condition : conditions) {
    const auto sides = sidesOfEquality(*condition, leftWidth);
    if (!sides || !std::ranges::all_of(*sides, &Expression::isColumn)) {
      keys.rest.push_back(condition);
      continue;
    }
    if (condition->isCallTo("=")) keys.nullRejecting.push_back(keys.columns[kLeftSide].size());
    keys.columns[kLeftSide].push_back((*sides)[kLeftSide]->column);
    keys.columns[kRightSide].push_back((*sides)[kRightSide]->column - leftWidth);
  }
  return keys;
}

std::optional<BothSides<ExpressionPtr>> sidesOfEquality(const Expression& condition, size_t leftWidth) {
  if (!condition.isCallTo("=") && !condition.isCallTo("IS NOT DISTINCT FROM")) return std::nullopt;
  const auto isOf = [&](size_t operand, size_t side) {
    const Expression& value = *condition.arguments[operand];
    return readsSide(value, side, leftWidth) && !readsSide(value, otherSide(side), leftWidth);
  };
  for (const size_t left : {size_t{0}, size_t{1}}) {
    if (isOf(left, kLeftSide) && isOf(1 - left, kRightSide)) {
      return BothSides<ExpressionPtr>{condition.arguments[left], condition.arguments[1 - left]};
    }
  }
  return std::nullopt;
}

void requireLikeTypesIfNullSafe(const Expression& condition, size_t leftWidth) {
  if (!isNullSafeTestOfTwoTypes(condition) || !sidesOfEquality(condition, leftWidth)) return;
  throwInvalid(condition.span, "Flink cannot join values of two types by IS NOT DISTINCT FROM",
               "CAST one side to the other's type");
}

Expressions withOneKeyForEachColumn(Expressions conditions, size_t leftWidth, const Session& session) {
  std::map<size_t, ExpressionPtr> partners;
  for (ExpressionPtr& condition : conditions) {
    const auto sides = condition->isCallTo("=") ? sidesOfEquality(*condition, leftWidth) : std::nullopt;
    if (!sides || !std::ranges::all_of(*sides, &Expression::isColumn)) continue;
    const auto& [left, right] = *sides;
    const auto [partner, isFirst] = partners.emplace(left->column, right);
    if (!isFirst) condition = makeCall("=", {partner->second, right}, session, condition->span);
  }
  return conditions;
}

bool readsSide(const Expression& expression, size_t side, size_t leftWidth) {
  return anyPart(expression, [&](const Expression& part) {
    return part.isColumn() && (part.column < leftWidth) == (side == kLeftSide);
  });
}

ExpressionPtr shiftColumns(const ExpressionPtr& expression, ptrdiff_t delta, size_t first) {
  return transform(expression, [&](const ExpressionPtr& part) {
    if (!part->isColumn() || part->column < first) return part;
    return makeColumn(part->column + static_cast<size_t>(delta), part->type, part->span);
  });
}

ExpressionPtr allOf(const Expressions& conditions, const Session& session) {
  if (conditions.empty()) return makeLiteral(Value::boolean(true), DataType::of(TypeKind::Boolean));
  return conditions.size() == 1 ? conditions[0] : makeCall("AND", conditions, session, conditions[0]->span);
}

Expressions exposeEqualities(const Expressions& conditions, const Session& session) {
  Expressions exposed;
  for (const ExpressionPtr& condition : conditions) {
    if (!condition->isCallTo("OR")) {
      exposed.push_back(condition);
    } else if (const ExpressionPtr equality = nullSafeEqualityIn(*condition)) {
      exposed.push_back(makeCall("IS NOT DISTINCT FROM", equality->arguments, session, condition->span));
    } else {
      appendFactored(condition, exposed, session);
    }
  }
  return exposed;
}

ExpressionPtr impliedForSide(const ExpressionPtr& condition, size_t side, size_t leftWidth,
                             const Session& session) {
  if (!condition->isCallTo("OR")) return nullptr;
  Expressions branches;
  for (const ExpressionPtr& branch : condition->arguments) {
    Expressions parts = conjunctsOf(branch);
    std::erase_if(parts,
                  [&](const ExpressionPtr& part) { return readsSide(*part, otherSide(side), leftWidth); });
    if (parts.empty()) return nullptr;
    branches.push_back(allOf(parts, session));
  }
  return anyOf(branches, session);
}

bool hasKeyWithin(const Keys& keys, const ColumnIndexes& columns) {
  return std::ranges::any_of(keys, [&](const ColumnIndexes& key) { return containsColumns(columns, key); });
}

Keys keysOfJoin(JoinKind kind, const BothSides<Keys>& keys, const BothSides<ColumnIndexes>& joinKey,
                size_t leftWidth) {
  if (isSemiOrAnti(kind)) return keys[kLeftSide];
  BothSides<Keys> placed = keys;
  for (ColumnIndexes& key : placed[kRightSide]) {
    for (size_t& column : key) column += leftWidth;
  }
  Keys joined;
  const auto add = [&](const ColumnIndexes& key) {
    if (std::ranges::find(joined, key) == joined.end()) joined.push_back(key);
  };
  for (const size_t side : {kLeftSide, kRightSide}) {
    const size_t other = otherSide(side);
    if (!keepsUnmatched(kind, other) && hasKeyWithin(keys[other], joinKey[other]))
      std::ranges::for_each(placed[side], add);
  }
  for (const ColumnIndexes& right : placed[kRightSide]) {
    for (ColumnIndexes both : placed[kLeftSide]) {
      both.insert(both.end(), right.begin(), right.end());
      add(both);
    }
  }
  // A chain of joins multiplies keys, and the smallest are the ones that count.
  constexpr size_t kMostKeys = 256;
  std::ranges::stable_sort(joined, {}, &ColumnIndexes::size);
  joined.resize(std::min(joined.size(), kMostKeys));
  return joined;
}

}  // namespace weir
