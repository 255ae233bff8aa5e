#include "engine/plan/planner.h"

#include <algorithm>

#include "engine/connectors/option_checks.h"
#include "engine/expr/runtime_mode.h"
#include "engine/plan/logical/decorrelation_limits.h"
#include "engine/plan/logical/early_filters.h"
#include "engine/plan/logical/join_settings.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/over_input.h"
#include "engine/plan/logical/rank_passes.h"
#include "engine/plan/logical/required_fields.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/unnest.h"
#include "engine/plan/search/failing_guess.h"
#include "engine/plan/search/hidden_rank.h"
#include "engine/plan/search/search.h"
#include "engine/plan/search/set_filters.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/mini_batch.h"
#include "engine/plan/stream/scan.h"
#include "engine/plan/stream/translate.h"

namespace weir {
namespace {

/// A table whose only reader was optimised away, as by WHERE FALSE, can still be sent rows.
void addUnreadSources(const LogicalNode& node, JobBuilder& builder) {
  for (const LogicalPtr& input : node.inputs) addUnreadSources(*input, builder);
  const auto* scan = node.as<LogicalScan>();
  if (scan == nullptr) return;
  const auto isTable = [&](const auto& read) { return read.table->name == scan->table->name; };
  if (std::ranges::any_of(builder.job.sources, isTable) ||
      std::ranges::any_of(builder.job.lookupTables, isTable))
    return;
  StreamScan(*scan, nullptr, builder.job.warnings).addTo(builder);
}

void refuseUnsimulatedOptions(Job& job, bool onlyWarns) {
  const auto check = [&](const TablePtr& table, bool isScanned) {
    std::optional<Diagnostic> option = table ? findUnsimulatedOption(*table, isScanned) : std::nullopt;
    if (!option) return;
    if (!onlyWarns) throw Error(Error::Kind::Unsupported, *std::move(option));
    job.warnings.push_back(*std::move(option));
  };
  for (const JobSource& source : job.sources) check(source.table, true);
  for (const JobLookupTable& lookedUp : job.lookupTables) check(lookedUp.table, false);
  for (const JobSink& sink : job.sinks) check(sink.table, false);
}

void dropRepeats(std::vector<Diagnostic>& warnings) {
  std::vector<Diagnostic> distinct;
  for (Diagnostic& warning : warnings) {
    const auto isSame = [&](const Diagnostic& other) {
      return other.message == warning.message && other.location.line == warning.location.line;
    };
    if (std::ranges::none_of(distinct, isSame)) distinct.push_back(std::move(warning));
  }
  warnings = std::move(distinct);
}

LogicalPtr optimized(const BoundStatement& statement, const PlanOptions& options,
                     std::vector<Diagnostic>& warnings) {
  const Session& session = *statement.session;
  requireDecorrelatable(statement.plan, session);
  const bool narrows = !options.keepAllColumns;
  // The passes are Flink's, in its order: what one of them can do depends on what came before.
  LogicalPtr plan = withEachCalcSimplified(withEarlyFilters(statement.plan, session, warnings), session);
  if (!isBatch(session)) plan = withOverInputsSettled(plan);
  if (narrows) plan = withCrossJoinsNarrowedUnderFilters(plan);
  plan = rewrite(plan, session);
  if (narrows) plan = withProjectionsPushed(withJoinsNarrowedInTurn(plan));
  if (narrows) plan = withoutIdleJoinsOnDifferences(plan);
  plan = withSetDifferencesWrittenOut(plan, session);
  warnOfConditionsBeforeSets(*plan, session, warnings);
  if (narrows) requireNullableItems(*plan);
  if (narrows) requireGuessableKeys(*plan);
  if (!isBatch(session)) requireUsualJoins(*plan, session.settings);
  if (narrows) plan = cheapestPlan(plan, session);
  if (!isBatch(session) && narrows) requireVisibleRanks(*plan);
  if (!isBatch(session)) plan = withRanks(plan, session);
  if (narrows) plan = withRanksNarrowed(plan);
  return tidied(plan, session);
}

Job planStatements(const Script& script, const std::vector<BoundStatement>& statements,
                   const PlanOptions& options) {
  JobBuilder builder(options);
  builder.job.files = script.files;
  builder.job.warnings = script.warnings;
  builder.job.batch = !statements.empty() && isBatch(*statements.front().session);
  const bool assignsBatches = std::ranges::any_of(
      statements, [](const BoundStatement& statement) { return needsBatchAssigners(*statement.plan); });
  for (const BoundStatement& statement : statements) {
    if (isBatch(*statement.session) != builder.job.batch) {
      throwUnsupported(statement.plan->span,
                       "a script that runs some statements in batch mode and some as streams",
                       "test each kind in a script of its own");
    }
    builder.session = statement.session;
    ++builder.statement;
    checkTestsOfRequiredFields(*statement.plan, builder.job.warnings);
    const LogicalPtr plan = optimized(statement, options, builder.job.warnings);
    const StreamPtr sink = translate(*plan, {*statement.session, *plan, builder.job.warnings});
    if (assignsBatches) addBatchAssigners(*sink, *statement.session);
    sink->addTo(builder);
  }
  for (const BoundStatement& statement : statements) addUnreadSources(*statement.plan, builder);
  if (!assignsBatches) warnOfEndlessBatches(builder.job);
  refuseUnsimulatedOptions(builder.job, script.onlyExplained);
  dropRepeats(builder.job.warnings);
  return std::move(builder.job);
}

}  // namespace

LogicalPtr optimize(const BoundStatement& statement, const PlanOptions& options) {
  std::vector<Diagnostic> knownWarnings;
  return optimized(statement, options, knownWarnings);
}

Job planJob(const Script& script, const PlanOptions& options) {
  return planStatements(script, script.statements, options);
}

Job planView(const Script& script, const View& view, const PlanOptions& options) {
  const ast::Path name{
      {{view.name.catalog, view.span}, {view.name.database, view.span}, {view.name.name, view.span}}};
  const ast::Select select{.items = {{std::make_shared<ast::Expr>(ast::Expr{ast::Star{}, view.span})}},
                           .from = std::make_shared<ast::TableRef>(
                               ast::TableRef{.node = ast::NamedTable{.name = name}, .span = view.span})};
  std::vector<Diagnostic> knownWarnings;
  const BoundStatement statement =
      bindBareQuery({.body = select, .span = view.span}, {script.catalog, script.session, knownWarnings});
  Job job = planStatements(script, {statement}, options);
  job.sinks.front().name = view.name.name;
  return job;
}

}  // namespace weir
