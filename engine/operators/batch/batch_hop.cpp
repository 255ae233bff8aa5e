#include <map>
#include <numeric>
#include <set>

#include "engine/operators/batch/batch.h"
#include "engine/types/date_time.h"

namespace weir {
namespace {

constexpr Quirk kLastWindowsAreLost{
    "batch-hop-loses-last-windows",
    "In batch mode, a HOP in GROUP BY loses a key's last windows if an empty window comes just before them. "
    "Use the HOP table function."};

class LastPaneFilter final : public BlockingOperator {
 public:
  LastPaneFilter(OperatorContext& context, const LastPaneSpec& spec)
      : BlockingOperator(context), spec_(spec), paneMs_(std::gcd(spec.window.sizeMs, spec.window.stepMs)) {}

  void process(size_t /*input*/, ChangeKind /*kind*/, RowView row) override {
    rows_.push_back(copyOf(row));
    if (!row[spec_.timeColumn].isNull()) panes_[copyOf(keyOf_(row))].insert(paneOf(row));
  }

 private:
  int64_t paneOf(RowView row) const {
    return floorDiv(row[spec_.timeColumn].asTimestamp().ms, paneMs_) * paneMs_;
  }

  bool isLost(RowView row) {
    if (row[spec_.timeColumn].isNull()) return false;
    const std::set<int64_t>& panes = panes_.find(keyOf_(row))->second;
    if (panes.size() < 2 || paneOf(row) != *panes.rbegin()) return false;
    const int64_t slideMs = spec_.window.stepMs;
    const int64_t nextStartMs = (floorDiv(*std::next(panes.rbegin()), slideMs) + 1) * slideMs;
    return nextStartMs + spec_.window.sizeMs <= *panes.rbegin();
  }

  void emitResults() override {
    for (const Row& row : rows_) {
      if (isLost(row)) {
        context_.reportQuirk(kLastWindowsAreLost, spec_.window.span);
      } else {
        context_.emit(ChangeKind::Insert, row);
      }
    }
  }

  const LastPaneSpec& spec_;
  const int64_t paneMs_;
  ColumnPicker keyOf_{spec_.keys};
  std::vector<Row> rows_;
  /// For each key, the starts of those that have rows.
  std::map<Row, std::set<int64_t>, RowLess> panes_;
};

}  // namespace

OperatorFactory lastPaneFilter(LastPaneSpec spec) { return factoryOf<LastPaneFilter>(std::move(spec)); }

}  // namespace weir
