#include "engine/plan/bind/over_window.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/expr/runtime_mode.h"
#include "engine/expr/simplify.h"
#include "engine/functions/aggregates/over_functions.h"
#include "engine/plan/bind/window.h"

namespace weir {
namespace {

const ast::WindowSpec& windowNamed(const ast::Identifier& name, const ast::Select& select) {
  std::vector<std::string> names;
  for (const auto& [candidate, window] : select.windows) {
    if (candidate.text == name.text) return window;
    names.push_back(candidate.text);
  }
  throwInvalid(name.span, fmt::format("no WINDOW clause defines `{}`", name.text),
               didYouMean(name.text, names));
}

/// The window, with what it takes from those that it builds on.
ast::WindowSpec resolveWindow(ast::WindowSpec window, const ast::Select& select) {
  for (size_t depth = 0; window.base; ++depth) {
    const ast::Identifier name = *window.base;
    if (depth > select.windows.size())
      throwInvalid(name.span, fmt::format("the window `{}` builds on itself", name.text));
    const ast::WindowSpec& base = windowNamed(name, select);
    const bool isBareName = window.span.begin == name.span.begin;
    if (!window.partitionBy.empty() || (!window.orderBy.empty() && !base.orderBy.empty()) ||
        (base.frame && !isBareName)) {
      throwInvalid(window.span, fmt::format("this window cannot build on `{}`", name.text),
                   "it may add an ORDER BY and a frame, where the other has neither");
    }
    if (window.frame && window.frame->lower.offset) {
      throwUnsupported(window.span, "a bounded frame in a window that builds on another",
                       "Flink ignores the bound; write the whole window in one place");
    }
    window.span = base.span;
    window.base = base.base;
    window.partitionBy = base.partitionBy;
    if (window.orderBy.empty()) window.orderBy = base.orderBy;
    if (!window.frame) window.frame = base.frame;
  }
  return window;
}

int64_t bindPreceding(const ast::Expr& offset, bool countsRows, const DataType& orderType,
                      ExpressionBinder& binder) {
  const ExpressionPtr value = bindLength(offset, binder);
  if (!value->isLiteral() || value->literal.isNull())
    throwInvalid(offset.span, "the bound of a frame must be a constant");
  if (countsRows || orderType.isNumber()) {
    const bool isWrittenOut = std::holds_alternative<ast::Literal>(offset.node);
    if (value->type.isNumber() && !value->type.isInteger() && !(countsRows && isWrittenOut))
      throwUnsupported(offset.span,
                       fmt::format("a frame whose bound is {}", value->type.withNullable(true).toString()),
                       "write a whole number");
    if (!value->type.isInteger() || (countsRows && value->literal.asInteger() < 0))
      throwInvalid(offset.span, "this frame reaches back a whole number, of 0 or more");
  } else if (value->type.kind != TypeKind::IntervalDayTime) {
    throwInvalid(offset.span, "a RANGE of time reaches back an INTERVAL of days or less",
                 "write it as INTERVAL '5' MINUTE");
  }
  if (value->literal.asInteger() < 0) throwUnsupported(offset.span, "a RANGE that reaches back less than 0");
  return value->literal.asInteger();
}

/// How far after the current row the bound lies. Empty for UNBOUNDED.
std::optional<int64_t> bindBound(const ast::FrameBound& bound, bool countsRows, const DataType& orderType,
                                 ExpressionBinder& binder) {
  using enum ast::FrameBound::Kind;
  if (!bound.offset) return bound.kind == CurrentRow ? std::optional<int64_t>(0) : std::nullopt;
  if (!countsRows && !orderType.isInteger()) {
    throwUnsupported(bound.offset->span, fmt::format("a RANGE of {} in batch mode", orderType.toString()));
  }
  return bindPreceding(*bound.offset, countsRows, orderType, binder) * (bound.kind == Preceding ? -1 : 1);
}

OverFrame bindBatchFrame(const ast::Frame& frame, Span span, const DataType& orderType,
                         ExpressionBinder& binder) {
  using enum ast::FrameBound::Kind;
  if (frame.lower.kind > frame.upper.kind || frame.lower.kind == UnboundedFollowing ||
      frame.upper.kind == UnboundedPreceding) {
    throwInvalid(span, "this frame ends before it starts");
  }
  const std::optional<int64_t> start = bindBound(frame.lower, frame.rows, orderType, binder);
  return {frame.rows, start ? std::optional(-*start) : std::nullopt,
          bindBound(frame.upper, frame.rows, orderType, binder)};
}

OverFrame bindFrame(const ast::Frame& frame, Span span, const DataType& orderType, ExpressionBinder& binder) {
  using enum ast::FrameBound::Kind;
  if (isBatch(binder.session())) return bindBatchFrame(frame, span, orderType, binder);
  if (frame.upper.kind != CurrentRow ||
      (frame.lower.kind != Preceding && frame.lower.kind != UnboundedPreceding)) {
    throwInvalid(span, "on a stream, a frame must start at PRECEDING and end at CURRENT ROW",
                 "for the rows before this one, take its own value off the result");
  }
  if (frame.lower.kind == UnboundedPreceding) return {frame.rows, std::nullopt};
  return {frame.rows, bindPreceding(*frame.lower.offset, frame.rows, orderType, binder)};
}

bool contains(const ast::Expr& expression, const ast::Call& call) {
  return std::get_if<ast::Call>(&expression.node) == &call ||
         std::ranges::any_of(childrenOf(expression),
                             [&](const ast::Expr* child) { return contains(*child, call); });
}

/// The item of the SELECT that `key` names, or else `key`.
const ast::Expr& selectedAs(const ast::Expr& key, const ast::Select& select) {
  const auto* path = std::get_if<ast::Path>(&key.node);
  if (path == nullptr || path->parts.size() != 1) return key;
  const auto item = std::ranges::find_if(select.items, [&](const ast::NamedExpr& candidate) {
    return candidate.name && candidate.name->text == path->parts[0].text;
  });
  return item == select.items.end() ? key : *item->value;
}

}  // namespace

OverWindow bindOverWindow(const ast::Call& call, const ast::Select& select, ExpressionBinder& binder,
                          ColumnAppender& inputs) {
  const ast::WindowSpec written = resolveWindow(*call.over, select);
  const bool seesItems = select.qualify && contains(*select.qualify, call);
  const auto bindKey = [&](const ast::Expr& key) {
    return simplify(binder.bindValue(seesItems ? selectedAs(key, select) : key), binder.session());
  };
  OverWindow window{.frame = {.countsRows = call.name == "ROW_NUMBER"}};
  for (const ast::ExprPtr& key : written.partitionBy) {
    const ExpressionPtr value = bindKey(*key);
    if (!value->isLiteral()) window.partition.push_back(inputs.add(value));
  }

  DataType orderType;
  for (const ast::SortKey& key : written.orderBy) {
    const ExpressionPtr value = bindKey(*key.value);
    if (value->isLiteral()) continue;
    orderType = value->type;
    window.order.push_back(sortColumn(key, inputs.add(value)));
  }
  const bool ranks = call.name == "ROW_NUMBER" || call.name.ends_with("RANK");
  if (window.order.empty() && ranks) {
    throwInvalid(written.span, fmt::format("{} needs an ORDER BY that is not a constant", call.name));
  }
  if (!written.frame) return window;
  if (findOverFunction(call.name) != nullptr)
    throwInvalid(written.span, fmt::format("{} takes no ROWS or RANGE", call.name));
  if (window.order.size() > 1 && !written.frame->rows &&
      (written.frame->lower.offset || written.frame->upper.offset)) {
    throwInvalid(written.span, "a RANGE with a distance takes one column in its ORDER BY");
  }
  window.frame = bindFrame(*written.frame, written.span, orderType, binder);
  return window;
}

void checkWindowClause(const ast::Select& select, ExpressionBinder& binder) {
  for (const auto& [name, window] : select.windows) {
    if (&windowNamed(name, select) != &window)
      throwInvalid(name.span, fmt::format("the window `{}` is defined twice", name.text));
    const ast::WindowSpec resolved = resolveWindow(window, select);
    for (const ast::ExprPtr& key : resolved.partitionBy) binder.bindValue(*key);
    for (const ast::SortKey& key : resolved.orderBy) binder.bindValue(*key.value);
  }
}

}  // namespace weir
