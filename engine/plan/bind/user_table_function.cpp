#include <fmt/core.h>

#include "engine/base/text.h"
#include "engine/functions/user_function.h"
#include "engine/plan/bind/expression.h"
#include "engine/plan/bind/query.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/process.h"

namespace weir {
namespace {

/// The rows of one output, out of the operator's rows for all of them.
LogicalPtr outputOf(const std::shared_ptr<const LogicalProcess>& process, const ast::Expr* name,
                    const Session& session) {
  const auto* literal = name == nullptr ? nullptr : std::get_if<ast::Literal>(&name->node);
  std::vector<std::string> known;
  size_t firstColumn = 1;
  for (const UserProcess::Output& output : process->outputs) {
    if (name == nullptr || (literal != nullptr && literal->text == output.name)) {
      const DataType& numberType = process->columns[0].type;
      const Value number = Value::integer(static_cast<int64_t>(known.size()));
      const ExpressionPtr isOwn =
          makeCall("=", {makeColumn(0, numberType), makeLiteral(number, numberType)}, session);
      std::vector<std::string> names;
      for (const Field& field : output.fields) names.push_back(field.name);
      return project(filter(process, {isOwn}),
                     referencesTo(process->columns, columnRange(firstColumn, names.size())), names);
    }
    known.push_back("'" + output.name + "'");
    firstColumn += output.fields.size();
  }
  throwInvalid(name->span, fmt::format("{} has no such output", process->function.upperName),
               "it has " + join(known, ", "));
}

LogicalPtr bindProcess(const UserProcess& function, const ast::Call& call, Span span,
                       const QueryContext& context) {
  const auto* table =
      call.arguments.empty() ? nullptr : std::get_if<ast::TableArgument>(&call.arguments[0]->node);
  if (table == nullptr || table->partitionBy.empty() || !table->orderBy.empty() ||
      call.arguments.size() > 2) {
    throwInvalid(
        span, fmt::format("{} takes a partitioned table, and perhaps the name of a side output", call.name),
        fmt::format("write {}(TABLE payments PARTITION BY account)", call.name));
  }
  const LogicalPtr input = bindTable(*table->table, context).plan;
  const Scope scope = Scope::of(input->columns);
  ColumnIndexes key;
  for (const ast::Identifier& name : table->partitionBy) {
    const std::optional<Scope::Match> match = scope.find({&name, 1});
    if (!match) scope.refuseUnknown({&name, 1});
    key.push_back(match->column);
  }
  return outputOf(std::make_shared<LogicalProcess>(input, function, std::move(key), span),
                  call.arguments.size() == 2 ? call.arguments[1].get() : nullptr, context.session());
}

}  // namespace

bool isUserTableFunction(const ast::TableRef& table, const Session& session) {
  const auto* function = std::get_if<ast::TableFunction>(&table.node);
  return function != nullptr && findUserFunction<UserScalar>(function->call.name, session) != nullptr;
}

LogicalPtr bindUserTableFunction(const ast::Call& call, const ast::TableRef& table,
                                 const QueryContext& context) {
  if (const auto* process = findUserFunction<UserProcess>(call.name, context.session()))
    return bindProcess(*process, call, table.span, context);
  if (!isUserTableFunction(table, context.session())) return nullptr;
  return bindUnnest({.collections = {std::make_shared<ast::Expr>(ast::Expr{call, table.span})}}, table,
                    context, "a table function");
}

}  // namespace weir
