#include <algorithm>
#include <map>

#include "engine/base/error.h"
#include "engine/expr/missing_item.h"
#include "engine/functions/aggregates/aggregator.h"
#include "engine/functions/aggregates/over_functions.h"
#include "engine/operators/batch/batch.h"

namespace weir {
namespace {

constexpr Quirk kNeighbourIsNotNull{"batch-lag-is-not-null",
                                    "With a default that is NOT NULL, LAG and LEAD in batch mode give '' or "
                                    "-1 for a value that is NULL. Leave "
                                    "the default out, and use COALESCE."};

/// Appends one call's result to each row of one partition, which is in the order of the call's window.
class SortedPartition {
 public:
  SortedPartition(std::span<Row*> rows, const OverCall& over)
      : rows_(rows), call_(over.call), window_(over.window) {}

  void appendRanks() const {
    const std::string_view name = call_.name();
    const auto count = static_cast<double>(size());
    for (int64_t first = 0, denseRank = 1; first < size(); ++denseRank) {
      const int64_t end = rangeEdge(first, 0, true);
      Value rank = Value::integer(name == "RANK" ? first + 1 : denseRank);
      if (name == "CUME_DIST") rank = Value::floating(static_cast<double>(end) / count);
      if (name == "PERCENT_RANK")
        rank = Value::floating(static_cast<double>(first) / std::max(count - 1, 1.0));
      for (; first < end; ++first) at(first).push_back(rank);
    }
  }

  /// The first buckets get one row more than the others.
  void appendBuckets(int64_t buckets) const {
    for (int64_t bucket = 0, place = 0; place < size(); ++bucket) {
      const int64_t end = place + size() / buckets + (bucket < size() % buckets ? 1 : 0);
      for (; place < end; ++place) at(place).push_back(Value::integer(bucket + 1));
    }
  }

  void appendNeighbours(int64_t direction, Environment& environment) const {
    const size_t count = call_.arguments.size();
    for (int64_t place = 0; place < size(); ++place) {
      const Value offset = count > 1 ? argument(1, place) : Value::integer(1);
      if (offset.isNull()) throwUnsupported(call_.span, "an offset that is NULL");
      const int64_t other = place + direction * offset.asInteger();
      const bool exists = other >= 0 && other < size();
      Value value = exists ? argument(0, other) : count > 2 ? argument(2, place) : Value();
      if (value.isNull() && !call_.type.nullable) {
        environment.reportQuirk(kNeighbourIsNotNull, call_.span);
        value = fillerOf(call_.type);
      }
      at(place).push_back(std::move(value));
    }
  }

  void appendAggregates(const Aggregator& aggregator) const {
    const OverFrame& frame = window_.frame;
    Accumulator accumulator;
    int64_t addedFrom = 0;
    int64_t addedTo = 0;
    for (int64_t place = 0; place < size(); ++place) {
      const int64_t from = frame.preceding ? edge(place, -*frame.preceding, false) : 0;
      const int64_t to = frame.following ? edge(place, *frame.following, true) : size();
      if (from != addedFrom) {
        accumulator = {};
        addedFrom = addedTo = from;
      }
      for (; addedTo < to; ++addedTo) aggregator.add(accumulator, at(addedTo));
      aggregator.appendResults(accumulator, at(place));
    }
  }

 private:
  int64_t size() const { return std::ssize(rows_); }
  Row& at(int64_t place) const { return *rows_[static_cast<size_t>(place)]; }

  Value argument(size_t index, int64_t place) const {
    const Expression& value = *call_.arguments[index];
    return value.isColumn() ? at(place)[value.column] : value.literal;
  }

  /// Where the rows at that distance from a row start, or end.
  int64_t edge(int64_t place, int64_t distance, bool isEnd) const {
    if (!window_.frame.countsRows) return rangeEdge(place, distance, isEnd);
    return std::clamp<int64_t>(place + std::min(distance, size()) + (isEnd ? 1 : 0), 0, size());
  }

  int64_t rangeEdge(int64_t place, int64_t distance, bool isEnd) const {
    const Row& current = at(place);
    if ((isEnd ? distance < 0 : distance > 0) && keyOf(current).isNull()) {
      throwUnsupported(call_.span, "a NULL in the order of a RANGE that leaves out the current row",
                       "Flink can then leave the whole partition's frames empty; filter the NULLs out");
    }
    const auto found = std::ranges::partition_point(rows_, [&](const Row* other) {
      std::strong_ordering order = compareBy(window_.order, *other, current);
      if (distance != 0 && !keyOf(*other).isNull() && !keyOf(current).isNull()) {
        order = positionOf(*other) - positionOf(current) <=> distance;
      }
      return isEnd ? std::is_lteq(order) : std::is_lt(order);
    });
    return found - rows_.begin();
  }

  const Value& keyOf(const Row& row) const { return row[window_.order[0].column]; }

  /// It rises along the partition.
  __int128_t positionOf(const Row& row) const {
    const __int128_t key = keyOf(row).asInteger();
    return window_.order[0].descending ? -key : key;
  }

  std::span<Row*> rows_;
  const AggregateCall& call_;
  const OverWindow& window_;
};

class BatchOver final : public BlockingOperator {
 public:
  BatchOver(OperatorContext& context, const BatchOverSpec& spec) : BlockingOperator(context), spec_(spec) {}

  void process(size_t /*input*/, ChangeKind /*kind*/, RowView row) override { rows_.push_back(copyOf(row)); }

 private:
  void emitResults() override {
    for (const OverCall& over : spec_.calls) {
      ColumnPicker keyOf(over.window.partition);
      std::map<Row, std::vector<Row*>, RowLess> partitions;
      for (Row& row : rows_) partitions[copyOf(keyOf(row))].push_back(&row);
      for (auto& [key, rows] : partitions) appendResults(over, rows);
    }
    for (const Row& row : rows_) context_.emit(ChangeKind::Insert, row);
  }

  void appendResults(const OverCall& over, std::span<Row*> rows) const {
    std::ranges::stable_sort(rows, [&](const Row* left, const Row* right) {
      return std::is_lt(compareBy(over.window.order, *left, *right));
    });
    const SortedPartition partition(rows, over);
    const std::string_view name = over.call.name();
    if (findOverFunction(name) == nullptr) return partition.appendAggregates(Aggregator({over.call}, false));
    if (name == "ROW_NUMBER") return partition.appendBuckets(std::ssize(rows));
    if (name == "NTILE") return partition.appendBuckets(over.call.arguments[0]->literal.asInteger());
    if (name == "LAG" || name == "LEAD") return partition.appendNeighbours(name == "LAG" ? -1 : 1, context_);
    partition.appendRanks();
  }

  const BatchOverSpec& spec_;
  std::vector<Row> rows_;
};

}  // namespace

OperatorFactory batchOver(BatchOverSpec spec) { return factoryOf<BatchOver>(std::move(spec)); }

}  // namespace weir
