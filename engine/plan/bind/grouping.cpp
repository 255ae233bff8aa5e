#include "engine/plan/bind/grouping.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/expr/runtime_mode.h"
#include "engine/functions/scalar_function.h"

namespace weir {
namespace {

constexpr size_t kMostGroupingSets = 4096;
using Sets = std::vector<ColumnIndexes>;

class SetExpander {
 public:
  SetExpander(Grouping& grouping, ExpressionBinder& binder) : grouping_(grouping), binder_(binder) {}

  /// Every way to take one set from each item.
  Sets product(const std::vector<ast::Grouping>& items) {
    Sets sets(1);
    for (const ast::Grouping& item : items) sets = cross(sets, expand(item), item.span);
    return sets;
  }

 private:
  static void checkCount(size_t count, Span span) {
    if (count <= kMostGroupingSets) return;
    throwUnsupported(span, fmt::format("this GROUP BY has more than {} grouping sets", kMostGroupingSets));
  }

  static Sets cross(const Sets& left, const Sets& right, Span span) {
    checkCount(left.size() * right.size(), span);
    Sets sets;
    for (const ColumnIndexes& one : left) {
      for (const ColumnIndexes& other : right)
        std::ranges::set_union(one, other, std::back_inserter(sets.emplace_back()));
    }
    return sets;
  }

  ColumnIndexes key(const ast::Expr& expression) {
    const auto* call = std::get_if<ast::Call>(&expression.node);
    if (call != nullptr && isLegacyWindow(call->name)) {
      if (grouping_.window) throwInvalid(expression.span, "a GROUP BY can have only one window");
      grouping_.window = bindLegacyWindow(*call, expression.span, binder_);
      return {};
    }
    const ExpressionPtr value = binder_.bindValue(expression);
    const size_t position = findExpression(grouping_.keys, *value).value_or(grouping_.keys.size());
    if (position == grouping_.keys.size()) grouping_.keys.push_back(value);
    grouping_.spellings.emplace_back(&expression, position);
    return {position};
  }

  Sets expand(const ast::Grouping& item) {
    if (item.kind == ast::Grouping::Kind::Value) return {key(*item.value)};
    if (item.kind == ast::Grouping::Kind::List) return product(item.parts);
    Sets sets(item.kind == ast::Grouping::Kind::Sets ? 0 : 1);
    for (const ast::Grouping& part : item.parts) {
      Sets more = expand(part);
      if (item.kind == ast::Grouping::Kind::Rollup) more = cross({sets.back()}, more, item.span);
      if (item.kind == ast::Grouping::Kind::Cube) more = cross(sets, more, item.span);
      sets.insert(sets.end(), more.begin(), more.end());
      checkCount(sets.size(), item.span);
    }
    return sets;
  }

  Grouping& grouping_;
  ExpressionBinder& binder_;
};

/// Flink groups once more for the sets that come a second time, and so on. It cannot group by one set alone
/// that lacks a key.
bool repeatsOneSetAlone(const Grouping& grouping) {
  std::map<ColumnIndexes, size_t> counts;
  size_t most = 0;
  for (const ColumnIndexes& set : grouping.sets) most = std::max(most, ++counts[set]);
  std::erase_if(counts, [&](const auto& count) { return count.second < most; });
  return counts.size() == 1 && counts.begin()->first.size() < grouping.keys.size();
}

ExpressionPtr bigintLiteral(size_t number) {
  return makeLiteral(Value::integer(static_cast<int64_t>(number)), DataType::of(TypeKind::BigInt));
}

}  // namespace

Grouping bindGrouping(const std::vector<ast::Grouping>& items, ExpressionBinder& binder) {
  Grouping grouping;
  grouping.sets = SetExpander(grouping, binder).product(items);
  std::ranges::sort(grouping.sets, setPrecedes);
  if (grouping.sets.size() > 1 && grouping.window) {
    throwInvalid(grouping.window->spec.span,
                 "a legacy window cannot be combined with ROLLUP, CUBE or GROUPING SETS",
                 "use the window table function: FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), ...))");
  }
  if (grouping.sets.size() > 1 && grouping.keys.size() >= 64) {
    throwInvalid(items[0].span, "grouping sets can have at most 63 keys");
  }
  if (repeatsOneSetAlone(grouping)) {
    if (isBatch(binder.session())) {
      throwUnsupported(items[0].span, "a grouping set that comes more often than the others, in batch mode",
                       "Flink groups its repeats by all the keys; list each set once");
    }
    throwInvalid(items[0].span,
                 "Flink cannot plan this GROUP BY, as one of its grouping sets comes more than once",
                 "list each set once; a key before a ROLLUP need not be in it too");
  }
  return grouping;
}

bool isGroupingFunction(std::string_view name) {
  return name == "GROUPING" || name == "GROUPING_ID" || name == "GROUP_ID";
}

ExpressionPtr bindGroupingFunction(const ast::Call& call, Span span, const Grouping& grouping,
                                   const ExpressionPtr& setNumber, ExpressionBinder& from) {
  const bool countsRepeats = call.name == "GROUP_ID";
  if (call.arguments.empty() != countsRepeats) {
    throwInvalid(span,
                 countsRepeats ? "GROUP_ID takes no arguments" : call.name + " takes keys of the GROUP BY");
  }
  ColumnIndexes asked;
  for (const ast::ExprPtr& argument : call.arguments) {
    const std::optional<size_t> position = findExpression(grouping.keys, *from.bindValue(*argument));
    if (!position) throwInvalid(argument->span, fmt::format("{} takes only keys of the GROUP BY", call.name));
    asked.push_back(*position);
  }
  Expressions branches;
  size_t repeat = 0;
  for (size_t set = 0; set < grouping.sets.size(); ++set) {
    repeat = set > 0 && grouping.sets[set] == grouping.sets[set - 1] ? repeat + 1 : 0;
    size_t rolledUp = 0;
    for (const size_t position : asked)
      rolledUp = rolledUp << 1 | !containsColumn(grouping.sets[set], position);
    if (set + 1 < grouping.sets.size())
      branches.push_back(makeCall("=", {setNumber, bigintLiteral(set)}, from.session()));
    branches.push_back(bigintLiteral(countsRepeats ? repeat : rolledUp));
  }
  return branches.size() == 1 ? branches[0] : makeCall("CASE", std::move(branches), from.session(), span);
}

}  // namespace weir
