#pragma once

#include <algorithm>
#include <new>
#include <vector>

#include "runtime/memory/block.hpp"

namespace polygpu::detail {

/// Blocks that have been freed, and that streams may still be using. Those that the same streams have used
/// stand in one queue, in the order of their freeing. They become ready in that order too, so a search looks
/// at the ends of the queues alone, however many blocks a busy stream holds up. Its pool's lock guards it.
class FreedBlocks {
 public:
  /// It cannot fail, since destructors call it.
  void add(Block& block) noexcept {
    Queue& queue = queue_for(block);
    block.older = queue.newest;
    block.newer = nullptr;
    (queue.empty() ? queue.oldest : queue.newest->newer) = &block;
    queue.newest = &block;
  }

  /// An accepted block that was freed last among its like, or null. The processor's caches may still hold it.
  template <class Accept>
  Block* find_recent(Accept accept) const {
    for (const Queue& queue : queues_) {
      if (!queue.empty() && accept(*queue.newest)) return queue.newest;
    }
    return nullptr;
  }

  /// Calls `visit` with the oldest block of each queue. No block of a queue is ready unless that one is.
  template <class Visit>
  void visit_oldest(Visit visit) const {
    for (const Queue& queue : queues_) {
      if (!queue.empty()) visit(*queue.oldest);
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
    Queue& queue = *std::ranges::find_if(
        queues_, [&](const Queue& one) { return one.oldest == &block || one.newest == &block; });
    (block.older != nullptr ? block.older->newer : queue.oldest) = block.newer;
    (block.newer != nullptr ? block.newer->older : queue.newest) = block.older;
  }

 private:
  /// The ends of a list that is linked through its blocks.
  struct Queue {
    [[nodiscard]] bool empty() const noexcept { return oldest == nullptr; }

    Block* oldest = nullptr;
    Block* newest = nullptr;
  };

  Queue& queue_for(const Block& block) noexcept {
    auto queue = std::ranges::find_if(queues_, [&](const Queue& known) {
      return !known.empty() && wait_for_same_streams(*known.newest, block);
    });
    if (queue == queues_.end()) queue = std::ranges::find_if(queues_, &Queue::empty);
    if (queue != queues_.end()) return *queue;
    try {
      return queues_.emplace_back();
    } catch (const std::bad_alloc&) {
      return queues_.front();  // Among unlike blocks, it is only found later.
    }
  }

  static bool wait_for_same_streams(const Block& one, const Block& other) {
    return one.is_released_in_stream_order() == other.is_released_in_stream_order() &&
           std::ranges::equal(one.uses, other.uses, {}, &Block::Use::stream, &Block::Use::stream);
  }

  std::vector<Queue> queues_{
      Queue{}};  ///< Empty ones are kept and used again, so that freeing seldom allocates.
};

}  // namespace polygpu::detail
