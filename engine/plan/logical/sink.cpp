#include "engine/plan/logical/sink.h"

namespace weir {

LogicalSink::LogicalSink(LogicalPtr source, TablePtr table, Schema written, Span span)
    : LogicalNode({std::move(source)}, span), table(std::move(table)) {
  columns = std::move(written);
}

LogicalPtr LogicalSink::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalSink>(newInputs[0], table, columns, span);
}

}  // namespace weir
