#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "engine/connectors/connector.h"
#include "engine/operators/operator.h"
#include "engine/operators/window_spec.h"

namespace weir {

struct JobInput {
  size_t node;
  /// Rows equal in these columns go to one subtask, so none sends all rows to one. Unset for an input
  /// that stays in its subtask.
  std::optional<ColumnIndexes> partitionedBy;
};

/// One of the conditions that a row must all meet to pass a filter.
struct JobCondition {
  std::string text;
  Span span;
  KernelPtr kernel;  ///< Over the node's input.
};

/// One operator of the graph.
struct JobNode {
  std::string name;                  ///< As Flink's plans name it: "WindowAggregate".
  std::vector<std::string> details;  ///< "group by: page".
  std::string state;                 ///< What it keeps, and until when. Empty if nothing.
  Span span;
  std::vector<JobInput> inputs;
  Schema columns;
  ChangelogMode changelog;
  std::vector<ColumnIndexes> upsertKeys;
  OperatorFactory create;  ///< Empty for a source, which the simulator plays.
  std::vector<JobCondition> conditions;
  std::optional<WindowSpec> window;  ///< The windows that it cuts, or that its rows are in.
  /// For a Calc: the input column that each column is a copy of, if any.
  std::vector<std::optional<size_t>> copies;
};

/// Where a table's stored rows enter the graph. A table that is read with different hints has several.
struct JobSource {
  TablePtr table;
  SessionPtr session;
  SourceTraits traits;
  size_t node;
  /// A flag for each stored column. The job never looks at the others.
  std::vector<bool> usedColumns;
  /// Over the stored row: the time attribute, and the watermark that the row proposes. Each gives a
  /// timestamp or NULL. Both are null for a table without a watermark.
  KernelPtr eventTime;
  KernelPtr watermark;
  int64_t idleTimeoutMs = 0;  ///< 0 for none.
};

struct JobSink {
  /// The table's own name. A bare SELECT is "result", and further ones "result_2" and so on.
  std::string name;
  TablePtr table;  ///< Null for a bare SELECT.
  SessionPtr session;
  SinkTraits traits;
  Schema columns;  ///< Of the written row.
  ColumnIndexes primaryKey;
  std::vector<size_t> nodes;  ///< What these emit is written. There is one for each INSERT.
};

struct JobLookupTable {
  TablePtr table;
  SessionPtr session;
};

/// A planned job. It is immutable: any number of runs, on any threads, can share it.
struct Job {
  std::vector<JobNode> nodes;  ///< Each stands after its inputs.
  std::vector<JobSource> sources;
  std::vector<JobLookupTable> lookupTables;
  std::vector<JobSink> sinks;
  /// `execution.runtime-mode` is `batch`: there are no watermarks before the end, and each sink gets only
  /// the final rows, as inserts, when the input ends.
  bool batch = false;
  std::vector<Diagnostic> warnings;
  std::vector<std::shared_ptr<const SourceFile>> files;  ///< What the spans point at.
};

}  // namespace weir
