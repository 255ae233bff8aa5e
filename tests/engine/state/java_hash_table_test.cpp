#include "engine/state/java_hash_table.h"

#include <gtest/gtest.h>

namespace weir {
namespace {

using Numbers = std::vector<int64_t>;

JavaHashTable<int64_t> tableOf(const Numbers& numbers) {
  JavaHashTable<int64_t> table;
  for (const int64_t number : numbers) table.insert(javaHashOf(number), number);
  return table;
}

Numbers orderOf(JavaHashTable<int64_t>& table) {
  Numbers order;
  table.sweep([&](int64_t number) {
    order.push_back(number);
    return false;
  });
  return order;
}

TEST(JavaHashTable, VisitsByBucketAndThenByArrival) {
  auto table = tableOf({33, 2, 17, 1, 16, 65536});
  EXPECT_EQ(orderOf(table), (Numbers{16, 33, 17, 1, 65536, 2}));
}

TEST(JavaHashTable, DoublesWhenThreeQuartersFull) {
  auto table = tableOf({16, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  EXPECT_EQ(orderOf(table).front(), 16);
  table.insert(12, 12);
  EXPECT_EQ(orderOf(table).back(), 16);
}

TEST(JavaHashTable, DoublesWhenASmallTableHasACrowdedBucket) {
  auto table = tableOf({0, 16, 32, 48, 64, 80, 96, 112, 128});
  EXPECT_EQ(orderOf(table), (Numbers{0, 32, 64, 96, 128, 16, 48, 80, 112}));
}

TEST(JavaHashTable, FindsWhatIsLeftAfterErasing) {
  auto table = tableOf({1, 17, 33, 4});
  table.erase(17, [](int64_t number) { return number == 17; });
  table.sweep([](int64_t number) { return number == 4; });
  table.insert(49, 49);
  EXPECT_EQ(orderOf(table), (Numbers{1, 33, 49}));
  EXPECT_EQ(table.find(17, [](int64_t number) { return number == 17; }), nullptr);
  EXPECT_NE(table.find(33, [](int64_t number) { return number == 33; }), nullptr);
}

TEST(JavaHashTable, IsRestoredIntoATableOfTheDefaultCapacity) {
  auto table = tableOf({17, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13});
  table.sweep([](int64_t number) { return number != 2 && number != 17; });
  EXPECT_EQ(orderOf(table), (Numbers{2, 17}));
  StateWriter writer;
  writer(table);
  const std::string bytes = writer.take();
  auto restored = StateReader(bytes).next<JavaHashTable<int64_t>>();
  EXPECT_EQ(orderOf(restored), (Numbers{17, 2}));
}

}  // namespace
}  // namespace weir
