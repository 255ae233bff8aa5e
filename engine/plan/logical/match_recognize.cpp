#include "engine/plan/logical/match_recognize.h"

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/time_attributes.h"

namespace weir {

LogicalMatch::LogicalMatch(LogicalPtr source, MatchClauses clauses, Span span)
    : LogicalNode({std::move(source)}, span), clauses(std::move(clauses)) {
  columns = this->clauses.output;
  const MatchExpressions& measures = this->clauses.measures;
  Schema read = measures.referenceColumns;
  for (size_t i = 0; i < read.size(); ++i) {
    const MatchReference& reference = measures.references[i];
    if (reference.column) read[i].time = input()->columns[*reference.column].time;
    if (reference.aggregate) read[i].time = columnOf(*reference.aggregate, input()->columns).time;
  }
  for (size_t i = this->clauses.partitionKeys.size(); i < columns.size(); ++i) {
    if (nominalTimeOf(*measures.values[i], read) == TimeAttribute::EventTime)
      columns[i].time = TimeAttribute::EventTime;
  }
}

LogicalPtr LogicalMatch::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalMatch>(newInputs[0], clauses, span);
}

}  // namespace weir
