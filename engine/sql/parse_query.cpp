#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "engine/base/error.h"
#include "engine/sql/grammar.h"
#include "engine/sql/keywords.h"
#include "engine/sql/limits.h"

namespace weir::grammar {
namespace {

/// A name, a string or a number.
ast::Identifier hintWord(TokenCursor& in) {
  const Span start = in.here();
  if (in.at(Token::Kind::Number)) return {in.take().text, start};
  return atString(in) ? ast::Identifier{stringLiteral(in), start} : in.name();
}

ast::Hint oneHint(TokenCursor& in) {
  const Span start = in.here();
  ast::Hint hint{.name = absl::AsciiStrToUpper(in.name("a hint's name").text)};
  constexpr std::string_view kHints =
      "OPTIONS LOOKUP STATE_TTL BROADCAST SHUFFLE_HASH SHUFFLE_MERGE NEST_LOOP";
  if (!isOneOf(hint.name, kHints)) {
    throwInvalid(in.since(start), "Flink has no hint " + hint.name,
                 "it has " + std::string(kHints) + "; a comment must not start with +");
  }
  if (!in.accept("( )") && in.accept("(")) {
    const bool hasOptions = in.at("=", 1);
    do {
      ast::Identifier word = hintWord(in);
      if (hasOptions) {
        in.expect("=");
        std::string value = stringLiteral(in);
        hint.options.set({std::move(word.text), std::move(value), in.since(word.span)});
        checkItemCount(hint.options.all().size(), "options", word.span);
      } else {
        hint.arguments.push_back(std::move(word));
      }
    } while (in.accept(","));
    in.expectListEnd();
  }
  hint.span = in.since(start);
  return hint;
}

ast::NamedExpr selectItem(TokenCursor& in) {
  if (in.at("*")) return {exprOf(ast::Star{}, in.take().span)};
  ast::NamedExpr item{expression(in)};
  if (in.accept("AS") || in.atName()) item.name = in.name("an alias");
  return item;
}

ast::Grouping groupingValue(const ast::ExprPtr& value) {
  return {ast::Grouping::Kind::Value, value, {}, value->span};
}

ast::Grouping groupingItem(TokenCursor& in) {
  using Kind = ast::Grouping::Kind;
  const Span start = in.here();
  ast::Grouping grouping{Kind::List};
  if (in.at("GROUPING SETS") || in.at("ROLLUP (") || in.at("CUBE (")) {
    const TokenCursor::Level level(in);
    grouping.kind = in.accept("GROUPING SETS")   ? Kind::Sets
                    : in.take().text == "ROLLUP" ? Kind::Rollup
                                                 : Kind::Cube;
    grouping.parts = in.bracketedList(groupingItem);
  } else if (!in.accept("( )")) {
    const ast::ExprPtr value = expression(in);
    const std::vector<ast::ExprPtr> fields = rowFields(value);
    if (fields.front() == value) return groupingValue(value);
    for (const ast::ExprPtr& field : fields) grouping.parts.push_back(groupingValue(field));
  }
  grouping.span = in.since(start);
  return grouping;
}

std::pair<ast::Identifier, ast::WindowSpec> namedWindow(TokenCursor& in) {
  ast::Identifier name = in.name("a window's name");
  in.expect("AS");
  return {std::move(name), windowSpec(in)};
}

ast::Select selectClauses(TokenCursor& in) {
  ast::Select select{.hints = maybeHints(in)};
  if (!in.atAny(", FROM", 1)) select.distinct = in.acceptAny("ALL DISTINCT") == "DISTINCT";
  select.items = in.commaList(selectItem);
  if (!in.accept("FROM")) {
    if (in.atName() || in.atAny("( . AS")) in.fail("`,` or `FROM`");
    return select;
  }
  select.from = fromClause(in);
  if (in.accept("WHERE")) select.where = expression(in);
  if (in.accept("GROUP BY")) {
    if (in.at("DISTINCT")) throwUnsupported(in.here(), "weir cannot simulate GROUP BY DISTINCT");
    if (in.at("ALL") && (in.atAny("; ) HAVING ORDER", 1) || in.at(Token::Kind::End, 1))) {
      throwInvalid(in.here(), "Flink SQL has no GROUP BY ALL", "list the columns");
    }
    in.accept("ALL");
    select.groupBy = in.commaList(groupingItem);
  }
  if (in.accept("HAVING")) select.having = expression(in);
  if (in.accept("WINDOW")) select.windows = in.commaList(namedWindow);
  if (in.accept("QUALIFY")) select.qualify = expression(in);
  return select;
}

ast::Query simpleQuery(TokenCursor& in) {
  const Span start = in.here();
  ast::Query simple;
  if (in.accept("SELECT")) {
    simple.body = selectClauses(in);
  } else if (in.accept("VALUES")) {
    simple.body = ast::Values{in.commaList([](TokenCursor& row) { return rowFields(expression(row)); })};
  } else if (in.at("TABLE")) {
    simple.body = ast::Select{.items = {{exprOf(ast::Star{}, start)}}, .from = explicitTable(in)};
  } else if (in.at("(")) {
    simple.body = bracketedQuery(in);
  } else {
    in.fail("a query");
  }
  simple.span = in.since(start);
  return simple;
}

/// Drops brackets that make no difference.
ast::QueryPtr sharedQuery(ast::Query whole) {
  const auto* inner = std::get_if<ast::QueryPtr>(&whole.body);
  if (inner != nullptr && whole.with.empty() && whole.orderBy.empty() && !whole.limit && !whole.offset)
    return *inner;
  return std::make_shared<const ast::Query>(std::move(whole));
}

/// Operands joined by any of `keywords`, from the left.
ast::Query setOperations(TokenCursor& in, TokenCursor::Level& level, std::string_view keywords,
                         const auto& operand) {
  using Kind = ast::SetOperation::Kind;
  ast::Query left = operand();
  while (in.atAny(keywords)) {
    const std::string keyword = in.take().text;
    const Kind kind = keyword == "UNION" ? Kind::Union : keyword == "EXCEPT" ? Kind::Except : Kind::Intersect;
    ast::SetOperation operation{kind, in.acceptAny("ALL DISTINCT") == "ALL"};
    const Span start = left.span;
    operation.operands = {sharedQuery(std::move(left)), sharedQuery(operand())};
    while (kind == Kind::Union && operation.all && in.accept("UNION ALL"))
      operation.operands.push_back(sharedQuery(operand()));
    left = {.body = std::move(operation), .span = in.since(start)};
    level.addLink();
  }
  return left;
}

int64_t rowCount(TokenCursor& in) {
  int64_t count = 0;
  if (!in.at(Token::Kind::Number) || !absl::SimpleAtoi(in.peek().text, &count)) in.fail("a number of rows");
  in.take();
  return count;
}

void acceptLimits(TokenCursor& in, ast::Query& limited) {
  const bool hasLimit = in.accept("LIMIT");
  if (hasLimit && !in.accept("ALL")) limited.limit = rowCount(in);
  if (hasLimit && in.at(","))
    throwInvalid(in.here(), "Flink SQL has no LIMIT start, count", "write LIMIT count OFFSET start");
  if (in.accept("OFFSET")) {
    limited.offset = rowCount(in);
    in.acceptAny("ROW ROWS");
  }
  if (!hasLimit && in.accept("FETCH")) {
    in.expectAny("FIRST NEXT");
    limited.limit = rowCount(in);
    in.expectAny("ROW ROWS");
    in.expect("ONLY");
  }
}

ast::CommonTable commonTable(TokenCursor& in) {
  ast::CommonTable table{in.name()};
  if (in.at("(")) table.columns = in.nameList();
  in.expect("AS");
  table.query = bracketedQuery(in);
  return table;
}

}  // namespace

ast::QueryPtr query(TokenCursor& in) {
  TokenCursor::Level level(in, kQueryLevelCost);
  const Span start = in.here();
  std::vector<ast::CommonTable> with;
  if (in.at("WITH RECURSIVE")) throwUnsupported(start, "weir cannot simulate WITH RECURSIVE");
  for (bool more = in.accept("WITH"); more; more = in.accept(",")) {
    if (!with.empty() && in.at("SELECT")) in.fail("another WITH item");
    with.push_back(commonTable(in));
    level.addLink();
  }
  if (!with.empty() && in.at("INSERT"))
    throwInvalid(in.here(), "WITH cannot stand before INSERT", "write INSERT INTO sink WITH .. SELECT ..");
  const auto simple = [&] { return simpleQuery(in); };
  const auto intersection = [&] { return setOperations(in, level, "INTERSECT", simple); };
  ast::Query whole = setOperations(in, level, "UNION EXCEPT", intersection);
  if (in.at("MINUS")) throwInvalid(in.here(), "Flink SQL has no MINUS", "write EXCEPT");
  whole.with = std::move(with);
  whole.orderBy = maybeOrderBy(in);
  acceptLimits(in, whole);
  whole.span = in.since(start);
  return sharedQuery(std::move(whole));
}

bool atQuery(const TokenCursor& in, size_t ahead) {
  for (; in.at("(", ahead); ++ahead) {
    if (!in.atAny(") UNION INTERSECT EXCEPT ORDER LIMIT OFFSET FETCH", in.pastBrackets(ahead))) return false;
  }
  if (in.at("TABLE", ahead)) return in.atName(ahead + 1);
  return in.atAny("SELECT WITH VALUES", ahead) && !in.atAny(", ) FROM", ahead + 1);
}

ast::QueryPtr bracketedQuery(TokenCursor& in) {
  in.expect("(");
  ast::QueryPtr inner = query(in);
  in.expect(")");
  return inner;
}

std::vector<ast::Hint> maybeHints(TokenCursor& in) {
  if (!in.accept("/*+")) return {};
  std::vector<ast::Hint> hints = in.commaList(oneHint);
  in.expectListEnd("*/");
  return hints;
}

}  // namespace weir::grammar
