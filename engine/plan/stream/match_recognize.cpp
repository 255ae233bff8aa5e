#include "engine/operators/match/match_recognize.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/expr/kernels.h"
#include "engine/expr/missing_item.h"
#include "engine/plan/logical/match_recognize.h"
#include "engine/plan/logical/sort.h"
#include "engine/plan/stream/calc.h"
#include "engine/plan/stream/job_builder.h"
#include "engine/plan/stream/translate.h"

namespace weir {
namespace {

std::string stepText(const PatternStep& step) {
  if (step.least == 1 && step.most == 1) return step.variable;
  const bool isChoice = step.most != step.least && step.most != 1;
  return fmt::format("{}{{{},{}}}{}", step.variable, step.least, step.most ? std::to_string(*step.most) : "",
                     isChoice && !step.greedy ? "?" : "");
}

std::string skipText(const RowPattern& pattern) {
  const std::string& variable = pattern.steps[pattern.skip.step].variable;
  return std::array<std::string, 4>{"to next row", "past last row", "to first " + variable,
                                    "to last " + variable}[static_cast<size_t>(pattern.skip.kind)];
}

class StreamMatch final : public StreamNode {
 public:
  StreamMatch(StreamPtr source, const LogicalMatch& match)
      : StreamNode("Match", {std::move(source)}, match.span), clauses_(match.clauses) {
    requireChanges(*input(), ChangelogMode::insertOnly(), "MATCH_RECOGNIZE", span);
    requireTimeAttribute(*input(), clauses_.order[0].column, "the ORDER BY of MATCH_RECOGNIZE", span);
    columns = match.clauses.output;
    if (std::ranges::count(input()->columns, TimeAttribute::EventTime, &Column::time) > 0)
      watermarkUse = WatermarkUse::Batched;
  }

  size_t addTo(JobBuilder& builder) const override {
    const size_t timeColumn = clauses_.order[0].column;
    MatchSpec spec{.partitionKeys = clauses_.partitionKeys,
                   .onEventTime = input()->columns[timeColumn].time == TimeAttribute::EventTime,
                   .timeColumn = timeColumn,
                   .ties = SortOrder(clauses_.order.begin() + 1, clauses_.order.end()),
                   .pattern = clauses_.pattern,
                   .measures = compiled(clauses_.measures, builder)};
    for (const MatchExpressions& condition : clauses_.conditions) {
      spec.conditions.push_back(condition.values.empty() ? std::nullopt
                                                         : std::optional(compiled(condition, builder)));
    }
    const int64_t withinMs = clauses_.pattern.withinMs;
    return builder.addOperator(
        *this, {.details = details(),
                .state = "each row until its time has come, and the rows of unfinished matches " +
                         (withinMs == 0 ? "until they end" : "for " + durationText(withinMs)),
                .partitionedBy = {clauses_.partitionKeys},
                .create = matchRecognizeOperator(std::move(spec))});
  }

 private:
  MatchFormula compiled(const MatchExpressions& expressions, const JobBuilder& builder) const {
    MatchFormula formula{.results = builder.compile(readingClock(
                             expressions.values, expressions.referenceColumns, *builder.session))};
    for (const MatchReference& reference : expressions.references) {
      MatchReading reading{reference.column ? MatchReading::Kind::Column : MatchReading::Kind::MatchTime,
                           reference.rows, reference.position, reference.column.value_or(0)};
      if (reference.aggregate) {
        AggregateCall call = *reference.aggregate;
        reading.kind = MatchReading::Kind::Aggregate;
        for (const ExpressionPtr& argument :
             readingClock(call.arguments, input()->columns, *builder.session)) {
          // Here no projection stands between, so a missing item stays NULL.
          reading.arguments.push_back(hidesMissingItem(*argument)
                                          ? compileArgument(*argument, *builder.session)
                                          : builder.compile(*argument));
        }
        for (size_t i = 0; i < call.arguments.size(); ++i) {
          if (!call.arguments[i]->isLiteral()) call.arguments[i] = makeColumn(i, call.arguments[i]->type);
        }
        reading.aggregator = std::make_shared<Aggregator>(AggregateCalls{call}, false);
      }
      formula.readings.push_back(std::move(reading));
    }
    return formula;
  }

  std::vector<std::string> details() const {
    const RowPattern& pattern = clauses_.pattern;
    std::vector<std::string> steps, definitions, measures;
    for (size_t i = 0; i < pattern.steps.size(); ++i) {
      steps.push_back(stepText(pattern.steps[i]));
      const MatchExpressions& condition = clauses_.conditions[i];
      if (condition.values.empty()) continue;
      definitions.push_back(pattern.steps[i].variable + " AS " +
                            toSql(condition.values, condition.referenceColumns));
    }
    for (size_t i = clauses_.partitionKeys.size(); i < columns.size(); ++i) {
      measures.push_back(toSql(*clauses_.measures.values[i], clauses_.measures.referenceColumns) + " AS " +
                         columns[i].name);
    }
    std::vector<std::string> lines = {"order by: " + toSql(clauses_.order, input()->columns),
                                      "pattern: " + join(steps, " "), listDetail("define", definitions),
                                      listDetail("measures", measures), "skip: " + skipText(pattern)};
    if (pattern.withinMs > 0) lines.push_back("within: " + durationText(pattern.withinMs));
    if (!clauses_.partitionKeys.empty()) {
      lines.insert(lines.begin(),
                   listDetail("partition by", namesOf(input()->columns, clauses_.partitionKeys)));
    }
    return lines;
  }

  MatchClauses clauses_;
};

}  // namespace

StreamPtr translateMatch(const LogicalMatch& match, const StreamContext& context) {
  return std::make_shared<StreamMatch>(translate(*match.input(), context), match);
}

}  // namespace weir
