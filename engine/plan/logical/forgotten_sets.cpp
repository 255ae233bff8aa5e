#include "engine/plan/logical/forgotten_sets.h"

#include "engine/base/error.h"
#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/calc.h"
#include "engine/plan/logical/join.h"
#include "engine/plan/logical/optimizer.h"

namespace weir {
namespace {

bool hasGroupingSets(const LogicalNode& node) {
  return node.as<LogicalAggregate>() != nullptr && !node.as<LogicalAggregate>()->sets.empty();
}

bool readsSetNumber(const LogicalNode& node) {
  const auto* calc = node.as<LogicalCalc>();
  if (calc == nullptr) return false;
  const auto* below = node.input()->as<LogicalCalc>();
  const LogicalNode& source = below != nullptr && below->isBareFilter ? *below->input() : *node.input();
  if (!hasGroupingSets(source)) return false;
  ColumnSet read = ColumnSet::none(source.columns.size());
  read.add(calc->isBareFilter ? calc->conditions : calc->projections);
  return read.contains(source.as<LogicalAggregate>()->keys.size());
}

}  // namespace

LogicalPtr groupedByAllKeys(const LogicalPtr& plan) {
  const auto* join = plan->as<LogicalJoin>();
  const bool joinsSubquery = join != nullptr && (isSemiOrAnti(join->kind) || join->decorrelated ||
                                                 (join->kind == JoinKind::Left && join->conditions.empty()));
  LogicalPtr node = withEachInput(plan, [&](const LogicalPtr& input) {
    return joinsSubquery && input != plan->input() ? input : groupedByAllKeys(input);
  });
  if (!hasGroupingSets(*node)) return node;
  Aggregation plain = *node->as<LogicalAggregate>();
  plain.sets.clear();
  const LogicalPtr grouped = std::make_shared<LogicalAggregate>(node->input(), plain, node->span);
  Expressions values = referencesTo(grouped->columns);
  values.insert(values.begin() + std::ssize(plain.keys),
                makeLiteral(Value::integer(0), DataType::of(TypeKind::BigInt)));
  return project(grouped, std::move(values), namesOf(node->columns));
}

void requireUnreadSetNumbers(const LogicalNode& plan) {
  if (const LogicalNode* reader = findNode(plan, readsSetNumber)) {
    throwUnsupported(reader->input()->span, "GROUPING within a correlated IN or EXISTS subquery",
                     "Flink forgets the grouping sets there; write a join");
  }
}

}  // namespace weir
