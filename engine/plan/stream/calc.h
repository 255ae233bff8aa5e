#pragma once

#include <string>
#include <vector>

#include "engine/expr/session.h"
#include "engine/plan/stream/node.h"

namespace weir {

class StreamCalc final : public ForwardingNode {
 public:
  StreamCalc(StreamPtr source, Expressions conditions, Expressions projections,
             const std::vector<std::string>& names, Span span);

  bool canOmitUpdatesBefore() const override;
  Trends trends() const override { return calcTrends(input()->trends(), conditions, projections); }
  size_t addTo(JobBuilder& builder) const override;

  const Expressions conditions;
  const Expressions projections;
};

/// A StreamCalc, merged with an input that only rearranges columns; or the input, if it would do nothing.
StreamPtr makeCalc(StreamPtr input, Expressions conditions, Expressions projections,
                   const std::vector<std::string>& names, Span span = {});

StreamPtr filtered(const StreamPtr& input, const Expressions& conditions);

/// The input's `columns`, in that order and under these names.
StreamPtr rearrange(const StreamPtr& input, const ColumnIndexes& columns,
                    const std::vector<std::string>& names);

/// The input, with those of `columns` that are time attributes turned into plain timestamps.
StreamPtr materializeTime(const StreamPtr& input, const ColumnIndexes& columns);

/// The same, for processing time only. Such a column is NULL until it is materialised, when the clock is
/// read.
StreamPtr materializeProcessingTime(const StreamPtr& input, ColumnIndexes columns);

/// Whether the node gives a column that is read from the clock for each change of an updating stream. On
/// Flink a retraction then never equals its row, whereas the simulated clock may stand still between the two.
bool stampsEachChange(const StreamNode& node);

/// The expressions, reading the clock wherever they use a processing-time column of `input`.
Expressions readingClock(Expressions expressions, const Schema& input, const Session& session);

}  // namespace weir
