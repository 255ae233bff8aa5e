#include "engine/plan/logical/rank.h"

namespace weir {

LogicalRank::LogicalRank(LogicalPtr source, Ranking ranking, Span span)
    : LogicalNode({std::move(source)}, span), Ranking(std::move(ranking)) {
  columns = rankedSchema(*this, input()->columns);
}

LogicalPtr LogicalRank::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalRank>(newInputs[0], static_cast<const Ranking&>(*this), span);
}

Schema rankedSchema(const Ranking& ranking, Schema input) {
  if (ranking.outputsRank) input.push_back({"$rank", DataType::of(TypeKind::BigInt).notNull()});
  return input;
}

Keys keysOfRanking(const Ranking& ranking, Keys inputKeys, size_t inputWidth) {
  if (ranking.keepsOneRow()) return {ranking.partition};
  inputKeys = keysAfterShuffle(std::move(inputKeys), ranking.partition);
  if (ranking.outputsRank) inputKeys.emplace_back(ranking.partition).push_back(inputWidth);
  return inputKeys;
}

}  // namespace weir
