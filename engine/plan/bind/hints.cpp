#include "engine/plan/bind/hints.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"

namespace weir {
namespace {

/// A table with an alias goes by that alone. Empty for a join, or a subquery without an alias.
std::string hintNameOf(const ast::TableRef& table) {
  if (table.alias) return table.alias->text;
  const auto* named = std::get_if<ast::NamedTable>(&table.node);
  return named == nullptr ? "" : named->name.parts.back().text;
}

/// A hint may qualify the name with its catalog and database.
bool namesTable(const std::string& key, const std::string& table) {
  return key == table || key.ends_with("." + table);
}

void collectHintNames(const ast::TableRef& table, std::vector<std::string>& names) {
  if (const auto* join = std::get_if<ast::Join>(&table.node)) {
    collectHintNames(*join->left, names);
    collectHintNames(*join->right, names);
  } else if (std::string name = hintNameOf(table); !name.empty()) {
    names.push_back(std::move(name));
  }
}

/// The tables that stand after FOR SYSTEM_TIME AS OF.
void collectLookedUpNames(const ast::TableRef& table, std::vector<std::string>& names) {
  if (const auto* join = std::get_if<ast::Join>(&table.node)) {
    collectLookedUpNames(*join->left, names);
    collectLookedUpNames(*join->right, names);
  } else if (const auto* named = std::get_if<ast::NamedTable>(&table.node); named != nullptr && named->asOf) {
    names.push_back(hintNameOf(table));
  }
}

void requireAmong(const std::vector<std::string>& names, const ast::Hint& hint, const std::string& key,
                  Span span) {
  if (std::ranges::any_of(names, [&](const std::string& name) { return namesTable(key, name); })) return;
  throwInvalid(span, fmt::format("{} names `{}`, which is no table of this SELECT", hint.name, key),
               fmt::format("a table with an alias goes by that; here they are {}", join(names, ", ")));
}

void checkTtlHint(const ast::Hint& hint, const ast::Select& select) {
  if (hint.options.all().empty())
    throwInvalid(hint.span, "STATE_TTL needs a time for a table", "as in STATE_TTL('orders' = '1d')");
  std::vector<std::string> names;
  if (select.from) collectHintNames(*select.from, names);
  for (const Option& option : hint.options.all()) requireAmong(names, hint, option.key, option.span);
}

bool choosesJoinAlgorithm(const ast::Hint& hint) {
  return hint.name == "BROADCAST" || hint.name == "SHUFFLE_HASH" || hint.name == "SHUFFLE_MERGE" ||
         hint.name == "NEST_LOOP";
}

/// Flink checks these only in a SELECT that has a join for them to apply to.
void checkJoinHint(const ast::Hint& hint, const ast::TableRef& from) {
  std::vector<std::string> names;
  if (hint.name == "LOOKUP") {
    collectLookedUpNames(from, names);
    if (!names.empty()) requireAmong(names, hint, hint.options.text("table").value_or(""), hint.span);
  } else if (choosesJoinAlgorithm(hint) && std::holds_alternative<ast::Join>(from.node)) {
    if (hint.arguments.empty()) throwInvalid(hint.span, hint.name + " needs the name of a table");
    collectHintNames(from, names);
    for (const ast::Identifier& table : hint.arguments) requireAmong(names, hint, table.text, table.span);
  }
}

std::optional<LookupRetry> retryOf(const ast::Hint& hint) {
  const Options& options = hint.options;
  if (options.find("table") == nullptr) {
    throwInvalid(hint.span, "LOOKUP needs to know its table",
                 "as in LOOKUP('table' = 'customers', 'async' = 'false')");
  }
  const bool hasPredicate = options.choice("retry-predicate", {"lookup_miss"}).has_value();
  const bool hasStrategy = options.choice("retry-strategy", {"fixed_delay"}).has_value();
  const std::optional<int64_t> delayMs = options.durationMs("fixed-delay");
  const std::optional<int64_t> attempts = options.integer("max-attempts");
  if (!hasPredicate && !hasStrategy && !delayMs && !attempts) return std::nullopt;
  if (!hasPredicate || !hasStrategy || !delayMs || attempts <= 0) {
    throwInvalid(
        hint.span,
        "a retry needs 'retry-predicate', 'retry-strategy', 'fixed-delay' and a 'max-attempts' above 0");
  }
  return LookupRetry{*delayMs, *attempts, options.boolean("async") != false};
}

}  // namespace

void checkQueryHints(const ast::Select& select, bool aggregates, std::vector<Diagnostic>& warnings) {
  const bool takesTtl = aggregates || (select.from && std::holds_alternative<ast::Join>(select.from->node));
  for (const ast::Hint& hint : select.hints) {
    if (hint.name == "STATE_TTL" && takesTtl) checkTtlHint(hint, select);
    if (hint.name == "STATE_TTL" && !takesTtl) {
      warnings.push_back({"Flink ignores STATE_TTL in a SELECT that has neither a join nor an aggregate",
                          hint.span.locate(),
                          "put the hint in the SELECT that has one, or set 'table.exec.state.ttl'"});
    }
    if (hint.name == "LOOKUP") retryOf(hint);
    if (select.from) checkJoinHint(hint, *select.from);
    if (hint.name == "MULTI_JOIN")
      throwUnsupported(hint.span, "the multi-way join operator",
                       "the final tables do not depend on this hint");
  }
}

std::optional<int64_t> hintedTtlMs(const ast::TableRef& table, const QueryContext& context) {
  for (const ast::Hint& hint : context.hints) {
    for (const Option& option : hint.options.all()) {
      if (hint.name == "STATE_TTL" && namesTable(option.key, hintNameOf(table)))
        return hint.options.durationMs(option.key);
    }
  }
  return std::nullopt;
}

std::optional<LookupRetry> hintedRetry(const ast::TableRef& table, const QueryContext& context) {
  for (const ast::Hint& hint : context.hints) {
    if (hint.name == "LOOKUP" && namesTable(hint.options.text("table").value_or(""), hintNameOf(table)))
      return retryOf(hint);
  }
  return std::nullopt;
}

}  // namespace weir
