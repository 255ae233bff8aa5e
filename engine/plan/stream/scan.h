#pragma once

#include "engine/connectors/connector.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/stream/node.h"

namespace weir {

/// A table's stored rows, as its connector gives them: upserts are not normalised.
class StreamScan final : public StreamNode {
 public:
  /// `reader` is what is computed from the scan, if anything.
  StreamScan(const LogicalScan& scan, const LogicalCalc* reader, std::vector<Diagnostic>& warnings);

  /// Has the source decode these columns too.
  void alsoUse(const ColumnSet& more) { used_.add(more.list()); }
  Trends trends() const override {
    return uniformTrends(columns.size(), changelog.isInsertOnly() ? Trend::Constant : Trend::Any);
  }
  size_t addTo(JobBuilder& builder) const override;

  const TablePtr table;
  const SourceTraits traits;

 private:
  ColumnSet used_;
  bool isTimeless_;
};

}  // namespace weir
