#include "engine/operators/normalize.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/plan/logical/calc.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/mini_batch.h"
#include "engine/plan/stream/scan.h"
#include "engine/plan/stream/shared_normalize.h"
#include "engine/plan/stream/translate.h"

// A scan of upserts is followed by an operator that remembers each key's row, to know what a change replaces.
namespace weir {
namespace {

class StreamNormalize final : public StreamNode {
 public:
  /// If `mayBeSkipped`, Flink leaves the operator out where nothing after it needs -U.
  StreamNormalize(StreamPtr source, ColumnIndexes key, Expressions conditions, bool mayBeSkipped, Span span)
      : StreamNode("ChangelogNormalize", {std::move(source)}, span),
        conditions_(std::move(conditions)),
        mayBeSkipped_(mayBeSkipped) {
    columns = input()->columns;
    changelog = ChangelogMode::all();
    upsertKeys = {std::move(key)};
  }

  void settleUpdates(bool sendsBefore) override {
    noteUpdatesBefore(sendsBefore);
    input()->settleUpdates(false);
  }

  Trends trends() const override { return keyedTrends(columns.size(), upsertKeys.front()); }

  size_t addTo(JobBuilder& builder) const override {
    if (mayBeSkipped_ && !changelog.updatesBefore) return input()->addTo(builder);
    const ColumnIndexes& key = upsertKeys.front();
    OperatorPlan plan{.details = {listDetail("key", namesOf(columns, key))},
                      .state = "the last row of each key, " + keptUntil(builder.stateTtl()),
                      .partitionedBy = {key},
                      .create = normalizeOperator(
                          {key, builder.compile(conditions_), changelog.updatesBefore, builder.stateTtl()})};
    if (!conditions_.empty()) plan.details.push_back("where: " + toSql(conditions_, columns));
    StreamNormalize batched = *this;
    batched.inputs = {inMiniBatches(input(), key, RowBatchSpec::Keeps::Last, *builder.session)};
    return builder.addOperator(batched, std::move(plan));
  }

 private:
  Expressions conditions_;
  bool mayBeSkipped_;
};

bool readsMetadata(const Table& table, const ColumnIndexes& columns) {
  const std::vector<TableColumn> stored = table.storedColumns();
  return std::ranges::any_of(
      columns, [&](size_t column) { return stored[column].kind == TableColumn::Kind::Metadata; });
}

}  // namespace

StreamPtr translateScan(const LogicalScan& scan, const LogicalCalc* calc, const StreamContext& context) {
  ColumnSet stored = calc == nullptr ? ColumnSet::all(scan.columns.size()) : calc->columnsRead();
  const auto source = std::make_shared<StreamScan>(scan, calc, context.warnings);
  const ChangelogMode mode = source->traits.changelog;
  const bool deduplicates =
      !mode.isInsertOnly() &&
      context.session.settings.boolean("table.exec.source.cdc-events-duplicate").value_or(false);
  Expressions conditions = calc == nullptr ? Expressions() : calc->conditions;
  const Expressions projections = calc == nullptr ? referencesTo(scan.columns) : calc->projections;
  const std::vector<std::string> names = namesOf(calc == nullptr ? scan.columns : calc->columns);
  const Span span = calc == nullptr ? Span() : calc->span;
  if (!deduplicates && (!mode.updatesAfter || mode.updatesBefore))
    return makeCalc(source, conditions, projections, names, span);
  if (scan.primaryKey.empty()) {
    throwInvalid(
        scan.span,
        fmt::format("`{}` needs a PRIMARY KEY, to tell which row a change is of", scan.table->name.name),
        deduplicates ? "'table.exec.source.cdc-events-duplicate' asks for that" : "");
  }

  requireNoSharedFilterOverWindows(scan, context.statement);
  const ColumnIndexes& key = scan.primaryKey;
  std::optional<Expressions> moved =
      calc == nullptr ? std::nullopt : movedConditions(*calc, context.statement);
  if (moved) std::ranges::copy(misplacedConditions(*calc, context), std::back_inserter(*moved));
  stored.add(key);
  const std::vector<TableColumn> declared = scan.table->storedColumns();
  for (size_t column = 0; !moved && column < declared.size(); ++column) {
    if (declared[column].kind == TableColumn::Kind::Physical) stored.add(column);
  }
  source->alsoUse(stored);
  Expressions onKey, onValue;
  for (const ExpressionPtr& condition : moved.value_or(Expressions())) {
    (readsOnly(*condition, key) ? onKey : onValue).push_back(condition);
    std::erase(conditions, condition);
  }
  const bool mayBeSkipped = !deduplicates && onValue.empty() && !readsMetadata(*scan.table, stored.list());
  const StreamPtr narrowed = makeCalc(source, onKey, referencesTo(scan.columns, stored.list()),
                                      namesOf(scan.columns, stored.list()), span);
  const auto normalized = std::make_shared<StreamNormalize>(narrowed, stored.narrow(key),
                                                            stored.narrow(onValue), mayBeSkipped, scan.span);
  return makeCalc(normalized, stored.narrow(conditions), stored.narrow(projections), names, span);
}

}  // namespace weir
