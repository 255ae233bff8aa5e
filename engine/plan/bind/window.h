#pragma once

#include <string>
#include <string_view>

#include "engine/operators/window_spec.h"
#include "engine/plan/bind/expression.h"

// Legacy windows. The table functions are bound by bindTableFunction.
namespace weir {

/// GROUP BY TUMBLE(...), HOP(...) or SESSION(...).
struct LegacyWindow {
  WindowSpec spec;
  ExpressionPtr time;
  /// The function and its intervals as they were written, which TUMBLE_START and its kin must repeat.
  std::string spelling;
};

/// TUMBLE, HOP or SESSION.
bool isLegacyWindow(std::string_view name);
/// One of those, or one of their _START, _END, _ROWTIME and _PROCTIME.
bool isLegacyWindowFunction(std::string_view name);

LegacyWindow bindLegacyWindow(const ast::Call& call, Span span, ExpressionBinder& binder);

/// What a call such as TUMBLE_START asks of `window`. `from` binds its time column.
WindowProperty bindLegacyWindowProperty(const ast::Call& call, Span span, const LegacyWindow& window,
                                        ExpressionBinder& from);

/// For a legacy window function anywhere but in a query that groups by its window.
[[noreturn]] void refuseLegacyWindowCall(const ast::Call& call, Span span);

/// The length of a window or a frame, as a literal if it is constant.
ExpressionPtr bindLength(const ast::Expr& length, ExpressionBinder& binder);
/// The length of a constant interval of days to seconds.
int64_t bindWindowIntervalMs(const ast::Expr& interval, ExpressionBinder& binder);

/// Completes `spec` for windows over `time`, which must be a timestamp.
WindowSpec windowOver(WindowSpec spec, const Column& time, Span timeSpan, const Session& session);

}  // namespace weir
