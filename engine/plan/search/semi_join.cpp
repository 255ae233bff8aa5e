#include <algorithm>

#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/search/rules.h"

namespace weir {
namespace {

bool onlyCopies(const LogicalCalc& calc) {
  return std::ranges::all_of(calc.projections, [&](const ExpressionPtr& value) {
    return isPlainCopy(*value, calc.input()->columns);
  });
}

/// What a join's conditions read, once its left columns are `values` over a row of `width`.
Expressions followedBy(Expressions values, size_t width, const LogicalNode& right) {
  for (size_t column = 0; column < right.columns.size(); ++column)
    values.push_back(makeColumn(width + column, right.columns[column].type));
  return values;
}

}  // namespace

LogicalPtr belowInnerJoin(const LogicalJoin& semi) {
  if (!isSemiOrAnti(semi.kind)) return nullptr;
  const auto* calc = semi.input()->as<LogicalCalc>();
  if (calc != nullptr && !onlyCopies(*calc)) return nullptr;
  const auto* inner = (calc == nullptr ? semi.input() : calc->input())->as<LogicalJoin>();
  if (inner == nullptr || inner->kind != JoinKind::Inner || inner->right == Joining::Right::Versioned)
    return nullptr;

  const LogicalPtr& tested = semi.inputs[kRightSide];
  const size_t width = inner->columns.size();
  const Expressions values =
      followedBy(calc == nullptr ? referencesTo(inner->columns) : calc->projections, width, *tested);
  Joining moved = semi;
  moved.conditions = substitute(semi.conditions, values);
  ColumnSet read = ColumnSet::none(width + tested->columns.size());
  read.add(moved.conditions);
  const bool readsLeft = !read.slice(0, inner->leftWidth()).list().empty();
  const bool readsRight = !read.slice(inner->leftWidth(), width - inner->leftWidth()).list().empty();
  if (readsLeft == readsRight || read.slice(width, tested->columns.size()).list().empty()) return nullptr;

  const size_t side = readsLeft ? kLeftSide : kRightSide;
  const auto otherWidth = static_cast<ptrdiff_t>(inner->inputs[otherSide(side)]->columns.size());
  for (ExpressionPtr& condition : moved.conditions)
    condition = shiftColumns(condition, -otherWidth, readsLeft ? width : 0);
  LogicalNodes inputs = inner->inputs;
  inputs[side] = std::make_shared<LogicalJoin>(inputs[side], tested, std::move(moved), semi.span);
  const LogicalPtr joined = inner->withInputs(std::move(inputs));
  return calc == nullptr ? joined : calc->withInputs({joined});
}

LogicalPtr belowCopies(const LogicalJoin& semi) {
  const auto* calc = isSemiOrAnti(semi.kind) ? semi.input()->as<LogicalCalc>() : nullptr;
  if (calc == nullptr || !onlyCopies(*calc)) return nullptr;
  const auto [source, copies] = beforeProjections(*calc);
  if (!source) return nullptr;
  const LogicalPtr& tested = semi.inputs[kRightSide];
  Joining moved = semi;
  moved.conditions = substitute(semi.conditions, followedBy(copies, source->columns.size(), *tested));
  return project(std::make_shared<LogicalJoin>(source, tested, std::move(moved), semi.span), copies,
                 namesOf(semi.columns), calc->span);
}

}  // namespace weir
