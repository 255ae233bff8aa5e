#pragma once

#include <memory>

#include "engine/base/prefetch.h"
#include "engine/base/stable_array.h"
#include "engine/state/codec.h"

namespace weir {

/// The values of a keyed state, in numbered slots, for code that does not know their type.
class SlotValues {
 public:
  virtual ~SlotValues() = default;

  /// Gives `slot`, which may be one past the last, a default value.
  virtual void resetSlot(size_t slot) = 0;
  virtual void prefetchSlot(size_t slot) const = 0;
  virtual void saveSlot(size_t slot, StateWriter& writer) const = 0;
  virtual void loadSlot(size_t slot, StateReader& reader) = 0;
  virtual void spillSlot(size_t slot, SpillWriter& writer) const = 0;
  virtual void unspillSlot(size_t slot, SpillReader& reader) = 0;
};

template <class T>
class SlotsOf : public SlotValues {
 public:
  void resetSlot(size_t slot) final {
    if (slot == values.size()) {
      values.grow();
    } else {
      // Quicker than an assignment, which would have to move an empty T in.
      std::destroy_at(&values[slot]);
      std::construct_at(&values[slot]);
    }
  }
  void prefetchSlot(size_t slot) const final { prefetchObject(values[slot]); }
  void saveSlot(size_t slot, StateWriter& writer) const final { writer(values[slot]); }
  void loadSlot(size_t slot, StateReader& reader) final { reader(values[slot]); }
  void spillSlot(size_t slot, SpillWriter& writer) const final { writer(values[slot]); }
  void unspillSlot(size_t slot, SpillReader& reader) final { reader(values[slot]); }

  StableArray<T> values;
};

}  // namespace weir
