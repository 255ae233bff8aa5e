#include "engine/plan/stream/window_function.h"

#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/operators/window/window_function.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/translate.h"

namespace weir {

StreamWindowFunction::StreamWindowFunction(StreamPtr source, Windowing windowing, ColumnIndexes partitionKeys)
    : ForwardingNode("WindowTableFunction", {std::move(source)}, windowing.spec.span),
      windowing(std::move(windowing)) {
  const auto& [spec, timeColumn] = this->windowing;
  requireTimeAttribute(*input(), timeColumn, std::string(nameOf(spec.kind)), span);
  const size_t width = columns.size();
  for (Column& column : windowColumns(columns[timeColumn])) columns.push_back(std::move(column));
  window = {spec, {width}, {width + 1}, {width + 2}, std::move(partitionKeys), columns[timeColumn].type};
  upsertKeys.clear();
  if (spec.onEventTime) watermarkUse = WatermarkUse::Batched;
}

void StreamWindowFunction::requireDistinctNames() const {
  if (!repeatsWindowTime) return;
  throwInvalid(span,
               "Flink's planner crashes on this window function over another one's window_time, as only some "
               "columns of its table are used",
               "let the table select just the columns that are used");
}

size_t StreamWindowFunction::addTo(JobBuilder& builder) const {
  requireDistinctNames();
  const auto& [spec, timeColumn] = windowing;
  OperatorPlan plan{.details = {fmt::format("window: {} on {}", toSql(spec), columns[timeColumn].name)},
                    .create = windowFunction({spec, timeColumn, window->partitionKeys}),
                    .notedColumns = {timeColumn}};
  if (spec.kind == WindowSpec::Kind::Session) {
    plan.details.push_back(listDetail("partition by", namesOf(columns, window->partitionKeys)));
    plan.state = "the rows of each session, until it closes";
    plan.partitionedBy = {window->partitionKeys};
  }
  return builder.addOperator(*this, std::move(plan));
}

std::string toSql(const WindowSpec& window) {
  std::string text = fmt::format("{}(", nameOf(window.kind));
  if (window.stepMs != 0) text += fmt::format("every {}, ", durationText(window.stepMs));
  text += fmt::format("{} {}", window.kind == WindowSpec::Kind::Session ? "gap" : "size",
                      durationText(window.sizeMs));
  if (window.offsetMs != 0) text += ", offset " + durationText(window.offsetMs);
  if (!window.zone.isUtc()) text += ", in " + window.zone.name();
  return text + (window.onEventTime ? ")" : ", processing time)");
}

StreamPtr translateWindowFunction(const LogicalWindowFunction& function, const StreamContext& context) {
  const auto node = std::make_shared<StreamWindowFunction>(translate(*function.input(), context),
                                                           function.windowing, function.partitionKeys);
  node->repeatsWindowTime = function.repeatsWindowTime;
  // Flink never derives this node's type anew, so what has lost its time attribute below has it again.
  for (size_t column = 0; column < node->columns.size(); ++column)
    node->columns[column].time = function.columns[column].time;
  return node;
}

}  // namespace weir
