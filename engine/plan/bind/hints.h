#pragma once

#include <optional>

#include "engine/operators/join/lookup_join.h"
#include "engine/plan/bind/query.h"

// The hints after SELECT. Those that only choose an algorithm for batch jobs change nothing in a stream.
namespace weir {

/// Refuses a hint that names no table of the SELECT, or that weir does not simulate.
void checkQueryHints(const ast::Select& select, bool aggregates, std::vector<Diagnostic>& warnings);

/// What the STATE_TTL hints of the SELECT in hand give this table of its FROM.
std::optional<int64_t> hintedTtlMs(const ast::TableRef& table, const QueryContext& context);

/// The same for the retries of the LOOKUP hints.
std::optional<LookupRetry> hintedRetry(const ast::TableRef& table, const QueryContext& context);

}  // namespace weir
