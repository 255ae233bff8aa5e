#include "engine/script/settings.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"

namespace weir {
namespace {

enum class Treatment : uint8_t {
  Simulated,    ///< The code that it concerns reads it from the session.
  DefaultOnly,  ///< Any other value changes results, and is Unsupported.
  Harmless,
};
using enum Treatment;

struct KnownSetting {
  std::string_view key;  ///< One that ends in a dot stands for all that start with it.
  Treatment treatment;
  std::string_view values;  ///< One of the three below, or the choices, separated by spaces.
  std::string_view defaultValue;
};

constexpr std::string_view kInteger = "<integer>";
constexpr std::string_view kDuration = "<duration>";
constexpr std::string_view kText = "<text>";
constexpr std::string_view kBoolean = "true false";

constexpr std::string_view kZoneKey = "table.local-time-zone";

/// All of Flink 2.2's table.* settings, and those of the others that bear on a SQL job.
constexpr KnownSetting kKnownSettings[] = {
    {"execution.runtime-mode", Simulated, "STREAMING BATCH"},
    {"table.dynamic-table-options.enabled", Simulated, kBoolean},
    {"table.exec.emit.allow-lateness", Simulated, kDuration},
    {"table.exec.emit.early-fire.delay", Simulated, kDuration},
    {"table.exec.emit.early-fire.enabled", Simulated, kBoolean},
    {"table.exec.emit.late-fire.delay", Simulated, kDuration},
    {"table.exec.emit.late-fire.enabled", Simulated, kBoolean},
    {"table.exec.interval-join.min-cleanup-interval", Simulated, kDuration},
    {"table.exec.mini-batch.allow-latency", Simulated, kDuration},
    {"table.exec.mini-batch.enabled", Simulated, kBoolean},
    {"table.exec.mini-batch.size", Simulated, kInteger},
    {"table.exec.sink.not-null-enforcer", Simulated, "ERROR DROP"},
    {"table.exec.sink.type-length-enforcer", Simulated, "IGNORE TRIM_PAD ERROR"},
    {"table.exec.sink.upsert-materialize", Simulated, "NONE AUTO FORCE"},
    {"table.exec.source.cdc-events-duplicate", Simulated, kBoolean},
    {"table.exec.source.idle-timeout", Simulated, kDuration},
    {"table.exec.state.ttl", Simulated, kDuration},
    {kZoneKey, Simulated, kText},
    {"table.optimizer.agg-phase-strategy", Simulated, "AUTO ONE_PHASE TWO_PHASE"},
    {"table.optimizer.distinct-agg.split.bucket-num", Simulated, kInteger},
    {"table.optimizer.distinct-agg.split.enabled", Simulated, kBoolean},
    {"table.optimizer.incremental-agg-enabled", Simulated, kBoolean},

    // These are unsupported only in a query that they change.
    {"table.optimizer.delta-join.strategy", Simulated, "AUTO FORCE NONE"},
    {"table.optimizer.join-reorder-enabled", Simulated, kBoolean},
    {"table.optimizer.multi-join.enabled", Simulated, kBoolean},

    {"__table.exec.sort.non-temporal.enabled__", DefaultOnly, kBoolean, "false"},
    {"execution.type", DefaultOnly, kText, "streaming"},
    {"table.builtin-catalog-name", DefaultOnly, kText, "default_catalog"},
    {"table.builtin-database-name", DefaultOnly, kText, "default_database"},
    {"table.column-expansion-strategy", DefaultOnly, kText, ""},
    {"table.exec.deduplicate.insert-update-after-sensitive-enabled", DefaultOnly, kBoolean, "true"},
    {"table.exec.deduplicate.mini-batch.compact-changes-enabled", DefaultOnly, kBoolean, "false"},
    {"table.exec.legacy-cast-behaviour", DefaultOnly, "ENABLED DISABLED", "DISABLED"},
    {"table.exec.sink.nested-constraint-enforcer", DefaultOnly, "IGNORE ROWS ROWS_AND_COLLECTIONS", "IGNORE"},
    {"table.exec.sink.rowtime-inserter", DefaultOnly, "ENABLED DISABLED", "ENABLED"},
    {"table.exec.sort.default-limit", DefaultOnly, kInteger, "-1"},
    {"table.exec.unbounded-over.version", DefaultOnly, kInteger, "2"},
    {"table.legacy-nested-row-nullability", DefaultOnly, kBoolean, "false"},
    {"table.optimizer.non-deterministic-update.strategy", DefaultOnly, "IGNORE TRY_RESOLVE", "IGNORE"},
    {"table.optimizer.reuse-optimize-block-with-digest-enabled", DefaultOnly, kBoolean, "false"},
    {"table.optimizer.reuse-sink-enabled", DefaultOnly, kBoolean, "true"},
    {"table.optimizer.reuse-source-enabled", DefaultOnly, kBoolean, "true"},
    {"table.optimizer.reuse-sub-plan-enabled", DefaultOnly, kBoolean, "true"},
    {"table.optimizer.sql2rel.project-merge.enabled", DefaultOnly, kBoolean, "false"},
    {"table.optimizer.union-all-as-breakpoint-enabled", DefaultOnly, kBoolean, "true"},
    {"table.sql-dialect", DefaultOnly, "DEFAULT HIVE", "DEFAULT"},

    {"execution.checkpointing.interval", Harmless, kDuration},
    {"execution.checkpointing.min-pause", Harmless, kDuration},
    {"execution.checkpointing.mode", Harmless, "EXACTLY_ONCE AT_LEAST_ONCE"},
    {"execution.checkpointing.timeout", Harmless, kDuration},
    {"parallelism.default", Harmless, kInteger},
    {"pipeline.auto-watermark-interval", Harmless, kDuration},
    {"table.display.max-column-width", Harmless, kInteger},
    {"table.dml-sync", Harmless, kBoolean},
    {"table.exec.async-lookup.buffer-capacity", Harmless, kInteger},
    {"table.exec.async-lookup.key-ordered-enabled", Harmless, kBoolean},
    {"table.exec.async-lookup.output-mode", Harmless, "ORDERED ALLOW_UNORDERED"},
    {"table.exec.async-lookup.timeout", Harmless, kDuration},
    {"table.exec.async-state.enabled", Harmless, kBoolean},
    {"table.exec.disabled-operators", Harmless, kText},
    {"table.exec.operator-fusion-codegen.enabled", Harmless, kBoolean},
    {"table.exec.rank.topn-cache-size", Harmless, kInteger},
    {"table.exec.resource.default-parallelism", Harmless, kInteger},
    {"table.exec.simplify-operator-name-enabled", Harmless, kBoolean},
    {"table.exec.sink.keyed-shuffle", Harmless, "NONE AUTO FORCE"},
    {"table.exec.sink.upsert-materialize-strategy.type", Harmless, "LEGACY MAP VALUE ADAPTIVE"},
    {"table.exec.sort.async-merge-enabled", Harmless, kBoolean},
    {"table.exec.sort.max-num-file-handles", Harmless, kInteger},
    {"table.exec.window-agg.buffer-size-limit", Harmless, kInteger},
    {"table.optimizer.bushy-join-reorder-threshold", Harmless, kInteger},
    {"table.optimizer.join.broadcast-threshold", Harmless, kInteger},
    {"table.optimizer.multiple-input-enabled", Harmless, kBoolean},
    {"table.optimizer.source.report-statistics-enabled", Harmless, kBoolean},
    {"table.rtas-ctas.atomicity-enabled", Harmless, kBoolean},

    // Whole groups, for features that weir refuses anyway and for the use of resources.
    {"table.catalog-modification.", Harmless, kText},
    {"table.catalog-store.", Harmless, kText},
    {"table.exec.async-ml-predict.", Harmless, kText},
    {"table.exec.async-scalar.", Harmless, kText},
    {"table.exec.async-table.", Harmless, kText},
    {"table.exec.async-vector-search.", Harmless, kText},
    {"table.exec.delta-join.", Harmless, kText},
    {"table.exec.dynamic-filtering.", Harmless, kText},
    {"table.exec.local-hash-agg.", Harmless, kText},
    {"table.exec.resource.", Harmless, kText},
    {"table.exec.sink.upsert-materialize-strategy.", Harmless, kText},
    {"table.exec.spill-compression.", Harmless, kText},
    {"table.exec.uid.", Harmless, kText},
    {"table.generated-code.", Harmless, kText},
    {"table.optimizer.adaptive-broadcast-join.", Harmless, kText},
    {"table.optimizer.dynamic-filtering.", Harmless, kText},
    {"table.optimizer.ptf.", Harmless, kText},
    {"table.optimizer.runtime-filter.", Harmless, kText},
    {"table.optimizer.skewed-join-optimization.", Harmless, kText},
    {"table.plan.", Harmless, kText},
    {"table.resources.", Harmless, kText},
};

const KnownSetting* knownSetting(std::string_view key) {
  const auto* found = std::ranges::find_if(kKnownSettings, [&](const KnownSetting& known) {
    return known.key.ends_with('.') ? key.starts_with(known.key) : key == known.key;
  });
  return found == std::end(kKnownSettings) ? nullptr : found;
}

/// Reading a value throws if it is a bad one.
void checkSettingValue(const KnownSetting& known, const Options& settings, const std::string& key) {
  if (known.values == kInteger) {
    settings.integer(key);
  } else if (known.values == kDuration) {
    settings.durationMs(key);
  } else if (known.values != kText) {
    settings.choice(key, absl::StrSplit(std::string(known.values), ' '));
  }
}

TimeZone sessionZone(const Option& setting) {
  const std::string& name = setting.value;
  if (name == "default") return {};
  // Flink takes only the names on which Java's old and new time libraries agree.
  const size_t sign = name.find_first_of("+-");
  const bool isBareOffset =
      sign == 0 || name == "Z" || name == "UT" || (name.starts_with("UT") && sign != std::string::npos);
  const std::optional<TimeZone> zone = isBareOffset ? std::nullopt : TimeZone::named(name);
  if (!zone) {
    throwInvalid(setting.span, fmt::format("'{}' is not a time zone that Flink accepts", name),
                 "write a region such as 'Asia/Shanghai', an offset as 'GMT+08:00', or 'UTC'");
  }
  return *zone;
}

void warnOfUnknownSetting(const Option& setting, std::vector<Diagnostic>& warnings) {
  if (setting.key == "execution.savepoint.path" || setting.key == "execution.state-recovery.path") {
    warnings.push_back(
        {"weir does not read Flink's savepoints, so the job starts with no state", setting.span.locate()});
    return;
  }
  std::vector<std::string> keys;
  for (const KnownSetting& known : kKnownSettings) {
    // Flink has hundreds of other keys that are not listed here, so only these can be told from a slip.
    if (known.key.starts_with("table.") || known.treatment == Simulated) keys.emplace_back(known.key);
  }
  std::string nearMiss = didYouMean(setting.key, keys);
  if (nearMiss.empty()) return;
  warnings.push_back({fmt::format("Flink 2.2 has no setting '{}', and ignores it", setting.key),
                      setting.span.locate(), std::move(nearMiss)});
}

}  // namespace

void applySetting(const Option& setting, Session& session, std::vector<Diagnostic>& warnings) {
  const KnownSetting* known = knownSetting(setting.key);
  if (known == nullptr) warnOfUnknownSetting(setting, warnings);
  // A variable without a value has had its warning, and is no value to check or to read.
  if (setting.value.find("${") != std::string::npos && !settingChangesResults(setting.key)) return;
  session.settings.set(setting);
  if (known == nullptr) return;
  checkSettingValue(*known, session.settings, setting.key);
  if (known->treatment == DefaultOnly &&
      !absl::EqualsIgnoreCase(setting.value, std::string(known->defaultValue))) {
    throwUnsupported(
        setting.span,
        fmt::format("weir cannot simulate '{}' = '{}', which changes what a job emits", setting.key,
                    setting.value),
        fmt::format("to run the job without it, add --set {}={}", setting.key, known->defaultValue));
  }
  if (setting.key == "pipeline.auto-watermark-interval" && session.settings.durationMs(setting.key) == 0) {
    throwUnsupported(setting.span,
                     "weir cannot simulate a watermark interval of 0, which turns periodic watermarks off",
                     fmt::format("to run the job without it, add --set {}=200ms", setting.key));
  }
  if (setting.key == kZoneKey) session.zone = sessionZone(setting);
}

void resetSetting(std::string_view key, Session& session) {
  if (key == kZoneKey) session.zone = {};
  session.settings.erase(key);
}

bool settingChangesResults(std::string_view key) {
  const KnownSetting* known = knownSetting(key);
  return known != nullptr && known->treatment != Harmless;
}

}  // namespace weir
