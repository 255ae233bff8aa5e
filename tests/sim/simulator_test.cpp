#include "sim/simulator.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/plan/planner.h"
#include "engine/types/value_text.h"
#include "sim/concatenation.h"
#include "sim/held_rows.h"
#include "sim/watermark_combiner.h"
#include "tests/support/errors.h"
#include "tests/support/played_job.h"

namespace weir {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view kTables = R"(
  CREATE TABLE a (n INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
    WITH ('connector' = 'kafka', 'topic' = 'a', 'format' = 'json');
  CREATE TABLE b WITH ('topic' = 'b') LIKE a;
  CREATE TABLE c (n INT, place BIGINT METADATA FROM 'offset' VIRTUAL, p AS PROCTIME())
    WITH ('connector' = 'kafka', 'topic' = 'c', 'format' = 'json');
  CREATE TABLE names (n INT, name STRING, PRIMARY KEY (n) NOT ENFORCED) WITH ('connector' = 'jdbc');
)";

constexpr std::string_view kSumPerTenSeconds =
    "SELECT SUM(n) FROM TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, "
    "window_end";

Step rowAt(int64_t second, int32_t partition = 0, std::string table = "a") {
  const Row row = {Value::integer(second), Value::timestampMs(second * 1000)};
  return {ChangeStep{std::move(table), {{ChangeKind::Insert, row}}, partition}};
}

Step message(std::string table, std::string json) {
  return {MessageStep{.table = std::move(table), .value = std::move(json)}, "in.jsonl", 7};
}

/// Writes down what it is told, as "STEP: WHAT".
class Played final : private Observer {
 public:
  Played(std::string_view sql, std::vector<Step> steps, const SimulationOptions& options = {})
      : job(planJob(readScript({{"job.sql", fmt::format("{}{}", kTables, sql)}}))),
        scenario(scenarioOf(std::move(steps))),
        simulator(job, *scenario, options, this) {
    simulator.run();
  }

  Lines lines;
  Job job;
  ScenarioPtr scenario;
  Simulator simulator;

 private:
  void onChange(size_t sink, ChangeKind kind, RowView row, const Cause& cause) override {
    std::string line = fmt::format("{}: {}", cause.playingStep, symbolOf(kind));
    for (size_t i = 0; i < row.size(); ++i)
      line += " " + valueToText(row[i], job.sinks[sink].columns[i].type, {});
    lines.push_back(line);
  }

  void onDrop(const Drop& /*drop*/, const Cause& cause) override {
    lines.push_back(
        fmt::format("{}: drops {}{}", cause.playingStep, cause.originalStep, cause.replay ? " again" : ""));
  }
};

TEST(Simulator, FollowsEachRowWithItsWatermark) {
  const Played played(kSumPerTenSeconds, {rowAt(1), rowAt(11), rowAt(2), {EndStep{}}});
  EXPECT_EQ(played.lines, (Lines{"2: +I 1", "3: drops 3", "4: +I 11"}));
  EXPECT_EQ(played.simulator.counts().drops.at(DropReason::Late), 1);
}

TEST(Simulator, WaitsForAPartitionThatHasHadNoRow) {
  const Played played(kSumPerTenSeconds, {rowAt(1), rowAt(11), rowAt(12, 2)});
  EXPECT_EQ(played.lines, Lines{});
  const std::vector<WaitingResult> waiting = played.simulator.waiting();
  ASSERT_EQ(waiting.size(), 2);
  EXPECT_EQ(waiting[0].waiting.watermarkMs, 9999);
  const std::vector<SourcePartition> slowest = played.simulator.holdingBack(waiting[0].node);
  ASSERT_EQ(slowest.size(), 1);
  EXPECT_EQ(slowest[0].partition, 1);
  EXPECT_EQ(slowest[0].watermarkMs, kNoWatermark);
}

TEST(Simulator, RaisesAllPartitionsOnAWatermarkStep) {
  const Played played(kSumPerTenSeconds, {rowAt(1), {WatermarkStep{"a", 9998}}, {WatermarkStep{"a", 9999}}},
                      {.partitions = {{"a", 4}}});
  EXPECT_EQ(played.lines, Lines{"3: +I 1"});
}

TEST(Simulator, LeavesAnIdlePartitionOutUntilItHasARowAgain) {
  const Played played(
      fmt::format("SET 'table.exec.source.idle-timeout' = '5 s'; {}", kSumPerTenSeconds),
      {rowAt(1), {WaitStep{3000}}, rowAt(11), {WaitStep{1999}}, {WaitStep{1}}, rowAt(2, 1), rowAt(25)});
  EXPECT_EQ(played.lines, (Lines{"5: +I 1", "6: drops 6"}));
}

TEST(Simulator, TakesTheLeastWatermarkOfAUnion) {
  const Played played(
      "CREATE VIEW u AS SELECT * FROM a UNION ALL SELECT * FROM b;"
      "SELECT SUM(n) FROM TUMBLE(TABLE u, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, "
      "window_end",
      {rowAt(1), rowAt(11), rowAt(2, 0, "b"), rowAt(12, 0, "b")});
  EXPECT_EQ(played.lines, Lines{"4: +I 3"});
}

TEST(Simulator, ReplaysWhatFollowedTheCheckpoint) {
  const Played played(kSumPerTenSeconds,
                      {rowAt(1), {CheckpointStep{}}, rowAt(11), rowAt(2), {CrashStep{}}, {EndStep{}}});
  EXPECT_EQ(played.lines, (Lines{"3: +I 1", "4: drops 4", "5: +I 1", "5: drops 4 again", "6: +I 11"}));
}

TEST(Simulator, RestoresOffsets) {
  const Step sent = message("c", R"({"n":1})");
  const Played played("SELECT place FROM c", {sent, {CheckpointStep{}}, sent, {CrashStep{}}, sent});
  EXPECT_EQ(played.lines, (Lines{"1: +I 0", "3: +I 1", "4: +I 1", "5: +I 2"}));
}

TEST(Simulator, DoesNotRewindALookupTable) {
  const Played played("SELECT name FROM c JOIN names FOR SYSTEM_TIME AS OF c.p ON c.n = names.n",
                      {message("names", R"({"n":1,"name":"old"})"),
                       message("c", R"({"n":1})"),
                       message("names", R"({"n":1,"name":"new"})"),
                       {CrashStep{}}});
  EXPECT_EQ(played.lines, (Lines{"2: +I old", "4: +I new"}));
}

TEST(Simulator, StopsTheClockAtEachTimer) {
  const Played played(
      "SELECT COUNT(*) FROM TUMBLE(TABLE c, DESCRIPTOR(p), INTERVAL '10' SECOND) GROUP BY window_start, "
      "window_end",
      {message("c", R"({"n":1})"), {WaitStep{9999}}, {WaitStep{1}}});
  EXPECT_EQ(played.lines, Lines{"3: +I 1"});
  EXPECT_EQ(played.simulator.nowMs(), kDefaultStartMs + 10'000);
}

TEST(Simulator, DrawsAnewAfterACrashButTheSameForASeed) {
  const std::vector<Step> steps = {rowAt(1), {CrashStep{}}};
  const Lines drawn = Played("SELECT UUID() FROM a", steps).lines;
  EXPECT_NE(drawn.at(0).substr(2), drawn.at(1).substr(2));
  EXPECT_EQ(Played("SELECT UUID() FROM a", steps).lines, drawn);
  EXPECT_NE(Played("SELECT UUID() FROM a", steps, {.seed = 2}).lines, drawn);
}

TEST(Simulator, GivesOnlyFinalRowsInBatchMode) {
  const Played played("SET 'execution.runtime-mode' = 'batch'; SELECT SUM(n) FROM (VALUES (1), (2)) AS t(n)",
                      {{CheckpointStep{}}, {CrashStep{}}, {EndStep{}}});
  EXPECT_EQ(played.lines, Lines{"3: +I 3"});
}

TEST(Simulator, IsUnsupportedWhereItCannotTellWhetherFlinkPlans) {
  const std::string table =
      "CREATE TABLE t (id INT, g INT, s STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = "
      "'datagen'); ";
  const std::string upserts =
      "CREATE TABLE p (id INT PRIMARY KEY NOT ENFORCED, g INT, s STRING, ts TIMESTAMP(3), WATERMARK FOR ts "
      "AS ts) "
      "WITH ('connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'); ";
  const std::pair<std::string, std::string> refusals[] = {
      {"SELECT DISTINCT m FROM (SELECT MAX(g) AS m FROM t GROUP BY CUBE (id, g))", "rolled up"},
      {"SELECT s, ROW_NUMBER() OVER (ORDER BY g) AS rn FROM t QUALIFY rn <= 2 AND id > 1",
       "a column of FROM"},
      {"SELECT g + 1 AS x, id FROM t QUALIFY ROW_NUMBER() OVER (ORDER BY g) <= 2 AND x > 1",
       "OVER of its own"},
      {"SELECT COUNT(*) FROM (SELECT g, g AS copy FROM t) GROUP BY copy, ROLLUP (g)", "two copies"},
      {"SELECT id + 1 FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY s) AS rn FROM t) WHERE rn <= 3 AND (CASE "
       "WHEN id < 7 AND g > 1 THEN id END > 2) IS NOT TRUE",
       "further filter"},
      {"SELECT TIMESTAMPDIFF(MONTH, CAST(ts AS TIME), ts) FROM t", "months between a TIME"},
      {"SELECT g FROM t o GROUP BY g HAVING EXISTS (SELECT 1 FROM t i WHERE i.id = o.g)",
       "GROUP BY round it"},
      {"SELECT * FROM (SELECT TUMBLE_END(ts, INTERVAL '1' HOUR), COUNT(*) AS n FROM t, UNNEST(ARRAY[g]) u "
       "(x) "
       "GROUP BY TUMBLE(ts, INTERVAL '1' HOUR) HAVING COUNT(*) > 1) WHERE n < 5",
       "two filters"},
      {"SELECT id FROM (SELECT id, (SELECT MAX(g) FROM t i WHERE i.id = o.id) AS m FROM t o) WHERE id = 1 "
       "AND id = 2",
       "can never hold"},
      {upserts + "SELECT COUNT(*) OVER (PARTITION BY r.id ORDER BY l.ts) FROM t l LEFT JOIN p FOR "
                 "SYSTEM_TIME AS OF "
                 "l.ts r ON l.g = r.id",
       "temporal LEFT JOIN"},
      {upserts +
           "WITH w AS (SELECT g, MAX(id + 1) AS n FROM TUMBLE(TABLE p, DESCRIPTOR(ts), INTERVAL '1' HOUR) "
           "WHERE "
           "s > 'a' "
           "GROUP BY window_start, window_end, g), v AS (SELECT g, MAX(id), MAX(s) FROM TUMBLE(TABLE p, "
           "DESCRIPTOR(ts), "
           "INTERVAL '1' HOUR) WHERE s > 'a' GROUP BY window_start, window_end, g) SELECT * FROM w JOIN v ON "
           "w.g "
           "= v.g",
       "a filter in common"},
      {"SELECT ts FROM t RIGHT JOIN (VALUES (1), (2)) AS listed (x) ON FALSE", "can never match"},
      {"SELECT id + 1 FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY id) AS rn FROM t) WHERE rn < 3 AND g IS "
       "NULL",
       "this further filter"},
      {"SELECT * FROM (SELECT CAST(g AS BIGINT) AS n FROM t UNION ALL SELECT rn FROM (SELECT ROW_NUMBER() "
       "OVER (ORDER BY id) AS rn FROM t) WHERE rn < 9) WHERE n IN (1, 3)",
       "a list of ranks"},
      {"SELECT g FROM t o WHERE id IN (SELECT s FROM (SELECT g, GROUPING(id) AS s FROM t GROUP BY g, ROLLUP "
       "(id)) i WHERE i.g = o.g)",
       "GROUPING within"},
      {"SELECT id, NOW() FROM (SELECT id, g FROM t EXCEPT ALL SELECT g, id FROM t)", "a clock"},
      {"SELECT g BETWEEN 1 AND 3 FROM t GROUP BY g >= 1 AND g <= 3", "written in another way"},
      {"SELECT id FROM t WHERE id IN (SELECT g FROM t) IS NOT FALSE", "after an IN subquery"},
      {"SELECT id + 1 FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY pt) AS rn FROM (SELECT *, PROCTIME() AS pt "
       "FROM t)) WHERE rn < 3 AND (g BETWEEN 1 AND 6 OR id < 7)",
       "this further filter"},
      {"SELECT s FROM (VALUES ('a '), ('abc')) v (s) WHERE s > 'a ' AND s <> 'A'", "ends in a space"},
      {"SELECT id FROM t WHERE g IN (1, 2) AND id > 0 AND s > 'a '", "ends in a space"},
      {"SELECT id FROM t WHERE (g IS NULL AND id > 1 AND g IN (1, 2)) IS NULL", "can never hold"},
      {"SELECT id FROM t EXCEPT SELECT MAX(g) FROM t GROUP BY ROLLUP (g)", "rolled up"},
      {"SELECT id FROM t WHERE s IN ('a ')", "ends in a space"},
      {"SELECT COUNT(*) FROM SESSION(TABLE t PARTITION BY id, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY "
       "window_start, window_end, ROLLUP (id)",
       "grouping sets over a SESSION"},
      {"SELECT id FROM t GROUP BY CAST(id AS INT)", "written in another way"},
      {"SELECT COUNT(*) FROM t GROUP BY TUMBLE(ARRAY[ts][1], INTERVAL '1' HOUR)", "out of a collection"},
      {"SELECT id FROM t WHERE id IN (SELECT m + 1 FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES A.g AS m "
       "PATTERN (A) DEFINE A AS A.g > 1))",
       "MATCH_RECOGNIZE within"},
      {"SELECT id FROM t WHERE EXISTS (SELECT m, (SELECT MAX(g) FROM t) FROM t MATCH_RECOGNIZE (ORDER BY ts "
       "MEASURES A.g AS m PATTERN (A) DEFINE A AS A.g > 1))",
       "MATCH_RECOGNIZE within"},
      {"WITH w AS (SELECT ts, window_start AS ws, window_end AS we FROM TUMBLE(TABLE t, DESCRIPTOR(ts), "
       "INTERVAL '1' HOUR)) SELECT COUNT(*) FROM TUMBLE(TABLE w, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY "
       "ws, we, window_start, window_end",
       "two window functions"},
      {"WITH w AS (SELECT * FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR)), few AS (SELECT l.id, "
       "l.ts FROM w l JOIN w r ON l.window_start = r.window_start AND l.window_end = r.window_end LIMIT 2) "
       "SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY id) AS "
       "rn FROM TUMBLE(TABLE few, DESCRIPTOR(ts), INTERVAL '1' DAY)) WHERE rn = 1",
       "a join without a key"},
      {"CREATE TABLE d (id INT, v INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://db/d', 'table-name' "
       "= 'd'); SELECT d.v FROM (SELECT *, PROCTIME() AS pt FROM t) l JOIN d FOR SYSTEM_TIME AS OF l.pt ON "
       "l.id = d.id INTERSECT SELECT id FROM t WHERE g = 1",
       "a looked-up column"},
      {"CREATE TABLE n (xs ARRAY<INT NOT NULL>) WITH ('connector' = 'datagen'); SELECT x + 1 FROM n LEFT "
       "JOIN UNNEST(xs) u (x) ON TRUE",
       "NOT NULL elements"},
      {"CREATE TABLE n (r ROW<x INT NOT NULL>) WITH ('connector' = 'datagen'); SELECT r.x IS DISTINCT FROM 5 "
       "FROM n",
       "a ROW that may be NULL"},
      {"CREATE TABLE n (id INT, r ROW<x INT NOT NULL> NOT NULL) WITH ('connector' = 'datagen'); SELECT r.x "
       "FROM t LEFT JOIN n ON t.id = n.id",
       "an outer join"}};
  for (const auto& [sql, cause] : refusals) {
    const Error error = test::errorOf([text = table + sql] { Played(text, {}); });
    EXPECT_EQ(error.kind, Error::Kind::Unsupported) << sql;
    EXPECT_NE(error.diagnostic.message.find(cause), std::string::npos) << error.diagnostic.message;
  }
}

TEST(Simulator, WarnsOfANullTestThatFlinkDecidesByTheFieldsType) {
  const auto warns = [](const std::string& query) {
    const Job job = test::planSql(
        "CREATE TABLE n (r ROW<x INT NOT NULL, y INT>) WITH ('connector' = 'datagen'); " + query);
    return std::ranges::any_of(job.warnings, [](const Diagnostic& warning) {
      return warning.message.find("field-of-null-row-is-not-null") != std::string::npos;
    });
  };
  EXPECT_TRUE(warns("SELECT r FROM n WHERE r.x IS NOT NULL"));
  EXPECT_TRUE(warns("SELECT x + 1 IS NULL FROM (SELECT r.x FROM n)"));
  EXPECT_FALSE(warns("SELECT r.x FROM n WHERE r IS NOT NULL AND r.y IS NULL"));
}

TEST(Simulator, WarnsWhereFlinksOptimiserChangesTheResult) {
  const auto warns = [](const std::string& query, const std::string& quirk) {
    const Job job =
        test::planSql("CREATE TABLE n (id INT, k INT, g INT) WITH ('connector' = 'datagen'); " + query);
    return std::ranges::any_of(job.warnings, [&](const Diagnostic& warning) {
      return warning.message.find(quirk) != std::string::npos;
    });
  };
  const std::string early = "filter-runs-before-grouping-sets", forgets = "aggregate-forgets-cross-join";
  EXPECT_TRUE(warns("SELECT k, g FROM n GROUP BY k, ROLLUP (g) HAVING g = 1", early));
  EXPECT_FALSE(warns("SELECT id, g FROM n GROUP BY id, ROLLUP (g) HAVING g = 1", early));
  EXPECT_TRUE(warns("SELECT MAX(l.g) FROM n l, n r", forgets));
  EXPECT_FALSE(warns("SELECT SUM(l.g) FROM n l, n r", forgets));
  EXPECT_TRUE(warns("SELECT k FROM n WHERE g = g", "null-equals-itself"));
  const std::string keyed =
      "CREATE TABLE p (id INT PRIMARY KEY NOT ENFORCED, k INT, g INT, v INT, ts TIMESTAMP(3), WATERMARK FOR "
      "ts AS ts) "
      "WITH ('connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'); ";
  const std::string versioned =
      keyed + "SELECT r.v FROM p l JOIN p FOR SYSTEM_TIME AS OF l.ts r ON l.g = r.id";
  EXPECT_TRUE(warns(versioned + " WHERE r.v > 1 UNION ALL SELECT x FROM n, UNNEST(ARRAY[g]) u (x)",
                    "filter-hides-versions"));
  EXPECT_FALSE(warns(versioned + " WHERE r.v > 1", "filter-hides-versions"));
  const std::string all = "SELECT id, g, v FROM p WHERE g < 2";
  EXPECT_TRUE(warns(keyed + all + " AND id < 3 UNION ALL " + all, "shared-filter-slips"));
  EXPECT_FALSE(warns(keyed + all + " UNION ALL " + all + " AND id < 3", "shared-filter-slips"));
  const std::string ranked = ", ROW_NUMBER() OVER (ORDER BY v) AS rn FROM p QUALIFY rn <= 2 AND k > 1";
  EXPECT_TRUE(warns(keyed + "SELECT k, g" + ranked, "qualify-reads-another-column"));
  EXPECT_FALSE(warns(keyed + "SELECT g, k" + ranked, "qualify-reads-another-column"));
  EXPECT_FALSE(warns("SELECT g FROM n GROUP BY g HAVING g = g", "null-equals-itself"));
  EXPECT_FALSE(warns("SELECT k FROM n WHERE g = CAST(g AS INT)", "null-equals-itself"));
}

TEST(Simulator, RefusesWhatBatchModeOrASettingCannotRun) {
  using enum Error::Kind;
  const std::string batch = "SET 'execution.runtime-mode' = 'batch'; ";
  const std::string miniBatch = "SET 'table.exec.mini-batch.enabled' = 'true'; ";
  const std::string rows =
      " FROM (VALUES (1, TIMESTAMP '2026-01-01 00:00:00'), (1, TIMESTAMP '2026-01-02 00:00:00')) AS t(n, ts)";
  const std::tuple<std::string, Error::Kind, std::string> refusals[] = {
      {batch + "SELECT * FROM a", Invalid, "has no end"},
      {"SET 'table.optimizer.multi-join.enabled' = 'true'; SELECT l.ts FROM a l LEFT JOIN a r ON l.ts = r.ts",
       Unsupported, "this join under"},
      {batch + "SELECT LAST_VALUE(n)" + rows + " GROUP BY TUMBLE(ts, INTERVAL '1' HOUR)", Unsupported,
       "LAST_VALUE with a window"},
      {batch + "SELECT n, n + 1 FROM (SELECT n" + rows + " ORDER BY n LIMIT 1) WHERE n IN (SELECT n" + rows +
           ")",
       Unsupported, "rows of an ORDER BY"},
      {batch + "SELECT COUNT(*)" + rows + " GROUP BY SESSION(ts, INTERVAL '1' HOUR)", Invalid, "SESSION"},
      {batch + "SELECT COUNT(DISTINCT n) OVER ()" + rows, Invalid, "DISTINCT"},
      {batch + "SELECT RANK() OVER (ORDER BY n), CUME_DIST() OVER (ORDER BY n)" + rows, Unsupported,
       "CUME_DIST"},
      {batch + "SELECT COUNT(*)" + rows + " GROUP BY GROUPING SETS (n, (), ())", Unsupported, "more often"},
      {batch + "SELECT COUNT(*) OVER (ORDER BY n RANGE 0.5 PRECEDING)" + rows, Unsupported,
       "bound is DECIMAL"},
      {batch +
           "SELECT COUNT(*) OVER (ORDER BY NULLIF(DAYOFYEAR(ts), 1) RANGE BETWEEN 1 FOLLOWING AND 2 "
           "FOLLOWING)" +
           rows,
       Unsupported, "a NULL in the order"},
      {"SELECT 1; " + batch + "SELECT 2", Unsupported, "some as streams"},
      {miniBatch + "SET 'table.exec.mini-batch.size' = '9'; SELECT SUM(n)" + rows, Invalid, "allow-latency"},
      {miniBatch + "SET 'table.exec.mini-batch.allow-latency' = '1 s'; SELECT SUM(n)" + rows, Invalid,
       "size"},
      {"SET 'table.optimizer.distinct-agg.split.enabled' = 'true'; SELECT COUNT(DISTINCT ARRAY[n])" + rows,
       Unsupported, "split"}};
  for (const auto& [sql, kind, cause] : refusals) {
    const Error error = test::errorOf([&text = sql] { Played(text, {{EndStep{}}}); });
    EXPECT_EQ(error.kind, kind) << sql;
    EXPECT_NE(error.diagnostic.message.find(cause), std::string::npos) << error.diagnostic.message;
  }
}

TEST(Simulator, NamesTheInputThatCrashedTheJob) {
  const Error inSql = test::errorOf([] { Played("SELECT 1 / n FROM c", {message("c", R"({"n":0})")}); });
  EXPECT_EQ(inSql.diagnostic.location.path, "job.sql");
  EXPECT_TRUE(inSql.diagnostic.hint.ends_with("in.jsonl:7"));
  const Error inFormat = test::errorOf([] { Played("SELECT n FROM c", {message("c", "{")}); });
  EXPECT_EQ(inFormat.kind, Error::Kind::Failed);
  EXPECT_EQ(inFormat.diagnostic.location.line, 7);
}

TEST(Simulator, RefusesAStepAfterTheEnd) {
  EXPECT_EQ(test::errorOf([] {
              Played("SELECT n FROM a", {{EndStep{}}, rowAt(1)});
            }).kind,
            Error::Kind::Invalid);
}

TEST(WatermarkCombiner, TakesTheGreatestOnceAllAreIdle) {
  WatermarkCombiner combiner(2, WatermarkCombiner::Straggler::HoldsBack);
  combiner.raise(0, 5);
  combiner.raise(1, 4);
  EXPECT_FALSE(combiner.setIdle(0, true));
  EXPECT_TRUE(combiner.setIdle(1, true));
  EXPECT_EQ(combiner.watermarkMs(), 5);
}

TEST(WatermarkCombiner, WaitsForAStragglerOnlyWhenToldTo) {
  using enum WatermarkCombiner::Straggler;
  for (const auto& [straggler, expectedMs] : {std::pair{HoldsBack, 5}, {IsIgnored, 9}}) {
    WatermarkCombiner combiner(2, straggler);
    combiner.raise(0, 5);
    combiner.setIdle(1, true);
    combiner.setIdle(1, false);
    combiner.raise(0, 9);
    EXPECT_EQ(combiner.watermarkMs(), expectedMs);
  }
}

TEST(HeldRows, KeepsARowsPlaceAndItsIndexesThroughUpdates) {
  const auto pair = [](int64_t key, int64_t group) {
    return Row{Value::integer(key), Value::integer(group)};
  };
  HeldRows held({0});
  std::vector<RowView> found;
  held.apply(ChangeKind::Insert, pair(1, 7));
  held.apply(ChangeKind::Insert, pair(2, 8));
  held.find({1}, Row{Value::integer(8)}, found);
  EXPECT_EQ(found.size(), 1);

  held.apply(ChangeKind::UpdateAfter, pair(1, 8));
  held.find({1}, Row{Value::integer(8)}, found);
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(copyOf(found[0]), pair(1, 8));

  held.apply(ChangeKind::Delete, pair(1, 0));
  EXPECT_EQ(held.rows().size(), 1);
}

TEST(Concatenation, StartsAnywhereWhetherOrNotItHasBeenRead) {
  const auto waits = [](int64_t first) { return scenarioOf({{WaitStep{first}}, {WaitStep{first + 1}}}); };
  for (const bool hasBeenRead : {false, true}) {
    for (int64_t skipped = 0; skipped < 4; ++skipped) {
      const Concatenation whole({waits(0), scenarioOf({}), waits(2)});
      if (hasBeenRead) {
        EXPECT_EQ(countSteps(whole), 4);
      }
      const auto reader = whole.read(static_cast<size_t>(skipped));
      EXPECT_EQ(std::get<WaitStep>(reader->next()->action).durationMs, skipped);
    }
  }
}

TEST(Scenario, NamesATableWithAsManyPartsAsWanted) {
  const ObjectName name{"lake", "shop", "orders"};
  for (const char* written : {"orders", "shop.orders", "lake.shop.orders"})
    EXPECT_TRUE(namesTable(written, name));
  for (const char* written : {"", "myorders", "lake.orders", "a.lake.shop.orders"}) {
    EXPECT_FALSE(namesTable(written, name));
  }
}

}  // namespace
}  // namespace weir
