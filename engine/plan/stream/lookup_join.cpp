#include "engine/operators/join/lookup_join.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/functions/scalar_function.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/keys.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/stream/join.h"

namespace weir {
namespace {

/// The right input of a lookup join, as what is done to each stored row that is found.
struct LookedUp {
  explicit LookedUp(const LogicalNode& input) : values(referencesTo(input.columns)), columns(input.columns) {
    const LogicalNode* node = &input;
    for (; const auto* calc = node->as<LogicalCalc>(); node = node->input().get()) {
      values = substitute(values, calc->projections);
      filters = substitute(filters, calc->projections);
      filters.insert(filters.begin(), calc->conditions.begin(), calc->conditions.end());
    }
    scan = std::static_pointer_cast<const LogicalScan>(node->withInputs({}));
    for (Column& column : columns) column.time = TimeAttribute::None;
  }

  std::shared_ptr<const LogicalScan> scan;
  Expressions filters;
  Expressions values;
  Schema columns;
};

/// The stored column that a value is, also where it is cast to another length.
std::optional<size_t> storedColumnOf(const Expression& value) {
  if (value.isColumn()) return value.column;
  if (!value.isCallTo("CAST")) return std::nullopt;
  const Expression& operand = *value.arguments[0];
  const bool keepsFamily =
      (value.type.isText() && operand.type.isText()) || (value.type.isBinary() && operand.type.isBinary());
  return keepsFamily ? storedColumnOf(operand) : std::nullopt;
}

bool fixesAColumn(const ExpressionPtr& filter) {
  return filter->isCallTo("=") && std::ranges::any_of(filter->arguments, &Expression::isLiteral) &&
         std::ranges::any_of(filter->arguments, &Expression::isColumn);
}

/// Reads both the unified options and the JDBC connector's older ones.
std::optional<LookupCacheSpec> cacheOf(const Table& table) {
  constexpr int64_t kOlderDefaultTtlMs = 10'000;
  const Options& options = table.options;
  const std::string kind = options.choice("lookup.cache", {"NONE", "PARTIAL", "FULL"}).value_or("NONE");
  if (kind == "FULL")
    throwUnsupported(options.find("lookup.cache")->span, "a lookup cache that holds the whole table");
  if (kind == "PARTIAL") {
    return LookupCacheSpec{
        .mostKeys = options.integer("lookup.partial-cache.max-rows"),
        .afterWriteMs = options.durationMs("lookup.partial-cache.expire-after-write"),
        .afterAccessMs = options.durationMs("lookup.partial-cache.expire-after-access"),
        .keepsMisses = options.boolean("lookup.partial-cache.cache-missing-key").value_or(true)};
  }
  const LookupCacheSpec older{
      .mostKeys = options.integer("lookup.cache.max-rows"),
      .afterWriteMs = options.durationMs("lookup.cache.ttl").value_or(kOlderDefaultTtlMs),
      .keepsMisses = options.boolean("lookup.cache.caching-missing-key").value_or(true)};
  return older.mostKeys > 0 && older.afterWriteMs > 0 ? std::optional(older) : std::nullopt;
}

/// Where a side cannot be NULL, Flink has made an = of the test by now.
void requireNoNullSafeKey(const LogicalJoin& join) {
  const auto isNullable = [](const ExpressionPtr& side) { return side->type.nullable; };
  for (const ExpressionPtr& condition : join.conditions) {
    if (condition->isCallTo("IS NOT DISTINCT FROM") && sidesOfEquality(*condition, join.leftWidth()) &&
        std::ranges::all_of(condition->arguments, isNullable))
      throwInvalid(condition->span, "Flink cannot look a table up by a key that matches NULL with NULL",
                   "write =");
  }
}

/// Flink asks the table by its own columns only. An equality with anything else of it is tested afterwards.
Expressions withOnlyStoredKeys(Expressions conditions, const LookedUp& right, size_t leftWidth,
                               const Session& session) {
  for (ExpressionPtr& condition : conditions) {
    const ColumnIndexes key = splitJoinKeys({condition}, leftWidth).columns[kRightSide];
    if (!key.empty() && !storedColumnOf(*right.values[key[0]]))
      condition = makeCall("IS TRUE", {condition}, session, condition->span);
  }
  return conditions;
}

class StreamLookupJoin final : public StreamJoin {
 public:
  StreamLookupJoin(const StreamPtr& left, LookedUp right, const LogicalJoin& join, const Session& session)
      : StreamJoin("LookupJoin", {left}, right.columns, join.kind,
                   withOnlyStoredKeys(join.conditions, right, join.leftWidth(), session), join.span),
        right_(std::move(right)),
        retry_(join.retry) {
    requireNoClockBounds(join.conditions, paired_);
    requireNoNullSafeKey(join);
    if (retry_ && retry_->allowsAsync && right_.scan->table->options.text("connector") != "jdbc") {
      throwUnsupported(span, "retries of a lookup that may be asynchronous",
                       "add 'async' = 'false' to the LOOKUP hint");
    }
    if (keys_.columns[kRightSide].empty() && std::ranges::none_of(right_.filters, fixesAColumn)) {
      throwInvalid(
          span,
          fmt::format("a lookup join needs an equality on a column of `{}`", right_.scan->table->name.name),
          "the column must stand alone on its side of =; if the types differ, CAST the other side to the "
          "column's");
    }
    Keys tableKeys = projectKeys(upsertKeysOf(*right_.scan), right_.values);
    // Flink looks a table up through a CAST, but does not follow its key through one.
    const auto isCast = [&](size_t column) { return !right_.values[column]->isColumn(); };
    std::erase_if(tableKeys, [&](const ColumnIndexes& key) { return std::ranges::any_of(key, isCast); });
    if (!hasKeyWithin(tableKeys, keys_.columns[kRightSide])) tableKeys.clear();
    upsertKeys = keysOfJoin(kind_, {left->upsertKeys, tableKeys}, keys_.columns, leftWidth_);
  }

  Trends trends() const override { return opaqueTrends(input()->trends(), columns.size()); }

  size_t addTo(JobBuilder& builder) const override {
    const LogicalScan& scan = *right_.scan;
    LookupJoinSpec lookup{.join = spec(builder),
                          .table = builder.addLookupTable(scan.table),
                          .filter = right_.filters.empty()
                                        ? nullptr
                                        : builder.compile(*allOf(right_.filters, *builder.session)),
                          .columns = builder.compile(right_.values),
                          .cache = cacheOf(*scan.table),
                          .retry = retry_};
    ColumnIndexes& tableKey = lookup.join.keys[kRightSide];
    for (size_t& column : tableKey) column = *storedColumnOf(*right_.values[column]);
    // The table is asked with =, whatever the query says.
    lookup.join.nullRejectingKeys = columnRange(0, tableKey.size());

    OperatorPlan plan = describe();
    std::vector<std::string> selected;
    for (const ExpressionPtr& value : right_.values) selected.push_back(toSql(*value, scan.columns));
    plan.details.push_back(listDetail("from " + scan.table->name.name, selected));
    if (!right_.filters.empty())
      plan.details.push_back("rows of the table: " + toSql(right_.filters, scan.columns));
    if (retry_)
      plan.details.push_back(
          fmt::format("retries: {}, every {}", retry_->mostRetries, durationText(retry_->delayMs)));
    if (lookup.cache) plan.state = "a cache of the table's answers, which a restart empties";
    plan.create = lookupJoin(std::move(lookup));
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  LookedUp right_;
  std::optional<LookupRetry> retry_;
};

}  // namespace

StreamPtr translateLookupJoin(const LogicalJoin& join, const StreamContext& context) {
  const auto isJoin = [](const LogicalNode& node) { return node.as<LogicalJoin>() != nullptr; };
  if (const LogicalNode* moved = findNode(*join.inputs[kRightSide], isJoin)) {
    throwUnsupported(moved->span, "testing a looked-up column against the rows of another query",
                     "Flink's optimiser can move the test onto the table, and then fails; write a join");
  }
  const StreamPtr input = translate(*join.inputs[kLeftSide], context);
  requireReadableWindow(*input, join.span);
  return std::make_shared<StreamLookupJoin>(input, LookedUp(*join.inputs[kRightSide]), join, context.session);
}

}  // namespace weir
