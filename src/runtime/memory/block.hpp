#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {

class Pool;

/// The record of one allocation. Its pool owns it, and the pool's lock guards `holders` and `uses`. The other
/// fields change only while no buffer has the block.
///
/// Records are recycled and never freed, so that a span which outlives its buffer points at nothing harmful.
struct Block {
  explicit Block(Pool& its_pool) : pool(its_pool) {}

  [[nodiscard]] bool is_released_in_stream_order() const noexcept {
    return foreign && foreign->is_stream_ordered;
  }

  struct Use {
    StreamState* stream;
    Stamp until;  ///< Set when the block is freed.
  };

  Pool& pool;
  std::byte* allocation = nullptr;
  std::byte* data =
      nullptr;  ///< The same, but under the checker, where each buffer has an address of its own.
  std::size_t capacity = 0;
  std::size_t bytes = 0;
  int holders = 0;        ///< Its buffer, and graphs.
  std::vector<Use> uses;  ///< The first is by the stream that it was allocated on.
  StreamState* owner = nullptr;
  /// The owner's work up to here may still be using the block for its previous buffer.
  Stamp inherited{};
  std::uint64_t freeing_number = 0;  ///< While it is cached: later freeings have higher numbers.
  Block* older = nullptr;            ///< While it is freed: its neighbours in a queue of FreedBlocks.
  Block* newer = nullptr;

  struct Foreign {
    std::function<void()> release;
    bool is_stream_ordered = false;  ///< It may be released before the owner's work is done.
  };
  std::optional<Foreign> foreign;  ///< For memory that is not the pool's.
};

}  // namespace polygpu::detail
