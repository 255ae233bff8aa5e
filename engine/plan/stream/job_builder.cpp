#include "engine/plan/stream/job_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/state/codec.h"

namespace weir {
namespace {

class LenientKernel final : public Kernel {
 public:
  explicit LenientKernel(KernelPtr strict) : strict_(std::move(strict)) {}

  Value evaluate(RowView row, Environment& environment) const override {
    try {
      return strict_->evaluate(row, environment);
    } catch (const Error&) {
      return {};
    }
  }

 private:
  KernelPtr strict_;
};

void writeOptions(const Options& options, StateWriter& digest) {
  digest(options.all().size());
  for (const Option& option : options.all()) digest(option.key, option.value);
}

std::string digestOf(const JobNode& node, const ColumnIndexes& notedColumns, const Session& session) {
  StateWriter digest;
  digest(node.name, node.details, node.state, node.changelog.updatesBefore, node.inputs.size(),
         session.database);
  for (const JobInput& input : node.inputs) digest(input.node, input.partitionedBy.value_or(ColumnIndexes()));
  digest(notedColumns);
  for (const Column& column : node.columns) digest(column.name, column.type.toString());
  writeOptions(session.settings, digest);
  return digest.take();
}

/// A hint makes a copy of its table, so two uses of one table need not share the pointer.
bool sameTable(const Table& left, const Table& right) {
  const auto sameOption = [](const Option& one, const Option& other) {
    return one.key == other.key && one.value == other.value;
  };
  return &left == &right ||
         (left.name == right.name && left.span.file == right.span.file &&
          left.span.begin == right.span.begin && left.columns.size() == right.columns.size() &&
          std::ranges::equal(left.options.all(), right.options.all(), sameOption));
}

}  // namespace

void OperatorPlan::noteColumns(const ColumnIndexes& columns) {
  notedColumns.insert(notedColumns.end(), columns.begin(), columns.end());
}

void OperatorPlan::noteColumns(const Expressions& expressions) {
  for (const ExpressionPtr& expression : expressions) {
    if (expression->isColumn()) notedColumns.push_back(expression->column);
    noteColumns(expression->arguments);
  }
}

void OperatorPlan::noteColumns(const AggregateCall& call) {
  noteColumns(call.arguments);
  if (call.filter) noteColumns(Expressions{call.filter});
}

size_t JobBuilder::addOperator(const StreamNode& node, OperatorPlan plan) {
  std::vector<JobInput> inputs;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    inputs.push_back({node.inputs[i]->addTo(*this), std::nullopt});
    if (!plan.partitionedBy.empty()) inputs.back().partitionedBy = plan.partitionedBy[i];
  }
  return addNode({.name = node.name,
                  .details = std::move(plan.details),
                  .state = std::move(plan.state),
                  .span = node.span,
                  .inputs = std::move(inputs),
                  .columns = node.columns,
                  .changelog = node.changelog,
                  .upsertKeys = node.upsertKeys,
                  .create = std::move(plan.create),
                  .conditions = std::move(plan.conditions),
                  .window = node.window ? node.window->spec : plan.window,
                  .copies = std::move(plan.copies)},
                 plan.notedColumns);
}

size_t JobBuilder::addNode(JobNode node, const ColumnIndexes& notedColumns) {
  const auto [entry, isNew] =
      nodesByDigest_.try_emplace(digestOf(node, notedColumns, *session), job.nodes.size());
  if (isNew) job.nodes.push_back(std::move(node));
  return entry->second;
}

size_t JobBuilder::addSource(JobSource source, JobNode node) {
  std::vector<size_t>& namesakes = sourcesByTable_[source.table->name];
  for (const size_t place : namesakes) {
    JobSource& known = job.sources[place];
    if (!sameTable(*known.table, *source.table) || job.nodes[known.node].details != node.details ||
        known.session->zone.name() != source.session->zone.name()) {
      continue;
    }
    for (size_t i = 0; i < source.usedColumns.size(); ++i)
      known.usedColumns[i] = known.usedColumns[i] || source.usedColumns[i];
    return known.node;
  }
  namesakes.push_back(job.sources.size());
  source.node = job.nodes.size();
  job.nodes.push_back(std::move(node));
  return job.sources.emplace_back(std::move(source)).node;
}

size_t JobBuilder::addLookupTable(const TablePtr& table) {
  for (size_t i = 0; i < job.lookupTables.size(); ++i) {
    if (job.lookupTables[i].table->name == table->name) return i;
  }
  job.lookupTables.push_back({table, session});
  return job.lookupTables.size() - 1;
}

void JobBuilder::addSink(JobSink sink) {
  const size_t place = sink.table
                           ? sinksByTable_.try_emplace(sink.table->name, job.sinks.size()).first->second
                           : job.sinks.size();
  if (place < job.sinks.size()) {
    JobSink& known = job.sinks[place];
    if (!std::ranges::equal(known.columns, sink.columns, {}, &Column::type, &Column::type)) {
      throwUnsupported(sink.table->span,
                       fmt::format("two different tables named `{}` are written in one job", sink.name));
    }
    known.nodes.push_back(sink.nodes.front());
    return;
  }
  const std::string stem = sink.name;
  for (int number = 2; !sinkNames_.insert(sink.name).second; ++number) {
    sink.name = fmt::format("{}_{}", stem, number);
  }
  job.sinks.push_back(std::move(sink));
}

KernelPtr JobBuilder::compile(const Expression& expression) const {
  KernelPtr kernel = weir::compile(expression, *session);
  return options_.keepAllColumns ? std::make_shared<LenientKernel>(std::move(kernel)) : kernel;
}

std::vector<KernelPtr> JobBuilder::compile(const Expressions& expressions) const {
  std::vector<KernelPtr> kernels;
  for (const ExpressionPtr& expression : expressions) kernels.push_back(compile(*expression));
  return kernels;
}

Ttl JobBuilder::stateTtl() const {
  return {session->settings.durationMs("table.exec.state.ttl").value_or(0)};
}

std::string listDetail(std::string_view label, const std::vector<std::string>& items) {
  return fmt::format("{}: {}", label, items.empty() ? "()" : join(items, ", "));
}

std::string toSql(const Expressions& conjuncts, const Schema& input) {
  std::vector<std::string> parts;
  for (const ExpressionPtr& conjunct : conjuncts) {
    const bool bracketed = conjuncts.size() > 1 && conjunct->isCallTo("OR");
    parts.push_back(bracketed ? "(" + toSql(*conjunct, input) + ")" : toSql(*conjunct, input));
  }
  return join(parts, " AND ");
}

std::string durationText(int64_t ms) {
  static constexpr std::array<std::pair<int64_t, std::string_view>, 4> kUnits = {
      {{86'400'000, "d"}, {3'600'000, "h"}, {60'000, "min"}, {1000, "s"}}};
  for (const auto& [unitMs, unit] : kUnits) {
    if (ms != 0 && ms % unitMs == 0) return fmt::format("{} {}", ms / unitMs, unit);
  }
  return fmt::format("{} ms", ms);
}

std::string keptUntil(Ttl ttl) {
  return ttl.enabled() ? fmt::format("until {} after its last change", durationText(ttl.ms)) : "for ever";
}

}  // namespace weir
