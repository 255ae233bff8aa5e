#pragma once

#include "sim/attempt.h"

namespace weir {

/// Tells operators which keys they will soon be sent, so that their state is on its way from memory by then.
/// It reaches those whose key is made of a source's own columns, and changes no result.
class KeyHints {
 public:
  /// Both must outlive it.
  KeyHints(const Job& job, const Attempt& attempt);

  bool areWanted() const {
    for (const std::vector<Listener>& ofSource : listeners_) {
      for (const Listener& listener : ofSource) {
        if (listener.state->isLarge()) return true;
      }
    }
    return false;
  }

  /// For a stored row that the source has yet to emit.
  void announce(size_t source, RowView row) {
    for (Listener& listener : listeners_[source]) {
      if (listener.state->isLarge()) listener.state->expect(listener.keyOf(row));
    }
  }

 private:
  struct Listener {
    StateStore* state;
    ColumnPicker keyOf;
  };

  std::vector<std::vector<Listener>> listeners_;  // By source.
};

}  // namespace weir
