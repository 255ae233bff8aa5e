#include "engine/plan/bind/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/plan/columns.h"

namespace weir {
namespace {

std::string nearestOrAll(const std::string& word, std::vector<std::string> names, std::string_view what) {
  constexpr size_t kMostListed = 30;
  std::string hint = didYouMean(word, names);
  if (!hint.empty() || names.empty()) return hint;
  if (names.size() > kMostListed) {
    names.resize(kMostListed);
    names.emplace_back("...");
  }
  return fmt::format("the {} here are {}", what, join(names, ", "));
}

}  // namespace

bool Scope::Entry::belongsTo(std::span<const ast::Identifier> qualifier) const {
  return qualifier.size() <= table.size() &&
         std::ranges::equal(qualifier, std::span(table).last(qualifier.size()), {}, &ast::Identifier::text);
}

Scope Scope::of(const Schema& columns, const std::vector<std::string>& table) {
  Scope scope;
  for (const Column& column : columns)
    scope.entries.push_back({table, column.name, scope.entries.size(), false, column.type});
  return scope;
}

std::optional<Scope::Match> Scope::find(std::span<const ast::Identifier> path) const {
  // The longest qualifier wins: `a.b` is column b of table a before it is field b of column a.
  for (size_t length = path.size(); length-- > 0;) {
    const Entry* found = nullptr;
    for (const Entry& entry : entries) {
      if (entry.name != path[length].text || !entry.belongsTo(path.first(length))) continue;
      if (length == 0 && entry.needsQualifier) continue;
      if (found != nullptr) {
        throwInvalid(path[length].span, fmt::format("column `{}` is ambiguous", entry.name),
                     entry.table.empty() ? "give the tables aliases, and say which one is meant"
                                         : fmt::format("say which table it is from, as in `{}`.`{}`",
                                                       entry.table.back(), entry.name));
      }
      found = &entry;
      // Flink takes a merged column even where a later table has the name too.
      if (entry.columnByName) break;
    }
    if (found != nullptr) return Match{found->columnByName.value_or(found->column), length + 1};
  }
  return std::nullopt;
}

void Scope::refuseUnknown(std::span<const ast::Identifier> path) const {
  const auto qualifier = path.first(path.size() - 1);
  std::vector<std::string> columns, tables;
  for (const Entry& entry : entries) {
    if (entry.belongsTo(qualifier)) columns.push_back(entry.name);
    if (entry.table.empty() || (!tables.empty() && tables.back() == entry.table.back())) continue;
    tables.push_back(entry.table.back());
  }
  if (!qualifier.empty() && columns.empty()) {
    throwInvalid(path[0].span, fmt::format("there is no table or column `{}` in this query", path[0].text),
                 nearestOrAll(path[0].text, tables, "tables"));
  }
  const ast::Identifier& name = path.back();
  throwInvalid(name.span,
               qualifier.empty() ? fmt::format("there is no column `{}`", name.text)
                                 : fmt::format("`{}` has no column `{}`", qualifier.back().text, name.text),
               nearestOrAll(name.text, columns, "columns"));
}

std::vector<std::string> uniqueNames(std::vector<std::string> names) {
  std::set<std::string> taken;
  for (std::string& name : names) {
    const std::string stem = name;
    for (int suffix = 0; !taken.insert(name).second; ++suffix) name = stem + std::to_string(suffix);
  }
  return names;
}

std::vector<std::string> writtenNames(const ast::Query& query, const Schema& columns) {
  if (const auto* operation = std::get_if<ast::SetOperation>(&query.body))
    return writtenNames(*operation->operands.front(), columns);
  if (const auto* inner = std::get_if<ast::QueryPtr>(&query.body)) return writtenNames(**inner, columns);
  std::vector<std::string> names = namesOf(columns);
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr) return names;
  auto name = names.rbegin();
  for (auto item = select->items.rbegin(); item != select->items.rend(); ++item, ++name) {
    if (std::holds_alternative<ast::Star>(item->value->node)) break;
    if (const auto* path = std::get_if<ast::Path>(&item->value->node)) *name = path->parts.back().text;
    if (item->name) *name = item->name->text;
  }
  return names;
}

void Scope::restoreNames(const std::vector<std::string>& written) {
  for (Entry& entry : entries)
    entry.repeatsName = std::exchange(entry.name, written[entry.column]) != written[entry.column];
}

}  // namespace weir
