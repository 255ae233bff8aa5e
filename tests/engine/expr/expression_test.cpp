#include <gtest/gtest.h>

#include "engine/expr/coercion.h"
#include "engine/expr/simplify.h"
#include "engine/functions/scalar_function.h"
#include "tests/support/errors.h"
#include "tests/support/sql_expressions.h"

namespace weir {
namespace {

class ExpressionTest : public testing::Test, protected test::SqlExpressions {
 protected:
  std::string shown(const std::string& sql) { return toSql(*bound(sql), columns); }
  std::string simplified(const std::string& sql) { return toSql(*simplify(bound(sql), session), columns); }
  std::string asFilter(const std::string& sql) {
    return toSql(*simplifyCondition(bound(sql), session), columns);
  }

  static std::string randomCondition(Random& random, int depth) {
    constexpr std::array kLeaves = {"ok",          "TRUE",           "FALSE",
                                    "i > k",       "i = i",          "missing = missing",
                                    "missing < 3", "k + 0 = 2",      "missing + 1 IS NULL",
                                    "k IS NULL",   "i IN (1, NULL)", "missing <> 2",
                                    "k > 2",       "k <= 2",         "k <> 3"};
    constexpr std::array kTests = {"IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE",
                                   "IS NULL", "= TRUE",      "<> TRUE"};
    const auto part = [&] { return '(' + randomCondition(random, depth - 1) + ')'; };
    std::string text = depth == 0 ? kLeaves[random.below(kLeaves.size())] : part();
    switch (depth == 0 ? 5 : random.below(5)) {
      case 0: return "NOT " + text;
      case 1: return text + " AND " + part();
      case 2: return text + " OR " + part();
      case 3: return text + ' ' + kTests[random.below(kTests.size())];
      case 4: text = "CASE WHEN " + text + " THEN " + part(); return text + " ELSE " + part() + " END";
      default: return text;
    }
  }
};

TEST_F(ExpressionTest, IsShownWithOnlyTheBracketsThatItNeeds) {
  for (const char* sql : {"i - (k - 1) * 2", "i - k - 1", "i - (k - 1)", "NOT (ok OR i > 1) AND s IS NULL",
                          "ts + INTERVAL '90' MINUTE", "CASE WHEN ok THEN s ELSE 'it''s' END",
                          "ARRAY[i, k][1]", "TRY_CAST(s AS DECIMAL(5, 2))"})
    EXPECT_EQ(shown(sql), sql);
}

TEST_F(ExpressionTest, BecomesNullableWithItsArguments) {
  const auto padded = [&](const std::string& sql) {
    return transform(bound(sql), [](const ExpressionPtr& part) {
      return part->isColumn() ? makeColumn(part->column, part->type.withNullable(true)) : part;
    });
  };
  EXPECT_TRUE(padded("k + 1")->type.nullable);
  EXPECT_FALSE(padded("k IS NULL")->type.nullable);
}

TEST_F(ExpressionTest, RefusesToDoubleWithoutEnd) {
  const Error error = test::errorOf([&] {
    ExpressionPtr sum = bound("i");
    for (int view = 0; view < 60; ++view) sum = makeCall("+", {sum, sum}, session);
  });
  EXPECT_EQ(error.kind, Error::Kind::Unsupported);
}

TEST_F(ExpressionTest, BranchesAndArgumentsMergeDifferently) {
  const std::array types = {DataType::of(TypeKind::Float), DataType::of(TypeKind::Double)};
  EXPECT_EQ(commonType(types)->kind, TypeKind::Float);
  EXPECT_EQ(commonArgumentType(types)->kind, TypeKind::Double);
  EXPECT_FALSE(commonType(std::array{DataType::string(), types[0]}));
}

TEST_F(ExpressionTest, FoldsConstantsButLeavesFailuresForRunTime) {
  EXPECT_EQ(simplified("i + (2 * 3)"), "i + 6");
  EXPECT_EQ(simplified("CARDINALITY(ARRAY[1, 2])"), "2");
  EXPECT_EQ(simplified("CAST('x' AS INT)"), "CAST('x' AS INT)");
  EXPECT_EQ(simplified("RAND() * 1"), "RAND()");
  EXPECT_EQ(simplified("CASE WHEN FALSE THEN 1 / 0 WHEN k = k THEN i ELSE 0 END"), "i");
}

TEST_F(ExpressionTest, RewritesAsFlinksPlannerDoes) {
  EXPECT_EQ(simplified("NOT (d > 0 OR s IS NULL)"), "d <= 0 AND s IS NOT NULL");
  EXPECT_EQ(simplified("i / k IS NULL"), "i IS NULL");
  EXPECT_EQ(simplified("ok = FALSE AND TRUE"), "NOT ok");
  EXPECT_EQ(simplified("COALESCE(i, k, i / 0)"), "COALESCE(i, k)");
  EXPECT_EQ(simplified("(i = k AND ok) OR (d > 1 AND i = k)"), "i = k AND (ok OR d > 1)");
  EXPECT_EQ(asFilter("i = i"), "i IS NOT NULL");
  EXPECT_EQ(asFilter("i = NULL OR ok IS TRUE"), "ok");
}

TEST_F(ExpressionTest, KeepsOnlyTheSameTypeCastThatDropsATimeAttribute) {
  EXPECT_EQ(simplified("CAST(i AS INT)"), "i");
  EXPECT_EQ(simplified("CAST(ts AS TIMESTAMP(3))"), "ts");
  columns.back().time = TimeAttribute::EventTime;
  EXPECT_EQ(simplified("CAST(ts AS TIMESTAMP(3))"), "CAST(ts AS TIMESTAMP(3))");
}

TEST_F(ExpressionTest, MergesTheTestsOfOneValue) {
  EXPECT_EQ(asFilter("i > 1 AND i > 3"), "i > 3");
  EXPECT_EQ(asFilter("i >= 2 AND i <= 2"), "i = 2");
  EXPECT_EQ(asFilter("i <> 2 OR i <> 3"), "i IS NOT NULL");
  EXPECT_EQ(asFilter("i = 1 AND i IN (2, 3)"), "FALSE");
  // To Flink there are values between 1 and 2, even of an INT.
  EXPECT_EQ(asFilter("i > 1 AND i < 2"), "i > 1 AND i < 2");
}

TEST_F(ExpressionTest, SettlesABranchOfAnOrByTheTestsBesideIt) {
  EXPECT_EQ(asFilter("i = 1 AND (i <> 2 OR ok)"), "i = 1 AND (i IS NOT NULL OR ok)");
  EXPECT_EQ(asFilter("i = 1 AND (i > 2 OR ok)"), "i = 1 AND ok");
}

TEST_F(ExpressionTest, SimplifyingKeepsTheValueOfACondition) {
  Random source(1);
  for (int round = 0; round < 300; ++round) {
    const std::string sql = randomCondition(source, 3);
    const ExpressionPtr condition = bound(sql);
    const Value expected = evaluated(*condition);
    ASSERT_TRUE(evaluated(*simplify(condition, session)) == expected) << sql;
    ASSERT_EQ(evaluated(*simplifyCondition(condition, session)).isTrue(), expected.isTrue()) << sql;
  }
}

}  // namespace
}  // namespace weir
