#include "engine/plan/logical/unnest.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/optimizer.h"
#include "engine/plan/logical/over.h"

namespace weir {
namespace {

/// Flink holds a ROW that a query makes in another form than one that a type declares.
bool hasDeclaredRows(const Expression& collection, const LogicalPtr& input) {
  static constexpr auto makesRow = [](const Expression& part) { return part.isCallTo("ROW"); };
  const auto computesRows = [](const LogicalNode& node) {
    const auto* calc = node.as<LogicalCalc>();
    return calc != nullptr && std::ranges::any_of(calc->projections, [](const ExpressionPtr& value) {
             return anyPart(*value, makesRow);
           });
  };
  return !anyPart(collection, makesRow) && findNode(*input, computesRows) == nullptr;
}

void checkPaddedItems(const LogicalUnnest& unnest, const LogicalNode& above) {
  const auto* reader = above.as<LogicalCalc>();
  const auto* aggregate = above.as<LogicalAggregate>();
  const std::string hint = "use CROSS JOIN, or CAST the collection to one in which all may be NULL";
  const auto refuse = [&] {
    throwInvalid(unnest.span,
                 "Flink cannot plan a LEFT JOIN with an UNNEST that gives a NOT NULL column, as WITH "
                 "ORDINALITY does: it reports a type mismatch",
                 hint);
  };
  const DataType& type = unnest.collection->type;
  const auto isRequired = [](const Field& field) { return !field.type.nullable; };
  if (type.kind == TypeKind::Array && type.element().kind == TypeKind::Row &&
      std::ranges::any_of(type.element().fields(), isRequired) &&
      hasDeclaredRows(*unnest.collection, unnest.input()))
    refuse();

  const Schema items = unnestedSchema(type, unnest.withOrdinality);
  const bool alwaysHasItems = (unnest.collection->isCallTo("ARRAY") || unnest.collection->isCallTo("MAP")) &&
                              unnest.conditions.empty();
  for (size_t item = 0; item < items.size(); ++item) {
    if (items[item].type.nullable) continue;
    const size_t column = unnest.input()->columns.size() + item;
    const auto isItem = [&](const ExpressionPtr& value) {
      return value->isColumn() && value->column == column;
    };
    if (aggregate != nullptr && !aggregate->columnsRead().contains(column)) continue;
    if (reader == nullptr || std::ranges::any_of(reader->projections, isItem)) refuse();
    if (!alwaysHasItems && reader->columnsRead().contains(column))
      throwUnsupported(unnest.span, "computing with the NOT NULL elements of a LEFT JOIN with an UNNEST",
                       hint);
  }
}

}  // namespace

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
  for (const LogicalPtr& written : plan.inputs) {
    const LogicalPtr input = plan.as<LogicalAggregate>() != nullptr ? underRenames(written) : written;
    // An OVER passes on all its columns, so what counts is which of them the node above it takes.
    const LogicalNode& source = input->as<LogicalOver>() != nullptr ? *input->input() : *input;
    const auto* unnest = source.as<LogicalUnnest>();
    if (unnest != nullptr && unnest->kind == JoinKind::Left && !unnest->collection->isLiteral() &&
        plan.as<LogicalOver>() == nullptr)
      checkPaddedItems(*unnest, plan);
    requireNullableItems(*input);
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
