#include "engine/plan/stream/calc.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/expr/coercion.h"
#include "engine/expr/missing_item.h"
#include "engine/functions/operators/quirk_marker.h"
#include "engine/functions/scalar_function.h"
#include "engine/operators/calc.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/translate.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

ColumnIndexes copiesOf(const ColumnIndexes& columns, const Expressions& projections) {
  ColumnIndexes copies;
  for (size_t i = 0; i < projections.size(); ++i) {
    if (projections[i]->isColumn() && containsColumn(columns, projections[i]->column)) copies.push_back(i);
  }
  return copies;
}

std::optional<WindowColumns> projectWindow(const WindowColumns& window, const Expressions& projections) {
  ColumnIndexes partitionKeys;
  bool repeatsKey = window.repeatsPartitionKey;
  for (const size_t key : window.partitionKeys) {
    const ColumnIndexes copies = copiesOf({key}, projections);
    if (copies.empty()) return std::nullopt;
    partitionKeys.push_back(copies.front());
    repeatsKey |= copies.size() > 1;
  }
  return WindowColumns{window.spec,
                       copiesOf(window.starts, projections),
                       copiesOf(window.ends, projections),
                       copiesOf(window.times, projections),
                       partitionKeys,
                       window.timeType,
                       repeatsKey};
}

void checkWatermarkCalls(const Expressions& expressions, const Schema& input) {
  for (const ExpressionPtr& expression : expressions) {
    checkWatermarkCalls(expression->arguments, input);
    if (expression->isCallTo("SOURCE_WATERMARK")) {
      throwInvalid(expression->span, "SOURCE_WATERMARK() can stand only in a table's WATERMARK clause");
    }
    if (expression->isCallTo("CURRENT_WATERMARK") &&
        nominalTimeOf(*expression->arguments[0], input) != TimeAttribute::EventTime) {
      throwInvalid(expression->span, "CURRENT_WATERMARK needs an event-time attribute",
                   "declare a WATERMARK FOR the column in its table, and pass it on untouched");
    }
  }
}

bool onlyPicksColumns(const Expressions& conditions, const Expressions& projections) {
  return conditions.empty() && std::ranges::all_of(projections, &Expression::isColumn);
}

bool isStamp(const Expression& value, const StreamNode& input) {
  if (!value.type.isTimestamp()) return false;
  if (value.isCallTo("CAST")) {
    const Expression& time = *value.arguments[0];
    return timeAttributeOf(time, input.columns) == TimeAttribute::ProcessingTime || isStamp(time, input);
  }
  if (!value.isColumn())
    return value.arguments.empty() && !isDeterministic(value) && !value.isCallTo("PROCTIME");
  const auto* calc = input.as<StreamCalc>();
  return calc != nullptr && isStamp(*calc->projections[value.column], *calc->input());
}

/// With a FILTER, LISTAGG of a NOT NULL text can be NULL although its type is not. It stays so until a
/// projection copies it.
bool isFilteredList(size_t column, const LogicalNode& node) {
  if (const auto* aggregate = node.as<LogicalAggregate>()) {
    if (column < aggregate->firstResultColumn()) return false;
    const AggregateCall& call = aggregate->calls[column - aggregate->firstResultColumn()];
    return call.filter && call.name() == "LISTAGG";
  }
  if (node.inputs.empty() || (node.as<LogicalCalc>() != nullptr && !node.as<LogicalCalc>()->onlyRenames()))
    return false;
  const size_t width = node.input()->columns.size();
  if (column >= width) return node.inputs.size() > 1 && isFilteredList(column - width, *node.inputs.back());
  const auto hasIt = [&](const LogicalPtr& input) { return isFilteredList(column, *input); };
  return node.as<LogicalUnion>() != nullptr ? std::ranges::any_of(node.inputs, hasIt) : hasIt(node.input());
}

/// Where a column of a NOT NULL type is NULL after all, Flink's projection writes the type's filler.
Expressions withFillers(const LogicalCalc& calc, const StreamContext& context) {
  Expressions values = calc.projections;
  // Flink has no projection here.
  if (calc.onlyRenames()) return values;
  for (ExpressionPtr& value : values) {
    if (value->type.nullable || fillerOf(value->type).isNull()) continue;
    const std::optional<BoundQuirk> quirk = value->isColumn() && isFilteredList(value->column, *calc.input())
                                                ? BoundQuirk::FilteredListIsEmpty
                                                : findHiddenNull(*value);
    if (quirk) value = fillerIfNull(value, *quirk, context.session);
  }
  return values;
}

}  // namespace

StreamCalc::StreamCalc(StreamPtr source, Expressions conditions, Expressions projections,
                       const std::vector<std::string>& names, Span span)
    : ForwardingNode("Calc", {std::move(source)}, span),
      conditions(std::move(conditions)),
      projections(std::move(projections)) {
  columns = projectedSchema(this->projections, names, input()->columns);
  upsertKeys = projectKeys(input()->upsertKeys, this->projections);
  if (window) window = projectWindow(*window, this->projections);
}

/// Without -U, a row whose update fails the filter would stay in the sink. Only its key cannot change.
bool StreamCalc::canOmitUpdatesBefore() const {
  const Keys& keys = input()->upsertKeys;
  const auto testsKeyOnly = [&](const ExpressionPtr& condition) {
    return !keys.empty() && readsOnly(*condition, firstKeyOf(keys));
  };
  return std::ranges::all_of(conditions, testsKeyOnly) && ForwardingNode::canOmitUpdatesBefore();
}

size_t StreamCalc::addTo(JobBuilder& builder) const {
  const Schema& source = input()->columns;
  const Expressions timed = readingClock(projections, source, *builder.session);
  CalcSpec spec{.conditions = builder.compile(readingClock(conditions, source, *builder.session))};
  std::vector<std::string> items;
  for (size_t i = 0; i < projections.size(); ++i) {
    const Expression& value = *projections[i];
    if (value.isColumn()) {
      spec.outputs.push_back({value.column, nullptr});
    } else {
      const bool isPlaceholder = columns[i].time == TimeAttribute::ProcessingTime;
      spec.outputs.push_back(
          {0, builder.compile(*(isPlaceholder ? makeLiteral(Value(), value.type) : timed[i]))});
    }
    items.push_back(toSql(value, source));
    if (items.back() != columns[i].name) items.back() += " AS " + columns[i].name;
  }
  OperatorPlan plan{.details = {listDetail("select", items)}};
  for (size_t i = 0; i < conditions.size(); ++i)
    plan.conditions.push_back({toSql(*conditions[i], source), conditions[i]->span, spec.conditions[i]});
  for (const ExpressionPtr& value : projections)
    plan.copies.push_back(value->isColumn() ? std::optional(value->column) : std::nullopt);
  plan.noteColumns(projections);
  plan.noteColumns(conditions);
  plan.create = calcOperator(std::move(spec));
  if (!conditions.empty()) plan.details.push_back("where: " + toSql(conditions, source));
  return builder.addOperator(*this, std::move(plan));
}

StreamPtr makeCalc(StreamPtr input, Expressions conditions, Expressions projections,
                   const std::vector<std::string>& names, Span span) {
  const auto* lower = input->as<StreamCalc>();
  if (lower != nullptr && onlyPicksColumns(lower->conditions, lower->projections)) {
    return makeCalc(lower->input(), substitute(std::move(conditions), lower->projections),
                    substitute(std::move(projections), lower->projections), names, span);
  }
  const auto columnOf = [](const ExpressionPtr& value) { return value->column; };
  if (onlyPicksColumns(conditions, projections) && names == namesOf(input->columns) &&
      std::ranges::equal(projections, columnRange(0, names.size()), {}, columnOf)) {
    return input;
  }
  return std::make_shared<StreamCalc>(std::move(input), std::move(conditions), std::move(projections), names,
                                      span);
}

StreamPtr filtered(const StreamPtr& input, const Expressions& conditions) {
  if (conditions.empty()) return input;
  return makeCalc(input, conditions, referencesTo(input->columns), namesOf(input->columns),
                  conditions.front()->span);
}

StreamPtr rearrange(const StreamPtr& input, const ColumnIndexes& columns,
                    const std::vector<std::string>& names) {
  return makeCalc(input, {}, referencesTo(input->columns, columns), names);
}

StreamPtr materializeTime(const StreamPtr& input, const ColumnIndexes& columns) {
  Expressions values = referencesTo(input->columns);
  bool changes = false;
  for (const size_t column : columns) {
    if (input->columns[column].time == TimeAttribute::None) continue;
    values[column] = makeExplicitCast(values[column], values[column]->type, {});
    changes = true;
  }
  return changes ? makeCalc(input, {}, std::move(values), namesOf(input->columns)) : input;
}

StreamPtr materializeProcessingTime(const StreamPtr& input, ColumnIndexes columns) {
  std::erase_if(columns,
                [&](size_t column) { return input->columns[column].time != TimeAttribute::ProcessingTime; });
  return materializeTime(input, columns);
}

bool stampsEachChange(const StreamNode& node) {
  const auto* calc = node.as<StreamCalc>();
  return calc != nullptr && !node.changelog.isInsertOnly() &&
         std::ranges::any_of(calc->projections,
                             [&](const ExpressionPtr& value) { return isStamp(*value, *calc->input()); });
}

Expressions readingClock(Expressions expressions, const Schema& input, const Session& session) {
  Expressions clocks;
  for (const Column& column : input) {
    clocks.push_back(column.time == TimeAttribute::ProcessingTime ? makeCall("PROCTIME", {}, session)
                                                                  : nullptr);
  }
  return substitute(std::move(expressions), clocks);
}

StreamPtr translateCalc(const LogicalCalc& calc, const StreamContext& context) {
  checkWatermarkCalls(calc.conditions, calc.input()->columns);
  checkWatermarkCalls(calc.projections, calc.input()->columns);
  const LogicalCalc filled(calc.input(), calc.conditions, withFillers(calc, context), namesOf(calc.columns),
                           calc.span);
  if (const auto* scan = calc.input()->as<LogicalScan>()) return translateScan(*scan, &filled, context);
  return makeCalc(translate(*calc.input(), context), calc.conditions, filled.projections,
                  namesOf(calc.columns), calc.span);
}

}  // namespace weir
