#include "engine/plan/search/set_filters.h"

#include <algorithm>

#include "engine/plan/logical/aggregate.h"
#include "engine/plan/logical/known_conditions.h"
#include "engine/plan/logical/scan.h"
#include "engine/plan/search/rules.h"

namespace weir {
namespace {

/// Flink's result has the keys in the order of the input.
bool seemsToTestEverySet(const Expression& condition, const LogicalAggregate& aggregate) {
  ColumnIndexes everywhere, passing;
  for (const size_t key : aggregate.keysInEverySet()) everywhere.push_back(aggregate.keys[key]);
  for (size_t key = 0; key < aggregate.keys.size(); ++key) {
    const auto isBefore = [&](size_t place) { return place < aggregate.keys[key]; };
    if (containsColumn(everywhere, static_cast<size_t>(std::ranges::count_if(aggregate.keys, isBefore))))
      passing.push_back(key);
  }
  return readsOnly(condition, passing);
}

/// The projection below an aggregate, over each form of its own input.
LogicalNodes formsOfProjection(const LogicalPtr& projection, const Session& session) {
  // A watermark that Flink narrows has its columns in the projection's own order.
  const bool keepsOrder = projection->input()->as<LogicalWatermark>() != nullptr;
  LogicalNodes forms = keepsOrder ? LogicalNodes() : otherFormsOf(*projection, session);
  forms.push_back(projection);
  for (const LogicalPtr& source : otherFormsOf(*projection->input(), session)) {
    const LogicalPtr over = projection->withInputs({source});
    const LogicalPtr merged = over->as<LogicalCalc>()->mergedWithInput();
    forms.push_back(merged ? merged : over);
  }
  return forms;
}

/// Flink tries the aggregate without a projection that only copies, on a filter with and without the unused
/// columns.
std::vector<LogicalAggregate> formsOfAggregate(const LogicalAggregate& aggregate, const Session& session) {
  std::vector<LogicalAggregate> forms = {aggregate};
  if (aggregate.input()->as<LogicalCalc>() == nullptr) return forms;
  for (const LogicalPtr& form : formsOfProjection(aggregate.input(), session)) {
    const auto* calc = form->as<LogicalCalc>();
    const auto isCopy = [&](size_t column) {
      return isPlainCopy(*calc->projections[column], calc->input()->columns);
    };
    if (calc == nullptr || !std::ranges::all_of(aggregate.columnsRead().list(), isCopy)) continue;
    forms.emplace_back(filter(calc->input(), calc->conditions), aggregate.reading(calc->projections),
                       aggregate.span);
    if (calc->conditions.empty()) continue;
    if (const auto [source, values] = beforeProjections(*calc); source)
      forms.emplace_back(source, aggregate.reading(values), aggregate.span);
  }
  return forms;
}

}  // namespace

LogicalNodes withConditionsBeforeSets(const LogicalCalc& calc, const Session& session) {
  const auto* written = calc.input()->as<LogicalAggregate>();
  if (written == nullptr || written->sets.empty() || written->hasSetsWrittenOut || calc.conditions.empty())
    return {};
  LogicalNodes forms;
  for (const LogicalAggregate& aggregate : formsOfAggregate(*written, session)) {
    const Expressions keyValues = referencesTo(aggregate.input()->columns, aggregate.keys);
    Expressions above, below;
    for (const ExpressionPtr& condition : calc.conditions) {
      // One that spares no row below the sets is cheaper above.
      const bool moves = seemsToTestEverySet(*condition, aggregate) &&
                         !readsOnly(*condition, aggregate.keysInEverySet()) &&
                         !isKnownToHold(substitute(condition, keyValues), *aggregate.input(), session);
      (moves ? below : above).push_back(moves ? substitute(condition, keyValues) : condition);
    }
    if (below.empty()) continue;
    forms.push_back(calc.with(aggregate.withInputs({filter(aggregate.input(), std::move(below))}),
                              std::move(above), calc.projections));
  }
  return forms;
}

void warnOfConditionsBeforeSets(const LogicalNode& plan, const Session& session,
                                std::vector<Diagnostic>& warnings) {
  for (const LogicalPtr& input : plan.inputs) warnOfConditionsBeforeSets(*input, session, warnings);
  const auto* calc = plan.as<LogicalCalc>();
  if (calc == nullptr || withConditionsBeforeSets(*calc, session).empty()) return;
  warnings.push_back(
      {"Flink can apply a test of a rolled-up key before this grouping, and the sets without the key then "
       "escape it (quirk filter-runs-before-grouping-sets)",
       calc->input()->span.locate(), "test GROUPING of the key too, or leave the unwanted sets out"});
}

}  // namespace weir
