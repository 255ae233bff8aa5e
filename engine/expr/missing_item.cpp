#include "engine/expr/missing_item.h"

namespace weir {
namespace {

class MissingItemKernel final : public Kernel {
 public:
  MissingItemKernel(KernelPtr item, const Expression& expression)
      : item_(std::move(item)), filler_(fillerOf(expression.type)), span_(expression.span) {}

  Value evaluate(RowView row, Environment& environment) const override {
    Value item = item_->evaluate(row, environment);
    if (!item.isNull()) return item;
    environment.reportQuirk(kMissingItemQuirk, span_);
    return filler_;
  }

 private:
  KernelPtr item_;
  Value filler_;
  Span span_;
};

}  // namespace

Value fillerOf(const DataType& type) {
  if (type.isText()) return Value::string("");
  if (type.isFloating()) return Value::floating(-1);
  if (type.kind == TypeKind::Boolean) return Value::boolean(false);
  const bool isHeldAsInteger =
      type.isInteger() || type.isInterval() || type.kind == TypeKind::Date || type.kind == TypeKind::Time;
  return isHeldAsInteger ? Value::integer(-1) : Value();
}

bool hidesMissingItem(const Expression& expression) {
  return expression.isCallTo("ITEM") && !expression.arguments[0]->type.fields().back().type.nullable &&
         !fillerOf(expression.type).isNull();
}

bool isRequiredField(const Expression& expression) {
  if (!expression.isCallTo("FIELD") || !expression.type.nullable) return false;
  const auto position = static_cast<size_t>(expression.arguments[1]->literal.asInteger());
  return !expression.arguments[0]->type.fields()[position].type.nullable;
}

KernelPtr withMissingItemQuirk(KernelPtr kernel, const Expression& expression) {
  if (!hidesMissingItem(expression)) return kernel;
  return std::make_shared<MissingItemKernel>(std::move(kernel), expression);
}

}  // namespace weir
