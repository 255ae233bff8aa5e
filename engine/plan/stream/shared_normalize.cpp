#include "engine/plan/stream/shared_normalize.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/logical/unnest.h"
#include "engine/plan/logical/window_function.h"

namespace weir {
namespace {

constexpr std::string_view kRemedy =
    "filter in one view that selects all that they need, and read that twice";

struct Reader {
  const LogicalCalc* calc;
  /// How many of Flink's operators and shuffles stand above it.
  size_t depth;
};

const LogicalScan& scanOf(const LogicalCalc& reader) { return *reader.input()->as<LogicalScan>(); }

size_t levelsOf(const LogicalNode& node) {
  if (const auto* calc = node.as<LogicalCalc>()) return calc->onlyRenames() ? 0 : 1;
  const auto* join = node.as<LogicalJoin>();
  const bool keepsRowsInPlace = (join != nullptr && join->right == Joining::Right::LookedUp) ||
                                node.as<LogicalUnion>() != nullptr || node.as<LogicalUnnest>() != nullptr ||
                                node.as<LogicalWindowFunction>() != nullptr;
  return keepsRowsInPlace ? 1 : 2;
}

void findReaders(const LogicalNode& node, const Table& table, size_t depth, std::vector<Reader>& found) {
  const auto* calc = node.as<LogicalCalc>();
  const auto* scan = calc == nullptr ? nullptr : calc->input()->as<LogicalScan>();
  if (scan != nullptr && scan->table.get() == &table) found.push_back({calc, depth});
  for (size_t input = 0; input < node.inputs.size(); ++input) {
    // Flink's unions have two operands each, and nest to the left.
    const size_t nested = node.inputs.size() > 2 ? node.inputs.size() - 1 - std::max<size_t>(input, 1) : 0;
    findReaders(*node.inputs[input], table, depth + levelsOf(node) + nested, found);
  }
}

std::vector<Reader> readersBeside(const LogicalCalc& calc, const LogicalNode& statement) {
  std::vector<Reader> readers;
  findReaders(statement, *scanOf(calc).table, 0, readers);
  return readers;
}

bool areAlike(const Reader& one, const Reader& other) {
  const auto same = [](const ExpressionPtr& left, const ExpressionPtr& right) {
    return sameExpression(*left, *right);
  };
  return one.depth == other.depth && std::ranges::equal(one.calc->conditions, other.calc->conditions, same) &&
         std::ranges::equal(one.calc->projections, other.calc->projections, same);
}

/// Flink rewrites the deepest first, then from the right. One that is repeated counts where it first stands.
std::vector<Reader> inOrderOfRewriting(const std::vector<Reader>& readers) {
  std::vector<Reader> ordered;
  for (const Reader& reader : readers) {
    if (std::ranges::none_of(ordered, [&](const Reader& other) { return areAlike(reader, other); }))
      ordered.push_back(reader);
  }
  std::ranges::stable_sort(ordered, {}, &Reader::depth);
  std::ranges::reverse(ordered);
  return ordered;
}

Expressions commonConditions(const LogicalCalc& calc, const std::vector<Reader>& readers) {
  Expressions common = calc.conditions;
  for (const Reader& reader : readers) {
    std::erase_if(common, [&](const ExpressionPtr& condition) {
      return !findExpression(reader.calc->conditions, *condition);
    });
  }
  return common;
}

ColumnIndexes normalizedColumns(const LogicalCalc& reader) {
  ColumnSet columns = reader.columnsRead();
  columns.add(scanOf(reader).primaryKey);
  return columns.list();
}

/// Whether nothing is left of the reader once the `common` conditions and its choice of columns have moved.
bool movesWhole(const LogicalCalc& reader, const Expressions& common) {
  return reader.conditions.size() == common.size() &&
         std::ranges::equal(reader.projections, normalizedColumns(reader),
                            [](const ExpressionPtr& value, size_t column) {
                              return value->isColumn() && value->column == column;
                            });
}

[[noreturn]] void refuseAsCrash(const LogicalCalc& calc) {
  throwInvalid(scanOf(calc).span,
               fmt::format("Flink's planner crashes where two readers of `{}` have a filter in common and "
                           "need the same columns, if just one passes those on as they are",
                           scanOf(calc).table->name.name),
               std::string(kRemedy));
}

/// The condition, read as if its columns' positions were those among the `kept` ones.
ExpressionPtr misread(const ExpressionPtr& condition, const ColumnIndexes& kept, const LogicalCalc& calc) {
  const Schema& columns = scanOf(calc).columns;
  return transform(condition, [&](const ExpressionPtr& part) {
    if (!part->isColumn()) return part;
    if (part->column >= kept.size()) refuseAsCrash(calc);
    const Column& other = columns[kept[part->column]];
    if (other.type != part->type) {
      throwUnsupported(condition->span,
                       fmt::format("a filter that Flink's planner also applies to `{}`, of another type "
                                   "(quirk shared-filter-slips)",
                                   other.name),
                       std::string(kRemedy));
    }
    return makeColumn(kept[part->column], other.type, part->span);
  });
}

void findReadersOverWindows(const LogicalNode& node, const Table& table, std::vector<Reader>& found) {
  const auto* calc = node.as<LogicalCalc>();
  if (calc != nullptr && calc->input()->as<LogicalWindowFunction>() != nullptr) {
    const auto* scan = underProjections(calc->input()->input()).source->as<LogicalScan>();
    if (scan != nullptr && scan->table.get() == &table) found.push_back({calc, 0});
  }
  for (const LogicalPtr& input : node.inputs) findReadersOverWindows(*input, table, found);
}

}  // namespace

void requireNoSharedFilterOverWindows(const LogicalScan& scan, const LogicalNode& statement) {
  std::vector<Reader> readers;
  findReadersOverWindows(statement, *scan.table, readers);
  for (const Reader& reader : readers) {
    const Expressions& values = reader.calc->projections;
    const auto passesAllOn = [&](size_t column) {
      return findExpression(values, *referencesTo(reader.calc->input()->columns)[column]).has_value();
    };
    const auto isAlike = [&](const Reader& other) { return areAlike(reader, other); };
    if (commonConditions(*reader.calc, readers).empty() || std::ranges::all_of(readers, isAlike) ||
        !std::ranges::all_of(values, &Expression::isColumn) ||
        !std::ranges::all_of(reader.calc->columnsRead().list(), passesAllOn))
      continue;
    throwUnsupported(
        reader.calc->conditions.front()->span,
        fmt::format("two window functions over `{}` with a filter in common", scan.table->name.name),
        "Flink's planner can crash on this; " + std::string(kRemedy));
  }
}

std::optional<Expressions> movedConditions(const LogicalCalc& calc, const LogicalNode& statement) {
  const std::vector<Reader> readers = readersBeside(calc, statement);
  Expressions common = commonConditions(calc, readers);
  return readers.size() > 1 && common.empty() ? std::nullopt : std::optional(std::move(common));
}

// A normalisation that took in a whole reader still has the common conditions on its list of those to move.
// The next reader of the same columns is given that operator, and Flink moves them a second time, by the
// positions that their columns had in the table.
Expressions misplacedConditions(const LogicalCalc& calc, const StreamContext& context) {
  const std::vector<Reader> readers = inOrderOfRewriting(readersBeside(calc, context.statement));
  const Expressions common = commonConditions(calc, readers);
  const ColumnIndexes kept = normalizedColumns(calc);
  const auto first = std::ranges::find_if(
      readers, [&](const Reader& reader) { return normalizedColumns(*reader.calc) == kept; });
  if (common.empty() || first == readers.end() || !movesWhole(*first->calc, common) ||
      movesWhole(calc, common))
    return {};
  if (calc.conditions.size() == common.size()) refuseAsCrash(calc);
  Expressions misplaced;
  for (const ExpressionPtr& condition : common) {
    const ExpressionPtr other = misread(condition, kept, calc);
    if (findExpression(common, *other)) continue;
    misplaced.push_back(other);
    context.warnings.push_back({fmt::format("this table is read twice with one filter, and here Flink also "
                                            "tests {} (quirk shared-filter-slips)",
                                            toSql(*other, scanOf(calc).columns)),
                                condition->span.locate(), std::string(kRemedy)});
  }
  return misplaced;
}

}  // namespace weir
