#include "engine/operators/values.h"

#include "engine/plan/logical/values.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/translate.h"

namespace weir {
namespace {

class StreamValues final : public StreamNode {
 public:
  explicit StreamValues(const LogicalValues& values)
      : StreamNode("Values", {}, values.span), rows_(values.rows) {
    columns = values.columns;
  }

  size_t addTo(JobBuilder& builder) const override {
    OperatorPlan plan;
    std::vector<std::vector<KernelPtr>> kernels;
    for (const Expressions& row : rows_) {
      kernels.push_back(builder.compile(row));
      std::vector<std::string> cells;
      for (const ExpressionPtr& value : row) cells.push_back(toSql(*value, {}));
      plan.details.push_back(listDetail("row", cells));
    }
    plan.create = valuesOperator(std::move(kernels));
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  std::vector<Expressions> rows_;
};

}  // namespace

StreamPtr translateValues(const LogicalValues& values, const StreamContext& context) {
  if (values.replacesJoinedRows) {
    context.warnings.push_back(
        {"the aggregate uses no column of one side of this join, so Flink never reads that side, and gives "
         "rows even while it is empty (quirk aggregate-forgets-cross-join)",
         values.span.locate(), "weir does the same; to wait for a row of that side, use EXISTS"});
  }
  return std::make_shared<StreamValues>(values);
}

}  // namespace weir
