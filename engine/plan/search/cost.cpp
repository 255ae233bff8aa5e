#include "engine/plan/search/cost.h"

#include <algorithm>
#include <cmath>

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/union.h"
#include "engine/plan/search/selectivity.h"

namespace weir {
namespace {

double bytesOf(const DataType& type) {
  constexpr double kItems = 16;
  switch (type.kind) {
    case TypeKind::Boolean:
    case TypeKind::TinyInt:
    case TypeKind::Char: return 1;
    case TypeKind::SmallInt: return 2;
    case TypeKind::Int:
    case TypeKind::Float: return 4;
    case TypeKind::BigInt:
    case TypeKind::Double: return 8;
    default: break;
  }
  if (type.children == nullptr) return type.isBinary() ? 16 : 12;
  double bytes = 0;
  for (const Field& field : *type.children) bytes += bytesOf(field.type);
  return type.kind == TypeKind::Row || type.kind == TypeKind::Structured ? bytes : bytes * kItems;
}

double rowBytes(const LogicalNode& node) {
  double bytes = 0;
  for (const Column& column : node.columns) bytes += bytesOf(column.type);
  return bytes;
}

Cost costOfCalc(const LogicalCalc& calc, double rows) {
  if (calc.onlyRenames()) return {};
  return {.work = rows * static_cast<double>(calc.computedColumns()), .rows = rows};
}

Cost costOfAggregate(const LogicalAggregate& aggregate, double inputRows) {
  constexpr double kWorkPerKey = 1.1;
  const bool expands = !aggregate.sets.empty();
  const double expanded = expands ? inputRows * static_cast<double>(aggregate.sets.size()) : inputRows;
  const double rows = expanded * shareMeeting(aggregate.setConditions);
  const double perRow = kWorkPerKey * static_cast<double>(aggregate.keys.size() + (expands ? 1 : 0)) +
                        static_cast<double>(aggregate.calls.size());
  return {rows * perRow + (expands ? expanded : 0), rows * rowBytes(*aggregate.input()), rows};
}

/// Only in a semi or an anti join does the width of the right input count.
Cost costOfJoin(const LogicalJoin& join, double leftRows, double rightRows) {
  const bool filters = isSemiOrAnti(join.kind);
  const double rightBytes = filters ? rowBytes(*join.inputs[kRightSide]) : 1;
  return {leftRows + rightRows, leftRows * rowBytes(*join.input()) + rightRows * rightBytes,
          filters ? leftRows + rightRows : leftRows};
}

}  // namespace

bool Cost::isBelow(const Cost& other) const {
  // The same terms, summed in another order, differ in their last bits.
  constexpr double kRounding = 1e-13;
  for (const auto figure : {&Cost::work, &Cost::bytes, &Cost::rows}) {
    if (std::abs(this->*figure - other.*figure) > kRounding * other.*figure)
      return this->*figure < other.*figure;
  }
  return false;
}

Cost Costs::of(const LogicalPtr& node) {
  if (const auto known = known_.find(node); known != known_.end()) return known->second;
  Cost total = ownCost(node);
  for (const LogicalPtr& input : node->inputs) {
    const Cost below = of(input);
    total = {total.work + below.work, total.bytes + below.bytes, total.rows + below.rows};
  }
  return known_[node] = total;
}

Cost Costs::ownCost(const LogicalPtr& node) {
  if (const auto* aggregate = node->as<LogicalAggregate>())
    return costOfAggregate(*aggregate, rows_.of(node->input()));
  if (const auto* join = node->as<LogicalJoin>())
    return costOfJoin(*join, rows_.of(join->inputs[kLeftSide]), rows_.of(join->inputs[kRightSide]));
  const double rows = rows_.of(node);
  if (const auto* calc = node->as<LogicalCalc>()) return costOfCalc(*calc, rows);
  return {.work = node->as<LogicalUnion>() == nullptr ? rows : 0, .rows = rows};
}

}  // namespace weir
