#include "engine/plan/columns.h"

#include <algorithm>
#include <numeric>

#include "engine/base/invariant.h"
#include "engine/expr/coercion.h"

namespace weir {
namespace {

/// Whether distinct values of `column` give distinct values of the expression, as far as Flink can tell.
bool carriesKey(const Expression& expression, size_t column) {
  if (expression.isColumn()) return expression.column == column;
  if (!expression.isCallTo("CAST")) return false;
  const Expression& operand = *expression.arguments[0];
  return operand.isColumn() && operand.column == column && castKeepsKey(operand.type, expression.type);
}

}  // namespace

void ColumnSet::add(const ColumnIndexes& columns) {
  for (const size_t column : columns) add(column);
}

void ColumnSet::add(const Expression& expression) {
  if (expression.isColumn()) add(expression.column);
  add(expression.arguments);
}

void ColumnSet::add(const Expressions& expressions) {
  for (const ExpressionPtr& expression : expressions) add(*expression);
}

bool ColumnSet::isAll() const { return std::find(members_.begin(), members_.end(), false) == members_.end(); }

ColumnIndexes ColumnSet::list() const {
  ColumnIndexes columns;
  for (size_t column = 0; column < members_.size(); ++column) {
    if (members_[column]) columns.push_back(column);
  }
  return columns;
}

ColumnSet ColumnSet::slice(size_t first, size_t width) const {
  ColumnSet part = none(width);
  for (size_t column = 0; column < width && first + column < members_.size(); ++column) {
    part.members_[column] = members_[first + column];
  }
  return part;
}

size_t ColumnSet::narrow(size_t column) const {
  invariant(members_[column], "a column that is read was kept");
  return static_cast<size_t>(
      std::count(members_.begin(), members_.begin() + static_cast<ptrdiff_t>(column), true));
}

ColumnIndexes ColumnSet::narrow(ColumnIndexes columns) const {
  for (size_t& column : columns) column = narrow(column);
  return columns;
}

ExpressionPtr ColumnSet::narrow(const ExpressionPtr& expression) const {
  return transform(expression, [&](const ExpressionPtr& part) {
    return part->isColumn() ? makeColumn(narrow(part->column), part->type, part->span) : part;
  });
}

Expressions ColumnSet::narrow(Expressions expressions) const {
  for (ExpressionPtr& expression : expressions) expression = narrow(expression);
  return expressions;
}

ColumnIndexes columnRange(size_t first, size_t count) {
  ColumnIndexes columns(count);
  std::iota(columns.begin(), columns.end(), first);
  return columns;
}

bool containsColumn(const ColumnIndexes& columns, size_t column) {
  return std::ranges::find(columns, column) != columns.end();
}

bool containsColumns(const ColumnIndexes& columns, const ColumnIndexes& part) {
  return std::ranges::all_of(part, [&](size_t column) { return containsColumn(columns, column); });
}

bool setPrecedes(const ColumnIndexes& left, const ColumnIndexes& right) {
  const auto [one, other] = std::ranges::mismatch(left, right);
  return one != left.end() && (other == right.end() || *one < *other);
}

bool readsOnly(const Expression& expression, const ColumnIndexes& columns) {
  return !anyPart(expression, [&](const Expression& part) {
    return part.isColumn() && !containsColumn(columns, part.column);
  });
}

Expressions referencesTo(const Schema& schema) { return referencesTo(schema, columnRange(0, schema.size())); }

Expressions referencesTo(const Schema& schema, const ColumnIndexes& columns) {
  Expressions references;
  for (const size_t column : columns) references.push_back(makeColumn(column, schema[column].type));
  return references;
}

std::vector<std::string> namesOf(const Schema& schema) {
  return namesOf(schema, columnRange(0, schema.size()));
}

std::vector<std::string> namesOf(const Schema& schema, const ColumnIndexes& columns) {
  std::vector<std::string> names;
  for (const size_t column : columns) names.push_back(schema[column].name);
  return names;
}

ExpressionPtr substitute(const ExpressionPtr& expression, const Expressions& values) {
  return transform(expression, [&](const ExpressionPtr& part) {
    if (!part->isColumn() || values[part->column] == nullptr) return part;
    const ExpressionPtr& value = values[part->column];
    return value->isColumn() ? makeColumn(value->column, value->type, part->span) : value;
  });
}

Expressions substitute(Expressions expressions, const Expressions& values) {
  for (ExpressionPtr& expression : expressions) expression = substitute(expression, values);
  return expressions;
}

std::optional<size_t> findExpression(const Expressions& list, const Expression& expression) {
  for (size_t i = 0; i < list.size(); ++i) {
    if (sameExpression(*list[i], expression)) return i;
  }
  return std::nullopt;
}

Expressions conjunctsOf(const ExpressionPtr& condition) {
  if (condition->isLiteral() && condition->literal.isTrue()) return {};
  if (!condition->isCallTo("AND")) return {condition};
  Expressions conjuncts;
  for (const ExpressionPtr& operand : condition->arguments) {
    for (ExpressionPtr& conjunct : conjunctsOf(operand)) conjuncts.push_back(std::move(conjunct));
  }
  return conjuncts;
}

Keys keysAfterShuffle(Keys keys, const ColumnIndexes& partition) {
  std::erase_if(keys, [&](const ColumnIndexes& key) { return !containsColumns(key, partition); });
  return keys;
}

ColumnIndexes firstKeyOf(const Keys& keys) {
  // A key is hashed as a set of bits, which are folded down to the four that choose among 16 buckets.
  const auto bucketOf = [](const ColumnIndexes& key) {
    constexpr size_t kSeed = 1234;
    size_t bucket = kSeed;
    for (const size_t column : key) bucket ^= size_t{1} << (column % 16);
    return bucket % 16;
  };
  return std::ranges::min(keys, {}, bucketOf);
}

Keys projectKeys(const Keys& keys, const Expressions& projections) {
  constexpr size_t kMostSpellings = 64;  // A column projected twice doubles the ways to spell a key.
  Keys projected;
  // Without a column that is passed on, Flink forgets even that there is one row at most.
  const auto passesColumn = [](const ExpressionPtr& value) {
    const Expression& source = value->isCallTo("CAST") ? *value->arguments[0] : *value;
    return source.isColumn() && carriesKey(*value, source.column);
  };
  if (std::ranges::none_of(projections, passesColumn)) return projected;
  for (const ColumnIndexes& key : keys) {
    Keys spellings(1);
    for (const size_t column : key) {
      Keys longer;
      for (size_t position = 0; position < projections.size() && longer.size() < kMostSpellings; ++position) {
        if (!carriesKey(*projections[position], column)) continue;
        for (const ColumnIndexes& start : spellings) longer.emplace_back(start).push_back(position);
      }
      spellings = std::move(longer);
    }
    for (ColumnIndexes& spelling : spellings) {
      std::ranges::sort(spelling);
      if (std::ranges::find(projected, spelling) == projected.end()) projected.push_back(std::move(spelling));
    }
  }
  return projected;
}

}  // namespace weir
