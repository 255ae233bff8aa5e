#include "engine/plan/logical/values.h"

namespace weir {

LogicalValues::LogicalValues(Schema schema, std::vector<Expressions> rows, Span span)
    : LogicalNode({}, span), rows(std::move(rows)) {
  columns = std::move(schema);
}

LogicalPtr LogicalValues::withInputs(LogicalNodes /*newInputs*/) const {
  return std::make_shared<LogicalValues>(*this);
}

LogicalPtr emptyRelation(Schema schema, Span span) {
  return std::make_shared<LogicalValues>(std::move(schema), std::vector<Expressions>(), span);
}

bool isEmptyRelation(const LogicalNode& node) {
  const auto* values = node.as<LogicalValues>();
  return values != nullptr && values->rows.empty();
}

}  // namespace weir
