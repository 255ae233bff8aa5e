#pragma once

#include "engine/operators/rank/rank.h"
#include "engine/plan/logical/node.h"

namespace weir {

/// Top-N. Its columns are the input's, then the rank if it is output.
class LogicalRank final : public LogicalNode, public Ranking {
 public:
  LogicalRank(LogicalPtr source, Ranking ranking, Span span);

  LogicalPtr withInputs(LogicalNodes newInputs) const override;
};

Schema rankedSchema(const Ranking& ranking, Schema input);
/// The keys by which a ranking's changes stay in order.
Keys keysOfRanking(const Ranking& ranking, Keys inputKeys, size_t inputWidth);

}  // namespace weir
