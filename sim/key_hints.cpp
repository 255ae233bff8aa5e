#include "sim/key_hints.h"

#include <algorithm>

namespace weir {
namespace {

/// Follows the key up through the nodes that copy its columns. Gives the node at which that ends.
JobInput originOfKey(const Job& job, JobInput input) {
  for (;;) {
    const JobNode& node = job.nodes[input.node];
    ColumnIndexes& key = *input.partitionedBy;
    const auto isCopy = [&](size_t column) { return node.copies[column].has_value(); };
    if (node.copies.empty() || !std::ranges::all_of(key, isCopy)) return input;
    for (size_t& column : key) column = *node.copies[column];
    input.node = node.inputs.front().node;
  }
}

}  // namespace

KeyHints::KeyHints(const Job& job, const Attempt& attempt) : listeners_(job.sources.size()) {
  for (size_t node = 0; node < job.nodes.size(); ++node) {
    if (attempt.subtasks(node).size() > 1) continue;
    std::optional<JobInput> last;
    for (const JobInput& input : job.nodes[node].inputs) {
      if (!input.partitionedBy) continue;
      const JobInput origin = originOfKey(job, input);
      const auto source = std::ranges::find(job.sources, origin.node, &JobSource::node);
      // A self-join often has one key for both of its inputs.
      if (source == job.sources.end() ||
          (last && last->node == origin.node && last->partitionedBy == origin.partitionedBy))
        continue;
      listeners_[static_cast<size_t>(source - job.sources.begin())].push_back(
          {&attempt.subtasks(node).front()->state(), ColumnPicker(*origin.partitionedBy)});
      last = origin;
    }
  }
}

}  // namespace weir
