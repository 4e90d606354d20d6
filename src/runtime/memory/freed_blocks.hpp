#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "runtime/memory/block.hpp"

namespace polygpu::detail {

/// Blocks that have been freed, and that streams may still be using. Those that the same streams have used
/// stand in one queue, in the order of their freeing. They become ready in that order too, so a search looks
/// at the ends of the queues alone, however many blocks a busy stream holds up. Its pool's lock guards it.
class FreedBlocks {
 public:
  void add(Block& block) {
    auto queue = std::ranges::find_if(queues_, [&](const Queue& known) {
      return !known.empty() && wait_for_same_streams(*known.back(), block);
    });
    if (queue == queues_.end()) queue = std::ranges::find_if(queues_, &Queue::empty);
    (queue != queues_.end() ? *queue : queues_.emplace_back()).push_back(&block);
  }

  /// An accepted block that was freed last among its like, or null. The processor's caches may still hold it.
  template <class Accept>
  Block* find_recent(Accept accept) const {
    for (const Queue& queue : queues_) {
      if (!queue.empty() && accept(*queue.back())) return queue.back();
    }
    return nullptr;
  }

  /// Calls `visit` with the oldest block of each queue. No block of a queue is ready unless that one is.
  template <class Visit>
  void visit_oldest(Visit visit) const {
    for (const Queue& queue : queues_) {
      if (!queue.empty()) visit(*queue.front());
    }
  }

  /// An accepted block that is the oldest among its like, or null.
  template <class Accept>
  Block* find_old(Accept accept) const {
    Block* found = nullptr;
    visit_oldest([&](Block& block) {
      if (found == nullptr && accept(block)) found = &block;
    });
    return found;
  }

  /// The block must have come from one of the searches above.
  void remove(const Block& block) noexcept {
    for (Queue& queue : queues_) {
      if (queue.empty()) continue;
      if (queue.back() == &block) return queue.pop_back();
      if (queue.front() == &block) return queue.pop_front();
    }
  }

 private:
  using Queue = std::deque<Block*>;

  static bool wait_for_same_streams(const Block& one, const Block& other) {
    return one.is_released_in_stream_order() == other.is_released_in_stream_order() &&
           std::ranges::equal(one.uses, other.uses, {}, &Block::Use::stream, &Block::Use::stream);
  }

  std::vector<Queue> queues_;  ///< Empty ones are kept and used again, so that freeing seldom allocates.
};

}  // namespace polygpu::detail
