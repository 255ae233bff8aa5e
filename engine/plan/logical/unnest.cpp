#include "engine/plan/logical/unnest.h"

#include "engine/base/error.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"

namespace weir {

LogicalUnnest::LogicalUnnest(LogicalPtr source, Unnesting unnesting, Span span)
    : LogicalNode({std::move(source)}, span), Unnesting(std::move(unnesting)) {
  columns = joinedSchema(kind, input()->columns, unnestedSchema(collection->type, withOrdinality));
  constants = input()->constants;
  constants.resize(columns.size());
}

LogicalPtr LogicalUnnest::withInputs(LogicalNodes newInputs) const {
  return std::make_shared<LogicalUnnest>(newInputs[0], static_cast<const Unnesting&>(*this), span);
}

void requireNullableItems(const LogicalNode& plan) {
  for (const LogicalPtr& input : plan.inputs) {
    requireNullableItems(*input);
    const auto* unnest = input->as<LogicalUnnest>();
    if (unnest == nullptr || unnest->kind != JoinKind::Left || unnest->collection->isLiteral()) continue;
    const DataType& type = unnest->collection->type;
    if (type.kind != TypeKind::Array || type.element().nullable || type.element().kind == TypeKind::Row)
      continue;
    const auto* calc = plan.as<LogicalCalc>();
    const size_t item = unnest->input()->columns.size();
    const auto isItem = [&](const ExpressionPtr& value) {
      return value->isColumn() && value->column == item;
    };
    if (calc != nullptr && std::ranges::none_of(calc->projections, isItem)) {
      const bool alwaysHasItems = unnest->collection->isCallTo("ARRAY") && unnest->conditions.empty();
      if (alwaysHasItems || !calc->columnsRead().contains(item)) continue;
      throwUnsupported(
          unnest->span, "computing with the NOT NULL elements of a LEFT JOIN with an UNNEST",
          "Flink does not expect the NULL that pads a row; CAST the array to one whose elements may be NULL");
    }
    throwInvalid(unnest->span,
                 "Flink cannot plan a LEFT JOIN with an UNNEST whose elements are NOT NULL: it reports a "
                 "type mismatch",
                 "use CROSS JOIN, or CAST the array to one whose elements may be NULL");
  }
}

Schema unnestedSchema(const DataType& collection, bool withOrdinality) {
  Schema schema;
  if (collection.kind == TypeKind::Map) {
    schema = {{"KEY", collection.mapKey()}, {"VALUE", collection.mapValue()}};
  } else if (collection.isInteger()) {
    return schema;
  } else if (const DataType& element = collection.element(); element.kind == TypeKind::Row) {
    for (const Field& field : element.fields()) {
      schema.push_back({field.name, field.type.withNullable(field.type.nullable || element.nullable)});
    }
  } else {
    schema = {{"EXPR$0", element}};
  }
  if (withOrdinality) schema.push_back({"ORDINALITY", DataType::of(TypeKind::Int).notNull()});
  return schema;
}

}  // namespace weir
