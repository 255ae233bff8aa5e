#include <fmt/core.h>

#include <algorithm>

#include "engine/connectors/connector.h"
#include "engine/expr/simplify.h"
#include "engine/plan/bind/expression.h"
#include "engine/plan/bind/join.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/scan.h"

// FOR SYSTEM_TIME AS OF.
namespace weir {
namespace {

void checkLookupTable(const LogicalNode& right, const BindContext& context, Span span) {
  const LogicalNode* node = &right;
  bool filtered = false;
  for (; node->as<LogicalCalc>() != nullptr || node->as<LogicalWatermark>() != nullptr;
       node = node->input().get())
    filtered |= node->as<LogicalCalc>() != nullptr && !node->as<LogicalCalc>()->conditions.empty();
  const auto* scan = node->as<LogicalScan>();
  if (scan == nullptr || !describeSource(*scan->table, context.warnings).looksUp) {
    throwInvalid(span,
                 "as of a processing time, Flink can join only a table that it can look rows up in, such as "
                 "a 'jdbc' one",
                 "to join a changelog by versions, give both tables a WATERMARK and use the event time here");
  }
  if (scan->table->watermark) {
    throwInvalid(span,
                 fmt::format("`{}` cannot be looked up, because it has a WATERMARK", scan->table->name.name),
                 "remove the WATERMARK, or join as of an event time");
  }
  if (filtered)
    throwUnsupported(span, "a lookup join with a view that has a WHERE", "move the condition into ON");
}

size_t versionTimeOf(const LogicalNode& right, const Column& probeTime, Span span) {
  const Schema& columns = right.columns;
  if (std::ranges::count(columns, TimeAttribute::EventTime, &Column::time) != 1) {
    throwInvalid(
        span,
        "as of an event time, the right table needs one event-time attribute, to tell when each version "
        "began",
        "declare a WATERMARK in it; or, to look rows up in a database, use a PROCTIME() column here");
  }
  const auto time = std::ranges::find(columns, TimeAttribute::EventTime, &Column::time);
  if (time->type.kind != probeTime.type.kind) {
    throwInvalid(span, fmt::format("`{}` and `{}` must both be TIMESTAMP or both TIMESTAMP_LTZ",
                                   probeTime.name, time->name));
  }
  return static_cast<size_t>(time - columns.begin());
}

}  // namespace

void chooseSnapshot(const ast::Expr& asOf, ExpressionBinder& left, const LogicalNode& right, Joining& joining,
                    Span span) {
  const ExpressionPtr time = left.bindValue(asOf);
  if (isDeterministic(*time) && !anyPart(*time, &Expression::isColumn))
    throwUnsupported(asOf.span, "reading a table as it was at a fixed time");
  const Column column = time->isColumn() ? left.plan->columns[time->column] : Column();
  if (column.time == TimeAttribute::None) {
    throwInvalid(asOf.span, "FOR SYSTEM_TIME AS OF needs a time attribute of the left table",
                 "for a lookup join, give that table a column such as `pt AS PROCTIME()` and name it here");
  }
  requireInnerOrLeft(joining.kind, "FOR SYSTEM_TIME AS OF", span);
  if (column.time == TimeAttribute::ProcessingTime) {
    checkLookupTable(right, left.context.statement, span);
    joining.right = Joining::Right::LookedUp;
  } else {
    const Session& session = left.session();
    if (simplifyCondition(allOf(joining.conditions, session), session)->isLiteral())
      throwInvalid(span, "a temporal join needs a key, but this condition is the same for all rows");
    joining.right = Joining::Right::Versioned;
    joining.timeColumns = {time->column, versionTimeOf(right, column, span)};
  }
}

}  // namespace weir
