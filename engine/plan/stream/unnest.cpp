#include "engine/operators/join/unnest.h"

#include "engine/plan/logical/unnest.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/join.h"

namespace weir {
namespace {

UnnestSpec::Source sourceOf(const DataType& collection) {
  switch (collection.kind) {
    case TypeKind::Array: return UnnestSpec::Source::Array;
    case TypeKind::Multiset: return UnnestSpec::Source::Multiset;
    case TypeKind::Map: return UnnestSpec::Source::Map;
    default: return UnnestSpec::Source::Count;
  }
}

class StreamUnnest final : public StreamJoin {
 public:
  StreamUnnest(const StreamPtr& source, const LogicalUnnest& unnested)
      : StreamJoin("Correlate", {source}, unnestedSchema(unnested.collection->type, unnested.withOrdinality),
                   unnested.kind, unnested.conditions, unnested.span),
        collection_(unnested.collection),
        withOrdinality_(unnested.withOrdinality),
        occurrence_(unnested.occurrence) {
    window = source->window;
  }

  Trends trends() const override { return opaqueTrends(input()->trends(), columns.size()); }

  size_t addTo(JobBuilder& builder) const override {
    const DataType& type = collection_->type;
    const bool hasElements = type.kind == TypeKind::Array || type.kind == TypeKind::Multiset;
    OperatorPlan plan = describe();
    plan.details.push_back((type.isInteger() ? "copies: " : "unnest: ") + toSql(*collection_, paired_));
    // Flink names the left row anew for each UNNEST that it reads, and so takes no two of them for one.
    if (occurrence_ > 0) plan.noteColumns(ColumnIndexes{builder.statement, occurrence_});
    plan.create =
        unnest({.join = spec(builder),
                .collection = builder.compile(*readingClock({collection_}, paired_, *builder.session)[0]),
                .source = sourceOf(type),
                .spreadsFields = hasElements && type.element().kind == TypeKind::Row,
                .withOrdinality = withOrdinality_});
    return builder.addOperator(*this, std::move(plan));
  }

 private:
  ExpressionPtr collection_;
  bool withOrdinality_;
  size_t occurrence_;
};

}  // namespace

StreamPtr translateUnnest(const LogicalUnnest& unnested, const StreamContext& context) {
  if (unnested.lostColumns) {
    context.warnings.push_back(
        {"only some columns of this INTERSECT ALL or EXCEPT ALL are used, so Flink compares the rows by "
         "those "
         "alone (quirk set-operation-drops-columns)",
         unnested.span.locate(), "weir does the same; to compare whole rows, write a join"});
  }
  return std::make_shared<StreamUnnest>(translate(*unnested.input(), context), unnested);
}

}  // namespace weir
