#include "sim/slower_way.h"

#include "sim/running_node.h"

namespace weir {

void SlowerWay::release() {
  // Nothing is added meanwhile, as no way leads back to the fork.
  for (const auto& item : held_) {
    if (const auto* change = std::get_if<Change>(&item)) {
      port_.node->receive(port_.input, change->kind, change->row);
    } else if (const auto* watermark = std::get_if<Watermark>(&item)) {
      port_.node->receiveWatermark(port_, watermark->ms);
    } else {
      port_.node->receiveIdleness(port_, std::get<Idleness>(item).idle);
    }
  }
  held_.clear();
}

}  // namespace weir
