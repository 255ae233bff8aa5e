#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/functions/aggregate_call.h"
#include "engine/job.h"
#include "engine/plan/planner.h"
#include "engine/plan/stream/node.h"

namespace weir {

/// What a streaming node adds to what StreamNode itself says.
struct OperatorPlan {
  /// Columns can share a name, so these note which ones the details mean.
  void noteColumns(const ColumnIndexes& columns);
  void noteColumns(const Expressions& expressions);
  void noteColumns(const AggregateCall& call);

  /// They must tell all that the operator does: two nodes with the same name, details, noted columns and
  /// inputs are one.
  std::vector<std::string> details;
  std::string state;
  /// For each input, as JobInput has it. Empty if all stay in their subtasks.
  std::vector<ColumnIndexes> partitionedBy;
  OperatorFactory create;
  std::vector<JobCondition> conditions;
  std::optional<WindowSpec> window;  ///< If the node has no window columns to tell it.
  std::vector<std::optional<size_t>> copies;
  ColumnIndexes notedColumns;
};

/// Collects the statements' streaming plans into one Job. As on Flink, a part that occurs twice runs once,
/// so it draws its random values once and counts its late rows once.
class JobBuilder {
 public:
  explicit JobBuilder(const PlanOptions& options) : options_(options) {}

  /// Adds the node's inputs, then the node.
  size_t addOperator(const StreamNode& node, OperatorPlan plan);
  /// For an operator that has no StreamNode of its own.
  size_t addNode(JobNode node, const ColumnIndexes& notedColumns = {});
  /// Gives `node` to the source, unless the job already reads that table in the same way.
  size_t addSource(JobSource source, JobNode node);
  /// Gives its place in `Job::lookupTables`.
  size_t addLookupTable(const TablePtr& table);
  void addSink(JobSink sink);

  KernelPtr compile(const Expression& expression) const;
  std::vector<KernelPtr> compile(const Expressions& expressions) const;
  /// `table.exec.state.ttl`.
  Ttl stateTtl() const;

  SessionPtr session;    ///< Of the statement that is being added.
  size_t statement = 0;  ///< Its number.
  Job job;
  /// For each table read so far, whether its time attribute arises only after the scan that all share.
  std::map<ObjectName, bool> firstScanIsTimeless;

 private:
  const PlanOptions& options_;
  std::map<std::string, size_t> nodesByDigest_;
  std::map<ObjectName, std::vector<size_t>> sourcesByTable_;
  std::map<ObjectName, size_t> sinksByTable_;
  std::set<std::string> sinkNames_;
};

/// "label: a, b", for OperatorPlan::details.
std::string listDetail(std::string_view label, const std::vector<std::string>& items);
/// "a > 1 AND b".
std::string toSql(const Expressions& conjuncts, const Schema& input);
/// "1 min", "90 s".
std::string durationText(int64_t ms);
/// The end of OperatorPlan::state: "for ever", or until the TTL.
std::string keptUntil(Ttl ttl);

}  // namespace weir
