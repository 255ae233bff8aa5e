#include "engine/plan/logical/match_recognize.h"

namespace weir {

LogicalMatch::LogicalMatch(LogicalPtr source, MatchClauses clauses, Span span)
    : LogicalNode({std::move(source)}, span), clauses(std::move(clauses)) {
  columns = this->clauses.output;
}

LogicalPtr LogicalMatch::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalMatch>(newInputs[0], clauses, span);
}

}  // namespace weir
