#pragma once

#include <vector>

#include "engine/base/error.h"
#include "engine/plan/logical/node.h"
#include "engine/plan/stream/node.h"

// From an optimised logical plan to the operators that Flink would choose. Everything here throws an Invalid
// error for a plan that Flink cannot run as a stream.
namespace weir {

class LogicalAggregate;
class LogicalCalc;
class LogicalJoin;
class LogicalMatch;
class LogicalOver;
class LogicalProcess;
class LogicalRank;
class LogicalScan;
class LogicalSink;
class LogicalSort;
class LogicalUnion;
class LogicalUnnest;
class LogicalValues;
class LogicalWindowFunction;

struct StreamContext {
  const Session& session;
  const LogicalNode& statement;
  std::vector<Diagnostic>& warnings;
};

/// The result has the logical node's columns, though some may no longer be time attributes.
StreamPtr translate(const LogicalNode& node, const StreamContext& context);

StreamPtr translateAggregate(const LogicalAggregate& aggregate, const StreamContext& context);
StreamPtr translateCalc(const LogicalCalc& calc, const StreamContext& context);
StreamPtr translateJoin(const LogicalJoin& join, const StreamContext& context);
StreamPtr translateMatch(const LogicalMatch& match, const StreamContext& context);
StreamPtr translateOver(const LogicalOver& over, const StreamContext& context);
StreamPtr translateProcess(const LogicalProcess& process, const StreamContext& context);
StreamPtr translateRank(const LogicalRank& rank, const StreamContext& context);
/// `calc` is what stands on the scan, or null. A part of it may move into the normalisation of upserts.
StreamPtr translateScan(const LogicalScan& scan, const LogicalCalc* calc, const StreamContext& context);
/// Also settles which nodes of the statement send -U.
StreamPtr translateSink(const LogicalSink& sink, const StreamContext& context);
StreamPtr translateSort(const LogicalSort& sort, const StreamContext& context);
StreamPtr translateUnion(const LogicalUnion& all, const StreamContext& context);
StreamPtr translateUnnest(const LogicalUnnest& unnested, const StreamContext& context);
StreamPtr translateValues(const LogicalValues& values, const StreamContext& context);
StreamPtr translateWindowFunction(const LogicalWindowFunction& function, const StreamContext& context);

}  // namespace weir
