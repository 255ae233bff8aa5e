#include "engine/plan/stream/translate.h"

#include "engine/base/invariant.h"
#include "engine/expr/runtime_mode.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/match_recognize.h"
#include "engine/plan/logical/over.h"
#include "engine/plan/logical/process.h"
#include "engine/plan/logical/rank.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/logical/sink.h"
#include "engine/plan/logical/sort.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/logical/unnest.h"
#include "engine/plan/logical/values.h"
#include "engine/plan/stream/batch.h"

namespace weir {

StreamPtr translate(const LogicalNode& node, const StreamContext& context) {
  return isBatch(context.session) ? translateInBatch(node, context) : translateInStream(node, context);
}

StreamPtr translateInStream(const LogicalNode& node, const StreamContext& context) {
  if (const auto* aggregate = node.as<LogicalAggregate>()) return translateAggregate(*aggregate, context);
  if (const auto* calc = node.as<LogicalCalc>()) return translateCalc(*calc, context);
  if (const auto* joined = node.as<LogicalJoin>()) return translateJoin(*joined, context);
  if (const auto* match = node.as<LogicalMatch>()) return translateMatch(*match, context);
  if (const auto* over = node.as<LogicalOver>()) return translateOver(*over, context);
  if (const auto* process = node.as<LogicalProcess>()) return translateProcess(*process, context);
  if (const auto* rank = node.as<LogicalRank>()) return translateRank(*rank, context);
  if (const auto* scan = node.as<LogicalScan>()) return translateScan(*scan, nullptr, context);
  if (const auto* sink = node.as<LogicalSink>()) return translateSink(*sink, context);
  if (const auto* sort = node.as<LogicalSort>()) return translateSort(*sort, context);
  if (const auto* all = node.as<LogicalUnion>()) return translateUnion(*all, context);
  if (const auto* unnested = node.as<LogicalUnnest>()) return translateUnnest(*unnested, context);
  if (const auto* values = node.as<LogicalValues>()) return translateValues(*values, context);
  if (const auto* function = node.as<LogicalWindowFunction>())
    return translateWindowFunction(*function, context);
  brokenInvariant("every logical node has a translation");
}

}  // namespace weir
