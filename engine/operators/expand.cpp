#include "engine/operators/expand.h"

namespace weir {
namespace {

class ExpandOperator final : public Operator {
 public:
  ExpandOperator(OperatorContext& context, const ExpandSpec& spec) : Operator(context), spec_(spec) {}

  void process(size_t /*input*/, ChangeKind kind, RowView row) override {
    result_.assign(row.begin(), row.end());
    result_.resize(row.size() + spec_.keys.size() + 1);
    for (const size_t set : spec_.order) {
      for (size_t key = 0; key < spec_.keys.size(); ++key) {
        result_[row.size() + key] = spec_.setHasKey[set][key] ? row[spec_.keys[key]] : Value();
      }
      result_.back() = Value::integer(static_cast<int64_t>(set));
      context_.emit(kind, result_);
    }
  }

 private:
  const ExpandSpec& spec_;
  Row result_;
};

}  // namespace

OperatorFactory expandOperator(ExpandSpec spec) { return factoryOf<ExpandOperator>(std::move(spec)); }

}  // namespace weir
