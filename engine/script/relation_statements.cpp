#include "engine/script/relation_statements.h"

#include <fmt/core.h>

#include <set>

#include "engine/plan/bind/scope.h"
#include "engine/plan/columns.h"
#include "engine/script/table_definition.h"
#include "engine/script/view_quirks.h"
#include "engine/sql/keywords.h"

namespace weir {
namespace {

/// Runs `action`, and returns what it found Unsupported.
std::optional<Error> obstacleTo(const auto& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind != Error::Kind::Unsupported) throw;
    return error;
  }
}

CatalogEntry tableEntry(const ast::Path& path, const ObjectName& name, ast::TableDefinition definition,
                        Script& script) {
  Table table{.name = name, .span = path.span()};
  CatalogEntry entry{.obstacle = obstacleTo(
                         [&] { table = resolveTable(name, path.span(), definition, contextOf(script)); })};
  entry.relation = std::make_shared<const Table>(std::move(table));
  entry.definition = std::make_shared<const ast::TableDefinition>(std::move(definition));
  return entry;
}

/// A lakehouse catalog is the connector of its own tables.
void addCatalogConnector(const ast::Target& target, const ObjectName& name, Options& options,
                         const Namespaces& namespaces) {
  if (target.temporary || !namespaces.isExternal(name.catalog) || options.find("connector") != nullptr)
    return;
  const std::string& type = namespaces.catalog(name.catalog, target.name.span()).type;
  if (isOneOf(type, "paimon iceberg hudi fluss")) options.set({"connector", type, target.name.span()});
}

/// The query's columns, as seen from where the view was created. Warnings wait for a use.
Schema viewQueryColumns(const View& view, const Script& script) {
  Session session = *script.session;
  session.catalog = view.catalog;
  session.database = view.database;
  std::vector<Diagnostic> unheard;
  return bindQueryColumns(*view.query,
                          {script.catalog, std::make_shared<const Session>(std::move(session)), unheard});
}

/// Each column's name and type.
std::vector<std::string> declarationsOf(const Schema& columns) {
  std::vector<std::string> declarations;
  for (const Column& column : columns)
    declarations.push_back(column.name + ' ' + column.type.withNullable(true).toString());
  return declarations;
}

CatalogEntry viewEntry(const ast::Path& path, std::vector<std::string> columns, const ast::QueryPtr& query,
                       Script& script) {
  const Session& session = *script.session;
  const auto view = std::make_shared<const View>(View{qualify(path, session), std::move(columns), query,
                                                      session.catalog, session.database, path.span()});
  CatalogEntry entry{view};
  if (std::optional<Diagnostic> fault = whyViewIsUnreadable(*query))
    entry.obstacle.emplace(Error::Kind::Invalid, std::move(*fault));
  // A view that is beyond weir is no obstacle until it is used, and then it is bound again.
  Schema given;
  if (obstacleTo([&] { given = viewQueryColumns(*view, script); })) return entry;
  entry.queryColumns = declarationsOf(given);
  if (!view->columns.empty() && view->columns.size() != entry.queryColumns.size()) {
    throwInvalid(view->span, fmt::format("the view lists {} columns, but its query gives {}",
                                         view->columns.size(), entry.queryColumns.size()));
  }
  std::set<std::string> seen;
  for (const std::string& name : view->columns.empty() ? writtenNames(*query, given) : view->columns) {
    if (!seen.insert(name).second)
      throwInvalid(view->span, fmt::format("the view has two columns named `{}`", name),
                   "give one another name with AS");
  }
  return entry;
}

/// A copy of what an ALTER changes; empty if IF EXISTS finds nothing to change.
std::optional<CatalogEntry> entryToAlter(const ast::Target& target, bool isView, const Script& script) {
  const CatalogEntry* found = script.catalog.find(qualify(target.name, *script.session));
  if (target.conditional && (found == nullptr || found->temporary)) return std::nullopt;
  const CatalogEntry& entry = script.catalog.entry(target.name, *script.session);
  const std::string& name = entry.name().name;
  if (entry.temporary)
    throwInvalid(target.name.span(), fmt::format("`{}` is temporary, so it cannot be altered", name),
                 "drop it and create it again");
  if (entry.isView() != isView) {
    throwInvalid(target.name.span(), fmt::format("`{}` is a {}", name, isView ? "table" : "view"),
                 isView ? "write ALTER TABLE" : "write ALTER VIEW");
  }
  return entry;
}

/// Only the last part of the new name counts: nothing moves to another database.
void renameRelation(CatalogEntry entry, const ast::Target& target, const ast::Path& newName, Script& script) {
  script.catalog.drop(target, entry.isView(), *script.session);
  std::visit(
      [&]<typename Object>(std::shared_ptr<const Object>& object) {
        Object renamed = *object;
        renamed.name.name = newName.parts.back().text;
        object = std::make_shared<const Object>(std::move(renamed));
      },
      entry.relation);
  script.catalog.create(std::move(entry), {newName});
}

void createTableAs(const ast::CreateTable& create, const ObjectName& name, Script& script) {
  using Mode = ast::CreateTable::Mode;
  const ast::Target& target = create.target;
  if (target.temporary)
    throwInvalid(target.name.span(), "a table that is created with AS cannot be temporary",
                 "remove TEMPORARY, or create a view");
  std::vector<Diagnostic> unheard;  // The INSERT gives the same ones.
  const Schema columns = bindQueryColumns(*create.query, {script.catalog, script.session, unheard});
  ast::TableDefinition definition = mergeQueryColumns(create, columns);
  addCatalogConnector(target, name, definition.options, script.catalog.namespaces);
  ast::Insert insert{.table = target.name, .query = create.query};
  if (!create.columnOrder.empty() || definition.columns.size() != columns.size()) {
    for (const Column& column : columns) insert.columns.push_back({column.name, target.name.span()});
  }
  CatalogEntry entry = tableEntry(target.name, name, std::move(definition), script);
  if (create.mode != Mode::Create) {
    script.catalog.drop({.name = target.name, .conditional = create.mode == Mode::CreateOrReplace}, false,
                        *script.session);
  }
  script.catalog.create(std::move(entry), target);
  addInsert(insert, script);
}

}  // namespace

void createTable(const ast::CreateTable& create, Script& script) {
  const ObjectName name = qualify(create.target.name, *script.session);
  if (create.query) return createTableAs(create, name, script);
  ast::TableDefinition definition = create.definition;
  if (create.like) {
    const CatalogEntry& base = script.catalog.entry(create.like->base, *script.session);
    if (base.isView())
      throwInvalid(create.like->base.span(),
                   fmt::format("LIKE needs a table, but `{}` is a view", base.name().name),
                   "write CREATE TABLE .. AS SELECT * FROM it");
    definition = mergeLike(definition, *base.definition, *create.like);
  }
  addCatalogConnector(create.target, name, definition.options, script.catalog.namespaces);
  script.catalog.create(tableEntry(create.target.name, name, std::move(definition), script), create.target);
}

void alterTable(const ast::AlterTable& alter, Script& script) {
  const std::optional<CatalogEntry> old = entryToAlter(alter.target, false, script);
  if (!old) return;
  if (const auto* rename = std::get_if<ast::AlterTable::Rename>(&alter.change))
    return renameRelation(*old, alter.target, rename->name, script);
  ast::TableDefinition definition = alterDefinition(*old->definition, alter);
  try {
    script.catalog.replace(tableEntry(alter.target.name, old->name(), std::move(definition), script));
  } catch (Error& error) {
    const Location place = alter.target.name.span().locate();
    error.diagnostic.message += fmt::format(", after the ALTER TABLE at {}:{}", place.path, place.line);
    throw;
  }
}

void createView(const ast::CreateView& create, Script& script) {
  script.catalog.create(viewEntry(create.target.name, ast::textsOf(create.columns), create.query, script),
                        create.target);
}

void alterView(const ast::AlterView& alter, Script& script) {
  const std::optional<CatalogEntry> old = entryToAlter(alter.target, true, script);
  if (!old) return;
  if (const auto* name = std::get_if<ast::Path>(&alter.change))
    return renameRelation(*old, alter.target, *name, script);
  script.catalog.replace(viewEntry(alter.target.name, {}, std::get<ast::QueryPtr>(alter.change), script));
}

void addInsert(const ast::Insert& insert, Script& script) {
  const Relation relation = script.catalog.resolve(insert.table, *script.session);
  const auto* table = std::get_if<TablePtr>(&relation);
  if (table == nullptr)
    throwInvalid(insert.table.span(), fmt::format("`{}` is a view, so nothing can be inserted into it",
                                                  insert.table.parts.back().text));
  const InsertTarget target{*table,           insert.hints,       insert.columns, insert.staticPartition,
                            insert.overwrite, insert.table.span()};
  script.statements.push_back(bindInsert(target, *insert.query, contextOf(script)));
}

void markOutdatedViews(Script& script) {
  for (const Relation& relation : script.catalog.relations()) {
    const auto* view = std::get_if<ViewPtr>(&relation);
    if (view == nullptr) continue;
    CatalogEntry entry = *script.catalog.find((*view)->name);
    try {
      if (entry.queryColumns.empty() ||
          declarationsOf(viewQueryColumns(**view, script)) == entry.queryColumns)
        continue;
    } catch (const Error&) {
      continue;  // A use of the view meets the same error.
    }
    entry.obstacle.emplace(
        Error::Kind::Unsupported,
        Diagnostic{fmt::format("what view `{}` reads has other columns than when the view was created",
                               (*view)->name.name),
                   (*view)->span.locate(), "create the view after that change"});
    script.catalog.replace(std::move(entry));
  }
}

}  // namespace weir
