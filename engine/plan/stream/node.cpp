#include "engine/plan/stream/node.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/error.h"

namespace weir {
namespace {

/// The node below `node` at which a stream of inserts first gets other changes.
const StreamNode& originOfUpdates(const StreamNode& node) {
  for (const StreamPtr& input : node.inputs) {
    if (!input->changelog.isInsertOnly()) return originOfUpdates(*input);
  }
  return node;
}

}  // namespace

ColumnIndexes WindowColumns::all() const {
  ColumnIndexes columns = starts;
  columns.insert(columns.end(), ends.begin(), ends.end());
  columns.insert(columns.end(), times.begin(), times.end());
  return columns;
}

bool WindowColumns::boundedBy(const ColumnIndexes& columns) const {
  return std::ranges::find_first_of(columns, starts) != columns.end() &&
         std::ranges::find_first_of(columns, ends) != columns.end();
}

void StreamNode::settleUpdates(bool sendsBefore) {
  noteUpdatesBefore(sendsBefore);
  for (const StreamPtr& source : inputs) source->settleUpdates(true);
}

ForwardingNode::ForwardingNode(std::string name, StreamNodes inputs, Span span)
    : StreamNode(std::move(name), std::move(inputs), span) {
  columns = input()->columns;
  changelog = input()->changelog;
  upsertKeys = input()->upsertKeys;
  window = input()->window;
}

bool ForwardingNode::canOmitUpdatesBefore() const {
  return std::ranges::all_of(inputs, [](const StreamPtr& source) {
    return !source->changelog.updatesAfter || source->canOmitUpdatesBefore();
  });
}

void ForwardingNode::settleUpdates(bool sendsBefore) {
  noteUpdatesBefore(sendsBefore);
  for (const StreamPtr& source : inputs) source->settleUpdates(sendsBefore);
}

void requireChanges(const StreamNode& input, ChangelogMode accepted, const std::string& consumer, Span span,
                    const std::string& remedy) {
  const bool updates = input.changelog.updatesAfter && !accepted.updatesAfter;
  const bool deletes = input.changelog.deletes && !accepted.deletes;
  if (!updates && !deletes) return;
  const StreamNode& origin = originOfUpdates(input);
  const Location place = origin.span.locate();
  std::string hint = fmt::format("they come from the {}", origin.name);
  if (place.line > 0) hint += fmt::format(" at {}:{}", place.path, place.line);
  if (origin.name == "GroupAggregate") {
    hint += origin.input()->window
                ? "; to make it a window aggregate, GROUP BY both window_start and window_end"
                : ": without a window, each new row changes its group's result";
  }
  throwInvalid(span,
               fmt::format("{} cannot take the {} that this query makes", consumer,
                           updates && deletes ? "updates and deletes"
                           : updates          ? "updates"
                                              : "deletes"),
               remedy.empty() ? hint : fmt::format("{}\n{}", hint, remedy));
}

void requireReadableWindow(const StreamNode& input, Span span) {
  if (input.name == "Union" || input.name == "Calc") {
    for (const StreamPtr& source : input.inputs) requireReadableWindow(*source, span);
  }
  if (!input.window || !input.window->repeatsPartitionKey) return;
  throwInvalid(span, "Flink's planner crashes here, as a SESSION's partition key comes in two columns",
               "select the key once; Flink reads AVG of a key as the key");
}

void requireTimeAttribute(const StreamNode& input, size_t column, const std::string& user, Span span) {
  const Column& time = input.columns[column];
  if (time.time != TimeAttribute::None) return;
  throwInvalid(
      span,
      fmt::format("{} needs a time attribute, but {} is a plain {}", user,
                  time.name.starts_with('$') ? "its argument" : fmt::format("`{}`", time.name),
                  time.type.withNullable(true).toString()),
      "declare a WATERMARK FOR the column in its table, and pass it on untouched: arithmetic, a CAST, a "
      "regular join or a GROUP BY makes it a plain timestamp\nafter a window, the time attribute is "
      "window_time, or after a legacy one TUMBLE_ROWTIME");
}

}  // namespace weir
