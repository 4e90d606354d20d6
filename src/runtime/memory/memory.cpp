// The compiled part of buffers, spans and MemoryPool: it checks their arguments and calls the device's Pool.
#include <polygpu/buffer.hpp>
#include <polygpu/memory_pool.hpp>

#include <cmath>

#include "runtime/device/device_state.hpp"
#include "runtime/transfer/links.hpp"
#include "support/process.hpp"

namespace polygpu {
namespace detail {

Region allocate(const StreamAt& stream, MemorySpace space, std::size_t count, std::size_t element_bytes) {
  const Operation operation("allocating", stream);
  DeviceState& device = operation.device();
  Region memory{.space = space, .origin = {&device, nullptr}};
  if (count == 0) return memory;
  // Half of the address space, so that the pool can round a size up without overflow.
  constexpr std::size_t max_bytes = Pool::unlimited / 2;
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, element_bytes, &bytes) || bytes > max_bytes) {
    operation.reject(count, " elements of ", element_bytes, " bytes overflow the address space");
  }
  Pool& pool = space == MemorySpace::device ? device.memory : device.pinned;
  memory.origin.block = &pool.allocate(operation, stream.stream, bytes);
  memory.data = memory.origin.block->data;
  memory.row_bytes = memory.pitch = bytes;
  return memory;
}

Origin adopt(const StreamAt& stream, MemorySpace space, void* data, std::function<void()> release) {
  const Operation operation("adopting memory", stream);
  DeviceState& device = operation.device();
  Pool& pool = space == MemorySpace::device ? device.memory : device.pinned;
  Block& block = pool.adopt(operation, state_of(stream.stream), {data, std::move(release)});
  return {&device, &block};
}

void release(Block* block) noexcept {
  if (block != nullptr && is_process_intact()) block->pool.release(*block);
}

Device device_of(const Origin& origin) {
  if (origin.device == nullptr) reject("a default-constructed span has no device");
  return origin.device->handle();
}

void use_in_kernel(const StreamAt& stream, MemorySpace space, const Origin& origin, bool writable) {
  StreamState& queue = state_of(stream.stream);
  const Operation operation("giving memory to a kernel", stream);
  if (space == MemorySpace::device && origin.device != nullptr && origin.device != &queue.device) {
    require_direct(operation, queue, *origin.device, queue.device);
    if (writable) require_direct(operation, queue, queue.device, *origin.device);
  }
  note_use(operation, origin.block, queue);
}

void reject_subspan(std::size_t offset, std::size_t count, std::size_t size) {
  reject("a subspan of ", count, " elements from ", offset, " does not lie inside a span of ", size);
}

}  // namespace detail

PoolStatistics MemoryPool::statistics() const {
  detail::Callbacks::destroy_finished();  // They may hold buffers.
  return state_->statistics();
}

void MemoryPool::reset_peaks() const { state_->reset_peaks(); }

std::optional<std::size_t> MemoryPool::limit() const { return state_->limit(); }

void MemoryPool::set_limit(std::optional<std::size_t> bytes) const {
  state_->set_limit(bytes);
  if (bytes) trim(*bytes);
}

CacheLimit MemoryPool::cache_limit() const { return state_->cache_limit(); }

void MemoryPool::set_cache_limit(CacheLimit limit) const {
  const detail::Operation operation("limiting a pool's cache", state_->device());
  if (std::isnan(limit.times_peak) || limit.times_peak < 0)
    operation.reject("times_peak must be 0 or more, not ", limit.times_peak);
  state_->set_cache_limit(limit);
  state_->shrink_cache(operation, 0);
}

void MemoryPool::set_allocator(Allocator allocator) const { state_->set_allocator(std::move(allocator)); }

void MemoryPool::trim(std::size_t keep_bytes) const {
  detail::Callbacks::destroy_finished();
  state_->trim({"trimming a pool", state_->device()}, keep_bytes);
}

}  // namespace polygpu
