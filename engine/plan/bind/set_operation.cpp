#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "engine/base/text.h"
#include "engine/expr/coercion.h"
#include "engine/expr/kernels.h"
#include "engine/plan/bind/expression.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/set_difference.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/logical/values.h"

// VALUES, UNION, INTERSECT and EXCEPT: each gives a column the common type of all that goes into it.
namespace weir {
namespace {

DataType commonColumnType(const std::vector<DataType>& types, const std::string& column, Span span) {
  const std::optional<DataType> common = commonType(types);
  if (common && common->kind != TypeKind::Null) return *common;
  std::vector<std::string> names;
  for (const DataType& type : types) {
    const std::string name = type.withNullable(true).toString();
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  throwInvalid(span, fmt::format("column `{}` has no one type: it is {}", column, join(names, " and ")),
               "CAST its values to the same type");
}

LogicalNodes withCommonTypes(const LogicalNodes& operands, Span span) {
  const Schema& first = operands[0]->columns;
  std::vector<Expressions> values;
  for (const LogicalPtr& operand : operands) values.push_back(referencesTo(operand->columns));
  for (size_t column = 0; column < first.size(); ++column) {
    std::vector<DataType> types;
    bool sameTime = true;
    for (const LogicalPtr& operand : operands) {
      types.push_back(operand->columns[column].type);
      sameTime &= operand->columns[column].time == first[column].time && types.back().kind == types[0].kind;
    }
    const DataType type = commonColumnType(types, first[column].name, span);
    for (size_t i = 0; i < operands.size(); ++i) {
      const bool losesTime = !sameTime && operands[i]->columns[column].time != TimeAttribute::None;
      ExpressionPtr& value = values[i][column];
      value = losesTime ? makeExplicitCast(value, type, span) : makeCast(value, type, span);
    }
  }
  LogicalNodes cast;
  for (size_t i = 0; i < operands.size(); ++i)
    cast.push_back(project(operands[i], values[i], namesOf(first)));
  return cast;
}

/// Of any other VALUES, Flink makes a UNION ALL.
bool hasOnlyLiterals(const ast::Values& values) {
  const auto isLiteral = [](const ast::ExprPtr& cell) {
    const auto* call = std::get_if<ast::Call>(&cell->node);
    const bool isSigned = call != nullptr && call->name == "-" && call->arguments.size() == 1;
    return std::holds_alternative<ast::Literal>((isSigned ? call->arguments[0] : cell)->node);
  };
  return std::ranges::all_of(values.rows,
                             [&](const auto& row) { return std::ranges::all_of(row, isLiteral); });
}

ColumnIndexes columnsWithoutRepeats(const std::vector<Expressions>& rows, const Session& session) {
  ColumnIndexes columns = columnRange(0, rows[0].size());
  std::erase_if(columns, [&](size_t column) {
    std::unordered_set<Value, decltype([](const Value& value) { return value.hash(); })> seen;
    return std::ranges::any_of(rows, [&](const Expressions& row) {
      const std::optional<Value> value = constantValue(*row[column], session);
      return !value || !seen.insert(*value).second;
    });
  });
  return columns;
}

}  // namespace

LogicalPtr bindValues(const ast::Values& values, Span span, const QueryContext& context) {
  const LogicalPtr nothing = emptyRelation({}, span);
  const Scope noColumns;
  ExpressionBinder binder(nothing, noColumns, context, "VALUES");
  std::vector<Expressions> rows;
  for (const std::vector<ast::ExprPtr>& row : values.rows) {
    if (row.size() != values.rows[0].size()) {
      throwInvalid(row[0]->span, fmt::format("this row has {} values, and the first has {}", row.size(),
                                             values.rows[0].size()));
    }
    rows.emplace_back();
    for (const ast::ExprPtr& value : row) rows.back().push_back(binder.bindValue(*value));
  }
  if (binder.plan != nothing) throwUnsupported(span, "a subquery within VALUES");
  Schema schema;
  for (size_t column = 0; column < rows[0].size(); ++column) {
    std::vector<DataType> types;
    for (const Expressions& row : rows) types.push_back(row[column]->type);
    const std::string name = fmt::format("EXPR${}", column);
    schema.push_back({name, commonColumnType(types, name, span)});
    for (Expressions& row : rows) row[column] = makeCast(row[column], schema.back().type);
  }
  const auto result = std::make_shared<LogicalValues>(std::move(schema), std::move(rows), span);
  if (hasOnlyLiterals(values)) result->uniqueColumns = columnsWithoutRepeats(result->rows, context.session());
  // Flink makes a SELECT of a single row that is not all literals, and knows the constants of that.
  if (!hasOnlyLiterals(values) && result->rows.size() == 1) {
    for (const ExpressionPtr& value : result->rows[0])
      result->constants.push_back(isPlainConstant(*value) ? value : nullptr);
  }
  return result;
}

LogicalPtr bindSetOperation(const ast::SetOperation& operation, Span span, const QueryContext& context) {
  LogicalNodes operands;
  for (const ast::QueryPtr& query : operation.operands) {
    const size_t width = operands.emplace_back(bindQuery(*query, context))->columns.size();
    if (width != operands[0]->columns.size()) {
      throwInvalid(query->span,
                   fmt::format("this query has {} columns, and the one that it is combined with has {}",
                               width, operands[0]->columns.size()));
    }
  }
  operands = withCommonTypes(operands, span);
  if (operation.kind != ast::SetOperation::Kind::Union) {
    const SetDifference difference{operation.kind == ast::SetOperation::Kind::Intersect, operation.all};
    return std::make_shared<LogicalSetDifference>(std::move(operands), difference, span);
  }
  LogicalPtr all = std::make_shared<LogicalUnion>(std::move(operands), span);
  if (operation.all) return all;
  return std::make_shared<LogicalAggregate>(all, Aggregation{.keys = columnRange(0, all->columns.size())},
                                            span);
}

}  // namespace weir
