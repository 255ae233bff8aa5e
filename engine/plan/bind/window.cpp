#include "engine/plan/bind/window.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/expr/runtime_mode.h"
#include "engine/expr/simplify.h"
#include "engine/plan/time_attributes.h"

namespace weir {
namespace {

std::string_view windowNameOf(std::string_view function) { return function.substr(0, function.find('_')); }

std::string spellingOf(const ast::Call& call, ExpressionBinder& binder) {
  std::string spelling(windowNameOf(call.name));
  for (size_t i = 1; i < call.arguments.size(); ++i) {
    const auto* literal = std::get_if<ast::Literal>(&call.arguments[i]->node);
    spelling += literal == nullptr
                    ? toSql(*binder.bind(*call.arguments[i]), {})
                    : fmt::format(" '{}' {} {}", literal->text, literal->units.first, literal->units.last);
  }
  return spelling;
}

}  // namespace

bool isLegacyWindow(std::string_view name) { return name == "TUMBLE" || name == "HOP" || name == "SESSION"; }

bool isLegacyWindowFunction(std::string_view name) {
  const std::string_view suffix = name.substr(windowNameOf(name).size());
  return isLegacyWindow(windowNameOf(name)) && (suffix.empty() || suffix == "_START" || suffix == "_END" ||
                                                suffix == "_ROWTIME" || suffix == "_PROCTIME");
}

ExpressionPtr bindLength(const ast::Expr& length, ExpressionBinder& binder) {
  ExpressionPtr value = simplify(binder.bindValue(length), binder.session());
  const auto* literal = std::get_if<ast::Literal>(&length.node);
  if (literal == nullptr || literal->units.first != "WEEK") return value;
  binder.context.statement.warnings.push_back(
      {"Flink reads INTERVAL '1' WEEK as one hour (quirk week-and-quarter-intervals-are-short)",
       length.span.locate(), "weir does the same; write INTERVAL '7' DAY"});
  return value->arguments[0];  // Without the mark that would warn on each row.
}

int64_t bindWindowIntervalMs(const ast::Expr& interval, ExpressionBinder& binder) {
  const ExpressionPtr length = bindLength(interval, binder);
  if (length->type.kind == TypeKind::IntervalYearMonth) {
    throwInvalid(interval.span, "a window cannot be measured in months or years",
                 "use SECOND, MINUTE, HOUR or DAY; for calendar months, GROUP BY DATE_FORMAT(ts, 'yyyy-MM')");
  }
  if (length->type.kind != TypeKind::IntervalDayTime || !length->isLiteral() || length->literal.isNull()) {
    throwInvalid(interval.span, "a window's length must be a constant interval",
                 "write it as INTERVAL '1' MINUTE");
  }
  return length->literal.asInteger();
}

WindowSpec windowOver(WindowSpec spec, const Column& time, Span timeSpan, const Session& session) {
  if (!time.type.isTimestamp()) {
    throwInvalid(
        timeSpan, fmt::format("a window needs a timestamp, but this is {}", time.type.toString()),
        "compute one in the table, as in ts AS TO_TIMESTAMP_LTZ(epoch_ms, 3), and declare its WATERMARK");
  }
  spec.onEventTime = time.time != TimeAttribute::ProcessingTime;
  if (time.type.kind == TypeKind::TimestampLtz) spec.zone = session.zone;
  return spec;
}

LegacyWindow bindLegacyWindow(const ast::Call& call, Span span, ExpressionBinder& binder) {
  const bool hops = call.name == "HOP";
  const size_t count = hops ? 3 : 2;
  if (call.arguments.size() == count + 1) {
    throwInvalid(call.arguments.back()->span, "a legacy window cannot be aligned",
                 "the window table functions take an offset");
  }
  if (call.arguments.size() != count) {
    throwInvalid(span, hops ? "HOP takes a time column, a slide and a size"
                            : call.name + " takes a time column and an interval");
  }
  WindowSpec spec{.kind = hops                    ? WindowSpec::Kind::Hop
                          : call.name == "TUMBLE" ? WindowSpec::Kind::Tumble
                                                  : WindowSpec::Kind::Session,
                  .sizeMs = bindWindowIntervalMs(*call.arguments.back(), binder),
                  .stepMs = hops ? bindWindowIntervalMs(*call.arguments[1], binder) : 0,
                  .span = span};
  const ExpressionPtr time = binder.bindValue(*call.arguments[0]);
  const Column timeColumn{"", time->type, nominalTimeOf(*time, binder.plan->columns)};
  const auto holdsTimeAttribute = [&](const Expression& part) {
    return part.type.children && std::ranges::any_of(part.arguments, [&](const ExpressionPtr& item) {
             return nominalTimeOf(*item, binder.plan->columns) != TimeAttribute::None;
           });
  };
  if (timeColumn.time == TimeAttribute::None && anyPart(*time, holdsTimeAttribute))
    throwUnsupported(time->span, "a window over a time that is taken out of a collection or a ROW");
  return {windowOver(spec, timeColumn, call.arguments[0]->span, binder.session()), time,
          spellingOf(call, binder)};
}

WindowProperty bindLegacyWindowProperty(const ast::Call& call, Span span, const LegacyWindow& window,
                                        ExpressionBinder& from) {
  if (call.arguments.empty() || spellingOf(call, from) != window.spelling ||
      !sameExpression(*from.bindValue(*call.arguments[0]), *window.time)) {
    refuseLegacyWindowCall(call, span);
  }
  if (isBatch(from.session()) && window.time->type.kind == TypeKind::TimestampLtz) {
    throwInvalid(span, fmt::format("in batch mode, Flink has no {} for a TIMESTAMP_LTZ", call.name),
                 "use a window table function, or CAST the time to TIMESTAMP");
  }
  if (call.name.ends_with("_START")) return WindowProperty::Start;
  if (call.name.ends_with("_END")) return WindowProperty::End;
  if (isLegacyWindow(call.name)) {
    throwUnsupported(span, "selecting the window itself",
                     fmt::format("select {}_START or {}_END", call.name, call.name));
  }
  if (call.name.ends_with("_ROWTIME") && !window.spec.onEventTime) {
    throwInvalid(span, "a processing-time window has no event time");
  }
  if (call.name.ends_with("_PROCTIME") && window.spec.onEventTime) {
    throwUnsupported(span, "the processing time of an event-time window");
  }
  return WindowProperty::Time;
}

void refuseLegacyWindowCall(const ast::Call& call, Span span) {
  if (isLegacyWindow(call.name))
    throwInvalid(span, fmt::format("{} belongs in GROUP BY or in FROM", call.name));
  throwInvalid(
      span, fmt::format("{} has no matching {} in GROUP BY", call.name, windowNameOf(call.name)),
      "the two must have the same arguments, spelt the same way: '60' SECOND does not match '1' MINUTE");
}

}  // namespace weir
