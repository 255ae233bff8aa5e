#include "engine/operators/sort.h"

#include "engine/plan/logical/sort.h"
#include "engine/plan/stream/rank.h"

namespace weir {
namespace {

class StreamTimeSort final : public StreamNode {
 public:
  StreamTimeSort(StreamPtr source, SortOrder order, Span span)
      : StreamNode("TemporalSort", {std::move(source)}, span), order_(std::move(order)) {
    requireChanges(*input(), ChangelogMode::insertOnly(), "ORDER BY a time attribute", span);
    columns = input()->columns;
  }

  size_t addTo(JobBuilder& builder) const override {
    const TimeSortSpec spec{columns[order_[0].column].time == TimeAttribute::EventTime, order_[0].column,
                            SortOrder(order_.begin() + 1, order_.end())};
    OperatorPlan plan{.details = {"order by: " + toSql(order_, columns)}, .notedColumns = columnsOf(order_)};
    if (!spec.onEventTime && spec.ties.empty()) return input()->addTo(builder);
    plan.state = "each row, until its time has come";
    plan.partitionedBy = {{}};
    plan.create = timeSortOperator(spec);
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  SortOrder order_;
};

}  // namespace

StreamPtr translateSort(const LogicalSort& sort, const StreamContext& context) {
  StreamPtr input = translate(*sort.input(), context);
  if (sort.limit) {
    constexpr int64_t kMostRows = std::numeric_limits<int32_t>::max();
    if (*sort.limit > kMostRows || sort.offset > kMostRows)
      throwUnsupported(sort.span, "a LIMIT or an OFFSET of more than 2,147,483,647 rows");
    const Ranking ranking{.order = sort.order, .range = {sort.offset + 1, sort.offset + *sort.limit}};
    warnOfProcessingTimeOrder(ranking, input->columns, sort.span, context);
    return makeRank(input, ranking, sort.order.empty() ? RankSyntax::Limit : RankSyntax::SortLimit, sort.span,
                    context.session);
  }
  if (sort.offset > 0) throwInvalid(sort.span, "on a stream, OFFSET needs a LIMIT or a FETCH");
  if (sort.order.empty()) return input;
  if (input->columns[sort.order[0].column].time == TimeAttribute::None || sort.order[0].descending) {
    throwInvalid(sort.span, "a stream can be sorted only by a time attribute, in ascending order",
                 input->columns[sort.order[0].column].type.isTimestamp() && !sort.order[0].descending
                     ? "this column has no WATERMARK, or has lost it: arithmetic, a CAST, a regular join or "
                       "a GROUP BY makes it a plain timestamp"
                     : "to keep the top rows in another order, add a LIMIT");
  }
  return std::make_shared<StreamTimeSort>(input, sort.order, sort.span);
}

}  // namespace weir
