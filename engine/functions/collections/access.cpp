#include <fmt/core.h>

#include <algorithm>

#include "engine/base/error.h"
#include "engine/expr/coercion.h"
#include "engine/expr/kernels.h"
#include "engine/functions/arguments.h"
#include "engine/functions/families.h"
#include "engine/functions/operators/quirk_marker.h"

namespace weir {
namespace {

ExpressionPtr bindField(Call& call) {
  requireFamilies(call, {Family::Any, Family::Integer});
  const DataType& row = call.type(0);
  const auto position = static_cast<size_t>(requireLiteral(call, 1).asInteger());
  if ((row.kind != TypeKind::Row && row.kind != TypeKind::Structured) || position >= row.fields().size())
    call.reject();
  const DataType& type = row.fields()[position].type;
  return call.returning(type.withNullable(type.nullable || row.nullable));
}

Value fieldOfRow(const Value& row, const Value& position) {
  return row.items()[static_cast<size_t>(position.asInteger())];
}

ExpressionPtr bindItemOfRow(Call& call) {
  if (call.type(1).isInteger()) {
    const Value position = Value::integer(requireLiteral(call, 1).asInteger() - 1);
    return makeCall("FIELD", {call.arguments[0], makeLiteral(position, call.type(1))}, call.session,
                    call.span);
  }
  requireFamily(call, 1, Family::Text);
  const std::string_view name = requireLiteral(call, 1).asString();
  const std::span<const Field> fields = call.type(0).fields();
  const auto field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end())
    throwInvalid(call.arguments[1]->span, fmt::format("the row has no field `{}`", name));
  const ExpressionPtr position =
      makeLiteral(Value::integer(field - fields.begin()), DataType::of(TypeKind::Int));
  return makeCall("FIELD", {call.arguments[0], position}, call.session, call.span);
}

ExpressionPtr bindItem(Call& call) {
  requireFamilies(call, {Family::Any, Family::Any});
  const DataType collection = call.type(0);
  if (collection.kind == TypeKind::Row) return bindItemOfRow(call);
  if (collection.kind == TypeKind::Array) {
    if (call.type(1).kind != TypeKind::Int) call.reject("an array's position must be an INT");
    return call.returning(collection.element().withNullable(true));
  }
  if (collection.kind != TypeKind::Map) call.reject("only an ARRAY or a MAP has items");
  if (!commonType(std::array{collection.mapKey(), call.type(1)}))
    call.reject(
        fmt::format("the keys of this map are {}", collection.mapKey().withNullable(true).toString()));
  // A cast would cut a longer text down to a key.
  if (!isInFamily(call.type(1), Family::TextOrBinary)) call.castArgument(1, collection.mapKey());
  return call.returning(collection.mapValue().withNullable(true));
}

Value elementAt(const Value& array, const Value& position) {
  const auto index = static_cast<size_t>(position.asInteger() - 1);
  return index < array.items().size() ? array.items()[index] : Value();
}

Value valueAtKey(const Value& map, const Value& key) {
  const RowView entries = map.items();
  for (size_t i = 0; i < entries.size(); i += 2) {
    if (entries[i] == key) return entries[i + 1];
  }
  return {};
}

KernelPtr compileItem(const Expression& call, const Session& session) {
  const Expression& collection = *call.arguments[0];
  const Expression& key = *call.arguments[1];
  if (collection.type.kind == TypeKind::Array) {
    if (key.isLiteral() && !key.literal.isNull() && key.literal.asInteger() < 1)
      throwInvalid(key.span, fmt::format("an array has no element {}", key.literal.asInteger()),
                   "the first is [1]");
    return compileStrict<elementAt>(call, session);
  }
  if (!collection.isCallTo("MAP_UNION") && !collection.isCallTo("MAP_FROM_ARRAYS"))
    return compileStrict<valueAtKey>(call, session);
  return strictKernel(
      call, session, [name = collection.function->name, span = call.span](Arguments /*arguments*/) -> Value {
        throwFailed(span, fmt::format("Flink crashes when it looks up a key in the result of {}", name),
                    "this is its quirk key-access-on-computed-map; look the key up in the arguments instead");
      });
}

ExpressionPtr bindCardinality(Call& call) {
  requireFamilies(call, {Family::Any});
  const TypeKind kind = call.type(0).kind;
  if (kind != TypeKind::Array && kind != TypeKind::Map && kind != TypeKind::Multiset)
    call.reject(call.type(0).isText() ? "use CHAR_LENGTH for text"
                                      : "the argument must be an ARRAY or a MAP");
  if (kind == TypeKind::Multiset) call.reject("Flink cannot count the elements of a MULTISET");
  return call.returningNullIfAnyNull(DataType::of(TypeKind::Int));
}

Value cardinalityOf(const Value& collection) {
  return Value::integer(std::ssize(collection.items()) / (collection.kind() == Value::Kind::Map ? 2 : 1));
}

ExpressionPtr bindElement(Call& call) {
  requireFamilies(call, {Family::Array});
  const DataType& element = call.type(0).element();
  const ExpressionPtr only = call.returning(element.withNullable(true));
  return element.nullable ? only : hidingNull(only, BoundQuirk::MissingElementIsNotNull, call.session);
}

KernelPtr compileElement(const Expression& call, const Session& session) {
  return strictKernel(call, session, [span = call.span](const Value& array) {
    const RowView elements = array.items();
    if (elements.size() > 1)
      throwFailed(span, fmt::format("ELEMENT met an array of {} elements", elements.size()),
                  "array[1] gives the first");
    return elements.empty() ? Value() : elements.front();
  });
}

constexpr ScalarFunction kAccessFunctions[] = {
    {"FIELD", "", "A field of a row, by its position from 0.", bindField, compileStrict<fieldOfRow>},
    {"ITEM", "array[position], map[key]",
     "An element, counted from 1, or a key's value; NULL if there is none.", bindItem, compileItem},
    {"CARDINALITY", "CARDINALITY(collection)", "The number of elements in an array, or of entries in a map.",
     bindCardinality, compileStrict<cardinalityOf>},
    {"ELEMENT", "ELEMENT(array)", "The only element, or NULL if there is none. More fail the job.",
     bindElement, compileElement},
};

}  // namespace

FunctionList accessFunctions() { return kAccessFunctions; }

}  // namespace weir
