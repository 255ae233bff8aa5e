#include "engine/plan/logical/process.h"

namespace weir {

LogicalProcess::LogicalProcess(LogicalPtr source, const UserProcess& function, ColumnIndexes key, Span span)
    : LogicalNode({std::move(source)}, span),
      function(function),
      key(std::move(key)),
      outputs(function.outputsFor(input()->columns)) {
  columns = {{"$output", DataType::of(TypeKind::Int).notNull()}};
  for (const UserProcess::Output& output : outputs) {
    for (const Field& field : output.fields)
      columns.push_back({output.name + "." + field.name, field.type.withNullable(true)});
  }
}

LogicalPtr LogicalProcess::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalProcess>(newInputs[0], function, key, span);
}

}  // namespace weir
