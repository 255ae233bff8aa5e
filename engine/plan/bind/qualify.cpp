#include "engine/plan/bind/qualify.h"

#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/expr/value_ranges.h"
#include "engine/functions/scalar_function.h"

namespace weir {
namespace {

constexpr std::string_view kAdvice = "select the OVER in a subquery, and test it with WHERE";

/// If a condition uses what an item computes, Flink tests it on the SELECT's result. It leaves the numbers of
/// the other columns as they were in FROM, so each of those reads the item that stands in its place.
class ConditionOnItems {
 public:
  ConditionOnItems(const Expressions& items, const LogicalOver& over, const BindContext& context)
      : items_(items), over_(over), width_(over.input()->columns.size()), context_(context) {}

  bool isComputedItem(const Expression& part) const {
    const bool computes =
        part.isColumn() ? part.column >= width_ : !part.isLiteral() && !part.isCallTo("FIELD");
    return computes && findExpression(items_, part);
  }

  ExpressionPtr read(const ExpressionPtr& part, bool isCompared) const {
    if (isComputedItem(*part)) return part;
    if (part->isColumn() && part->column < width_) return itemInPlaceOf(part, isCompared);
    if (part->isColumn()) requireColumnsInPlace(over_.calls[part->column - width_]);
    Expressions arguments = part->arguments;
    for (ExpressionPtr& argument : arguments) argument = read(argument, isComparison(*part));
    if (arguments == part->arguments) return part;
    return isComparison(*part)
               ? makeCall(part->function->name, std::move(arguments), *context_.session, part->span)
               : withArguments(*part, std::move(arguments));
  }

 private:
  bool isInPlace(size_t column) const {
    return column < items_.size() && items_[column]->isColumn() && items_[column]->column == column;
  }

  ExpressionPtr itemInPlaceOf(const ExpressionPtr& column, bool isCompared) const {
    if (isInPlace(column->column)) return column;
    const std::string mistake = fmt::format("Flink reads `{}` in this QUALIFY from column {} of the SELECT",
                                            over_.columns[column->column].name, column->column + 1);
    if (column->column >= items_.size())
      throwInvalid(column->span, mistake + ", which has fewer", std::string(kAdvice));
    const ExpressionPtr& item = items_[column->column];
    if (item->type != column->type && !(isCompared && item->type.isInteger() && column->type.isInteger())) {
      throwUnsupported(column->span, "a QUALIFY that tests both a computed item and a column of FROM",
                       fmt::format("{} (quirk qualify-reads-another-column); {}", mistake, kAdvice));
    }
    context_.warnings.push_back({mistake + " (quirk qualify-reads-another-column)", column->span.locate(),
                                 fmt::format("weir does the same; {}", kAdvice)});
    return item;
  }

  void requireColumnsInPlace(const OverCall& call) const {
    ColumnSet columns = ColumnSet::none(width_);
    addColumnsOf(call, columns);
    if (std::ranges::all_of(columns.list(), [&](size_t column) { return isInPlace(column); })) return;
    throwUnsupported(
        call.call.span, "a QUALIFY that tests both a computed item and an OVER of its own",
        fmt::format("Flink gives the OVER other columns (quirk qualify-reads-another-column); {}", kAdvice));
  }

  const Expressions& items_;
  const LogicalOver& over_;
  size_t width_;
  const BindContext& context_;
};

}  // namespace

ExpressionPtr asFlinkQualifies(const ExpressionPtr& condition, const Expressions& items,
                               const LogicalOver& over, const BindContext& context) {
  const ConditionOnItems onItems(items, over, context);
  if (anyPart(*condition, [&](const Expression& part) { return onItems.isComputedItem(part); }))
    return onItems.read(condition, false);
  // Here Flink puts the items and the condition into a list that past six entries takes only what it can
  // sort.
  constexpr size_t kMostItems = 5;
  if (items.size() > kMostItems) {
    throwInvalid(
        condition->span,
        fmt::format(
            "Flink's planner crashes on a QUALIFY with its own OVER, where more than {} columns are selected",
            kMostItems),
        std::string(kAdvice));
  }
  return condition;
}

}  // namespace weir
