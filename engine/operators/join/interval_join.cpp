#include "engine/operators/join/interval_join.h"

#include <algorithm>

#include "engine/operators/join/join_operator.h"
#include "engine/state/java_hash_table.h"
#include "engine/state/keyed_state.h"

namespace weir {
namespace {

struct CachedRow {
  CachedRow() = default;
  CachedRow(RowView cells, bool isMatched) : row(cells.begin(), cells.end()), matched(isMatched) {}

  absl::InlinedVector<Value, 3> row;  // A narrow row is fetched with the rest of its key's state.
  bool matched = false;

  void fields(auto& visit) { visit(row, matched); }
};

struct RowsAtTime {
  int64_t timeMs = 0;
  absl::InlinedVector<CachedRow, 1> rows;

  void fields(auto& visit) { visit(timeMs, rows); }
};

/// The rows of one key on one side. They share a timer, which the first of them to arrive sets.
struct RowCache {
  static constexpr int64_t kNoTimer = INT64_MIN;

  JavaHashTable<RowsAtTime> times;
  int64_t cleanupMs = kNoTimer;

  void fields(auto& visit) { visit(times, cleanupMs); }
};

struct RowCaches {
  BothSides<RowCache> sides;

  void fields(auto& visit) { visit(sides[kLeftSide], sides[kRightSide]); }
};

class IntervalJoin final : public JoinOperator {
 public:
  IntervalJoin(OperatorContext& context, const IntervalJoinSpec& spec)
      : JoinOperator(context, spec.join),
        spec_(spec),
        reachMs_{-spec.lowerBoundMs, spec.upperBoundMs},
        caches_(context.state(), "left and right rows") {}

  void process(size_t side, ChangeKind /*kind*/, RowView row) override {
    const size_t other = otherSide(side);
    const RowView key = keyOf(side, row);
    const int64_t timeMs = spec_.onEventTime ? timeMsOf(row[spec_.timeColumns[side]]) : context_.nowMs();
    const int64_t lastMatchMs = timeMs + reachMs_[side];

    RowCaches* caches = caches_.change(key);
    bool matched = false;
    if (expiredUpToMs_[other] < lastMatchMs) {
      const bool keyMatches = canMatch(key);
      place(side, row);
      sweep(other, caches, [&](RowsAtTime& cached) {
        if (!keyMatches || cached.timeMs < timeMs - reachMs_[other] || cached.timeMs > lastMatchMs) return;
        for (CachedRow& candidate : cached.rows) {
          if (!matchesWith(other, candidate.row)) continue;
          emitPair(ChangeKind::Insert);
          matched = candidate.matched = true;
        }
      });
    }

    if (operatorTimeMs() < lastMatchMs) {
      RowCache& cache = (caches != nullptr ? *caches : caches_.write(key)).sides[side];
      rowsAt(cache, timeMs).emplace_back(row, matched);
      if (cache.cleanupMs == RowCache::kNoTimer) setCleanupTimer(side, key, cache, timeMs);
    } else if (!matched && keepsUnmatched(side)) {
      emitPadded(ChangeKind::Insert, side, row);
    }
  }

  /// A pair may be as old as the older of its rows, so the watermark is held back by that much.
  void advanceWatermark(int64_t watermarkMs) override {
    watermarkMs_ = watermarkMs;
    fireEventTimers(watermarkMs);
    const int64_t delayMs = spec_.onEventTime ? std::max(reachMs_[kLeftSide], reachMs_[kRightSide]) : 0;
    if (watermarkMs >= kNoWatermark + delayMs) context_.emitWatermark(watermarkMs - delayMs);
  }

  std::vector<Waiting> waiting() const override {
    std::vector<Waiting> found;
    if (join_.kind == JoinKind::Inner) return found;
    for (Timer& timer : eventTimers_.all())
      found.push_back({timer.timeMs, std::move(timer.key), std::nullopt});
    return found;
  }

 private:
  int64_t operatorTimeMs() const {
    return spec_.onEventTime ? std::max<int64_t>(watermarkMs_, 0) : context_.nowMs();
  }

  static decltype(RowsAtTime::rows)& rowsAt(RowCache& cache, int64_t timeMs) {
    RowsAtTime* cached =
        cache.times.find(javaHashOf(timeMs), [&](const RowsAtTime& other) { return other.timeMs == timeMs; });
    return (cached != nullptr ? *cached : cache.times.insert(javaHashOf(timeMs), {timeMs, {}})).rows;
  }

  void setCleanupTimer(size_t side, RowView key, RowCache& cache, int64_t rowTimeMs) {
    cache.cleanupMs = rowTimeMs + reachMs_[side] + spec_.cleanupDelayMs + 1;
    (spec_.onEventTime ? eventTimers_ : clockTimers_).set(cache.cleanupMs, key);
  }

  /// Visits a key's rows, and after each visit drops those that nothing on time can match any more.
  /// `caches` is null for a key without any.
  void sweep(size_t side, RowCaches* caches, const auto& visit) {
    const int64_t nowMs = operatorTimeMs();
    const Int128 expiredUpToMs = nowMs == kFinalWatermark ? nowMs : Int128{nowMs} - reachMs_[side] - 1;
    expiredUpToMs_[side] = static_cast<int64_t>(std::min<Int128>(expiredUpToMs, kFinalWatermark));
    if (caches == nullptr) return;
    caches->sides[side].times.sweep([&](RowsAtTime& cached) {
      visit(cached);
      if (cached.timeMs > expiredUpToMs_[side]) return false;
      for (const CachedRow& expired : cached.rows) {
        if (!expired.matched && keepsUnmatched(side)) emitPadded(ChangeKind::Insert, side, expired.row);
      }
      return true;
    });
  }

  void onEventTimer(const Timer& timer) override {
    caches_.expectKeysOf(eventTimers_);
    cleanUp(timer);
  }
  void onClockTimer(const Timer& timer) override { cleanUp(timer); }

  void cleanUp(const Timer& timer) {
    RowCaches* caches = caches_.change(timer.key);
    if (caches == nullptr) return;
    for (const size_t side : {kRightSide, kLeftSide}) {
      RowCache& cache = caches->sides[side];
      if (cache.cleanupMs != timer.timeMs) continue;
      int64_t earliestMs = -1;
      sweep(side, caches, [&](const RowsAtTime& cached) {
        const bool stays = cached.timeMs > expiredUpToMs_[side];
        if (stays && (earliestMs < 0 || cached.timeMs < earliestMs)) earliestMs = cached.timeMs;
      });
      if (earliestMs > 0) {
        setCleanupTimer(side, timer.key, cache, earliestMs);
      } else if (caches->sides[otherSide(side)].cleanupMs == RowCache::kNoTimer) {
        return caches_.erase(timer.key);
      } else {
        cache.times.reset();
        cache.cleanupMs = RowCache::kNoTimer;
      }
    }
  }

  const IntervalJoinSpec& spec_;
  /// How far past a row's own time the other side's rows can match it.
  BothSides<int64_t> reachMs_;
  KeyedState<RowCaches> caches_;
  /// As of the last sweep of any key. A row whose matches are all older does not look for them.
  BothSides<int64_t> expiredUpToMs_{};
  int64_t watermarkMs_ = kNoWatermark;
};

/// With the bounds in the wrong order nothing can match, and Flink pads each row as it arrives.
class EmptyIntervalJoin final : public JoinOperator {
 public:
  EmptyIntervalJoin(OperatorContext& context, const JoinSpec& join) : JoinOperator(context, join) {}

  void process(size_t side, ChangeKind kind, RowView row) override {
    if (keepsUnmatched(side)) emitPadded(kind, side, row);
  }
};

}  // namespace

OperatorFactory intervalJoin(IntervalJoinSpec spec) {
  if (spec.upperBoundMs < spec.lowerBoundMs) return factoryOf<EmptyIntervalJoin>(std::move(spec.join));
  return factoryOf<IntervalJoin>(std::move(spec));
}

}  // namespace weir
