#include "engine/base/stable_array.h"

#include <gtest/gtest.h>

namespace weir {
namespace {

TEST(StableArray, KeepsEachItemInItsPlaceAndDestroysItOnce) {
  const auto shared = std::make_shared<int>();
  {
    StableArray<std::shared_ptr<int>> array;
    std::vector<const std::shared_ptr<int>*> places;
    for (size_t index = 0; index < 1000; ++index) {
      array.grow();
      ASSERT_EQ(array[index], nullptr);
      places.push_back(&(array[index] = shared));
    }
    for (size_t index = 0; index < array.size(); ++index) ASSERT_EQ(&array[index], places[index]);
    EXPECT_EQ(shared.use_count(), 1001);
  }
  EXPECT_EQ(shared.use_count(), 1);
}

}  // namespace
}  // namespace weir
