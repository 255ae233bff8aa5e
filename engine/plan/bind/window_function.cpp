#include "engine/plan/logical/window_function.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/plan/bind/window.h"

namespace weir {
namespace {

struct WindowSignature {
  WindowSpec::Kind kind;
  std::vector<std::string> parameters;  // A last one named OFFSET may be left out.
};

std::optional<WindowSignature> windowSignature(std::string_view name) {
  using enum WindowSpec::Kind;
  if (name == "TUMBLE") return {{Tumble, {"DATA", "TIMECOL", "SIZE", "OFFSET"}}};
  if (name == "HOP") return {{Hop, {"DATA", "TIMECOL", "SLIDE", "SIZE", "OFFSET"}}};
  if (name == "CUMULATE") return {{Cumulate, {"DATA", "TIMECOL", "STEP", "SIZE", "OFFSET"}}};
  if (name == "SESSION") return {{Session, {"DATA", "TIMECOL", "GAP"}}};
  return std::nullopt;
}

[[noreturn]] void refuseWindowArguments(const ast::Call& call, Span span, const WindowSignature& signature) {
  std::string example = "TABLE orders, DESCRIPTOR(ts)";
  for (const std::string& parameter : std::span(signature.parameters).subspan(2)) {
    if (parameter != "OFFSET") example += ", INTERVAL '1' MINUTE";
  }
  throwInvalid(span, fmt::format("{} takes {}", call.name, join(signature.parameters, ", ")),
               fmt::format("write it as {}({})", call.name, example));
}

/// The arguments in the order of the parameters. An offset that is left out is null.
std::vector<ast::ExprPtr> argumentsInOrder(const ast::Call& call, Span span,
                                           const WindowSignature& signature) {
  const std::vector<std::string>& parameters = signature.parameters;
  if (call.arguments.size() > parameters.size()) refuseWindowArguments(call, span, signature);
  std::vector<ast::ExprPtr> ordered(parameters.size());
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    size_t position = i;
    if (!call.argumentNames.empty()) {
      position =
          static_cast<size_t>(std::ranges::find(parameters, call.argumentNames[i].text) - parameters.begin());
      if (position == parameters.size() || ordered[position] || (i == 0 && position != 0))
        refuseWindowArguments(call, call.argumentNames[i].span, signature);
    }
    ordered[position] = call.arguments[i];
  }
  for (size_t i = 0; i < ordered.size(); ++i) {
    if (!ordered[i] && parameters[i] != "OFFSET") refuseWindowArguments(call, span, signature);
  }
  return ordered;
}

size_t columnNamed(const ast::Identifier& name, const Scope& scope) {
  const std::optional<Scope::Match> match = scope.find({&name, 1});
  if (!match) scope.refuseUnknown({&name, 1});
  return match->column;
}

[[noreturn]] void refuseTableFunction(const ast::Call& call, Span span, const QueryContext& context) {
  if (context.statement.catalog.declaresFunction(call, *context.names) || call.name == "ML_PREDICT" ||
      call.name == "VECTOR_SEARCH") {
    throwUnsupported(span, fmt::format("the table function {} runs code that weir does not have", call.name));
  }
  const std::vector<std::string> known = {"TUMBLE", "HOP", "CUMULATE", "SESSION", "UNNEST"};
  throwInvalid(span, fmt::format("there is no table function {}", call.name), didYouMean(call.name, known));
}

}  // namespace

LogicalPtr bindTableFunction(const ast::Call& call, Span span, const QueryContext& context) {
  const std::optional<WindowSignature> signature = windowSignature(call.name);
  if (!signature) refuseTableFunction(call, span, context);
  const std::vector<ast::ExprPtr> arguments = argumentsInOrder(call, span, *signature);
  const auto* table = std::get_if<ast::TableArgument>(&arguments[0]->node);
  const auto* query = std::get_if<ast::Subquery>(&arguments[0]->node);
  const auto* descriptor = std::get_if<ast::Descriptor>(&arguments[1]->node);
  if (table == nullptr && query == nullptr) refuseWindowArguments(call, arguments[0]->span, *signature);
  if (descriptor == nullptr || descriptor->columns.size() != 1)
    refuseWindowArguments(call, arguments[1]->span, *signature);

  const LogicalPtr input =
      table != nullptr ? bindTable(*table->table, context).plan : bindQuery(*query->query, context);
  const Scope scope = Scope::of(input->columns);
  ColumnIndexes partitionKeys;
  if (table != nullptr) {
    if (!table->orderBy.empty() ||
        (!table->partitionBy.empty() && signature->kind != WindowSpec::Kind::Session)) {
      throwInvalid(arguments[0]->span,
                   "only SESSION takes PARTITION BY, and no window function takes ORDER BY");
    }
    for (const ast::Identifier& key : table->partitionBy) partitionKeys.push_back(columnNamed(key, scope));
  }

  WindowSpec spec{.kind = signature->kind, .span = span};
  ExpressionBinder binder(input, scope, context, call.name);
  for (size_t i = 2; i < arguments.size() && arguments[i]; ++i) {
    const std::string& parameter = signature->parameters[i];
    int64_t& field = parameter == "OFFSET"                       ? spec.offsetMs
                     : parameter == "SIZE" || parameter == "GAP" ? spec.sizeMs
                                                                 : spec.stepMs;
    field = bindWindowIntervalMs(*arguments[i], binder);
    if (std::holds_alternative<ast::Call>(arguments[i]->node)) {
      throwInvalid(arguments[i]->span, "a window function takes only literal intervals",
                   "put the number and its sign in quotes, as in INTERVAL '5' MINUTE or INTERVAL '-8' HOUR");
    }
  }
  const ast::Identifier& timeName = descriptor->columns[0];
  const size_t time = columnNamed(timeName, scope);
  const Windowing windowing{windowOver(spec, input->columns[time], timeName.span, context.session()), time};
  return std::make_shared<LogicalWindowFunction>(input, windowing, std::move(partitionKeys));
}

}  // namespace weir
