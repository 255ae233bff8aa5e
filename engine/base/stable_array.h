#pragma once

#include <bit>
#include <cstddef>
#include <memory>
#include <vector>

namespace weir {

/// An array that only grows, and whose items never move. Each block is twice the one before, so the list of
/// blocks stays in the processor's cache, as a deque's does not.
template <class T>
class StableArray {
 public:
  StableArray() = default;
  StableArray(const StableArray&) = delete;
  StableArray& operator=(const StableArray&) = delete;
  ~StableArray() {
    for (size_t index = 0; index < size_; ++index) std::destroy_at(&(*this)[index]);
    for (size_t block = 0; block < blocks_.size(); ++block)
      std::allocator<T>().deallocate(blocks_[block], kFirstBlock << block);
  }

  size_t size() const { return size_; }
  T& operator[](size_t index) { return blocks_[blockOf(index)][placeOf(index)]; }
  const T& operator[](size_t index) const { return blocks_[blockOf(index)][placeOf(index)]; }

  /// Adds a default T.
  void grow() {
    if (blockOf(size_) == blocks_.size())
      blocks_.push_back(std::allocator<T>().allocate(size_ + kFirstBlock));
    std::construct_at(blocks_.back() + placeOf(size_));
    ++size_;
  }

 private:
  static constexpr size_t kFirstBlock = 8;

  static size_t blockOf(size_t index) {
    return static_cast<size_t>(std::bit_width(index / kFirstBlock + 1)) - 1;
  }
  static size_t placeOf(size_t index) { return index + kFirstBlock - (kFirstBlock << blockOf(index)); }

  std::vector<T*> blocks_;
  size_t size_ = 0;
};

}  // namespace weir
