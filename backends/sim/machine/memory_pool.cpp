#include "sim/machine/memory_pool.hpp"

#include <algorithm>
#include <utility>

#include "sim/machine/device.hpp"

namespace polygpu::sim {
namespace {

/// Whether queued work of `stream` waits for `point`, or for something later in the same stream.
bool is_queued_after(const Stream& stream, const Marker& point) {
  const auto is_no_earlier = [&](const Marker& awaited) {
    return awaited.stream == point.stream && awaited.position >= point.position;
  };
  return std::ranges::any_of(stream.queue, [&](const Operation& operation) {
    return std::ranges::any_of(operation.after, is_no_earlier);
  });
}

}  // namespace

void MemoryPool::keep(FreeBlock block) {
  free_bytes += block.allocation->bytes;
  free_blocks.push_back(std::move(block));
}

AddressSpace::Entry MemoryPool::take(std::size_t bytes, const Stream& stream) {
  const auto found = std::ranges::find_if(free_blocks, [&](const FreeBlock& block) {
    if (block.allocation->bytes != bytes) return false;
    if (block.freed_at.stream.get() == &stream) return true;
    if (is_opportunistic != 0 && block.freed_at.is_reached()) return true;
    return follows_events != 0 && is_queued_after(stream, block.freed_at);
  });
  if (found == free_blocks.end()) return nullptr;
  AddressSpace::Entry allocation = std::move(found->allocation);
  free_blocks.erase(found);
  free_bytes -= bytes;
  return allocation;
}

void MemoryPool::release_down_to(std::uint64_t bytes) {
  free_blocks.remove_if([&](const FreeBlock& block) {
    if (free_bytes <= bytes || !block.freed_at.is_reached()) return false;
    free_bytes -= block.allocation->bytes;
    return true;
  });
}

}  // namespace polygpu::sim
