#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/expr/coercion.h"
#include "engine/plan/bind/expression.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/sink.h"

namespace weir {
namespace {

size_t writtenColumnNamed(const ast::Identifier& name, const Table& table, const Schema& written) {
  const auto found = std::ranges::find(written, name.text, &Column::name);
  if (found != written.end()) return static_cast<size_t>(found - written.begin());
  if (std::ranges::find(table.columns, name.text, &TableColumn::name) != table.columns.end()) {
    throwInvalid(name.span, fmt::format("`{}` is computed or VIRTUAL, so it cannot be written", name.text));
  }
  throwInvalid(name.span, fmt::format("`{}` has no column `{}`", table.name.name, name.text),
               didYouMean(name.text, namesOf(written)));
}

/// The value of each written column, over the query's columns, before any cast.
Expressions insertedValues(const InsertTarget& target, const Schema& written, const Schema& query,
                           const BindContext& context) {
  const Table& table = *target.table;
  Expressions values(written.size());
  for (const ast::NamedExpr& partition : target.staticPartition) {
    const size_t column = writtenColumnNamed(*partition.name, table, written);
    if (std::ranges::find(table.partitionKeys, written[column].name) == table.partitionKeys.end()) {
      throwInvalid(partition.name->span,
                   fmt::format("`{}` is not partitioned by `{}`", table.name.name, written[column].name));
    }
    values[column] = makeCast(bindRowExpression(*partition.value, {}, context), written[column].type);
  }
  ColumnIndexes filled;
  for (const ast::Identifier& name : target.columns) {
    const size_t column = writtenColumnNamed(name, table, written);
    if (values[column] || containsColumn(filled, column)) {
      throwInvalid(name.span, fmt::format("column `{}` is written twice", name.text));
    }
    filled.push_back(column);
  }
  for (size_t column = 0; target.columns.empty() && column < written.size(); ++column) {
    if (!values[column]) filled.push_back(column);
  }
  if (filled.size() != query.size()) {
    throwInvalid(target.span,
                 fmt::format("`{}` takes {} columns, but the query gives {}", table.name.name, filled.size(),
                             query.size()),
                 fmt::format("columns are matched by position\nthe table: {}\nthe query: {}",
                             join(namesOf(written, filled), ", "), join(namesOf(query), ", ")));
  }
  for (size_t i = 0; i < filled.size(); ++i) values[filled[i]] = makeColumn(i, query[i].type);
  for (size_t column = 0; column < written.size(); ++column) {
    if (values[column]) continue;
    if (!written[column].type.nullable) {
      throwInvalid(target.span,
                   fmt::format("column `{}` is NOT NULL, so the INSERT must give it", written[column].name));
    }
    values[column] = makeLiteral(Value(), written[column].type);
  }
  return values;
}

void refuseOrdinals(const ast::Query& query, const Expressions& values) {
  bool movesColumns = false;
  for (size_t column = 0; column < values.size(); ++column)
    movesColumns |= values[column]->isColumn() && values[column]->column != column;
  for (const ast::SortKey& key : query.orderBy) {
    if (!movesColumns || !std::holds_alternative<ast::Literal>(key.value->node)) continue;
    throwUnsupported(key.value->span,
                     "ORDER BY a number, in an INSERT that lists the columns in other places",
                     "Flink moves the columns first, and then counts; name the column");
  }
}

/// Whether Flink stores a `from` in a `to` as it is. Nullability is left to the sink's own check.
bool fitsWithoutCast(const DataType& from, const DataType& to) {
  if ((from.isText() && to.kind == TypeKind::VarChar) ||
      (from.isBinary() && to.kind == TypeKind::VarBinary)) {
    return from.precision <= to.precision;
  }
  return from.kind == to.kind && from.precision == to.precision && from.scale == to.scale &&
         std::ranges::equal(from.fields(), to.fields(), fitsWithoutCast, &Field::type, &Field::type);
}

}  // namespace

BoundStatement bindInsert(const InsertTarget& target, const ast::Query& query, const BindContext& context) {
  BindBudget budget;
  const LogicalPtr input = bindQuery(query, {context, budget}, true);
  const TablePtr table = withHints(target.table, target.hints, *context.session);
  const Schema written = schemaOf(table->writtenColumns());
  Expressions values = insertedValues(target, written, input->columns, context);

  if (!target.columns.empty()) refuseOrdinals(query, values);
  bool casts = false;
  for (size_t column = 0; column < written.size(); ++column) {
    const DataType& from = values[column]->type;
    const DataType to = written[column].type.withNullable(true);
    casts |= !fitsWithoutCast(from, to);
    if (!values[column]->isColumn() || isAssignable(from, to)) continue;
    const std::string& name = input->columns[values[column]->column].name;
    throwInvalid(
        target.span,
        fmt::format("column `{}` of `{}` is {}, and cannot take the query's `{}`, which is {}",
                    written[column].name, table->name.name, to.toString(), name,
                    from.withNullable(true).toString()),
        fmt::format(
            "columns are matched by position, not by name; if the order is right, use CAST(... AS {})",
            to.toString()));
  }
  // Once one column needs a cast, Flink casts them all, and so none is a time attribute any more. It casts
  // metadata in any case.
  const std::vector<TableColumn> declared = table->writtenColumns();
  for (size_t column = 0; column < written.size(); ++column) {
    if (!casts && declared[column].kind != TableColumn::Kind::Metadata) continue;
    ExpressionPtr& value = values[column];
    const bool isTime = value->isColumn() && input->columns[value->column].time != TimeAttribute::None;
    value = isTime ? makeExplicitCast(value, written[column].type, target.span)
                   : makeCast(value, written[column].type, target.span);
  }
  const LogicalPtr fitted = project(input, std::move(values), namesOf(written));
  return {std::make_shared<LogicalSink>(fitted, table, written, target.span), context.session};
}

}  // namespace weir
