// The blocks of a Pool that it has not allocated: adopted memory, and that of the user's allocator.
#include <polygpu/buffer.hpp>
#include <polygpu/units.hpp>

#include <algorithm>
#include <utility>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "support/process.hpp"

namespace polygpu::detail {

void Pool::set_allocator(Allocator allocator) {
  auto shared = allocator ? std::make_shared<const Allocator>(std::move(allocator)) : nullptr;
  const std::scoped_lock lock(mutex_);
  allocator_.swap(shared);
}

Block& Pool::adopt(const Operation& operation, StreamState& stream, ForeignMemory memory) {
  return_finished(operation);
  return record_foreign(stream, std::move(memory), /*is_stream_ordered=*/false);
}

Block& Pool::record_foreign(StreamState& stream, ForeignMemory memory, bool is_stream_ordered) {
  std::unique_lock lock(mutex_);
  Block& block = new_record();
  block.data = static_cast<std::byte*>(memory.data);
  block.holders = 1;
  block.owner = &stream;
  block.uses.assign(1, {&stream, {}});
  block.inherited = is_stream_ordered ? stream.stamp() : Stamp{};
  block.foreign = {std::move(memory.release), is_stream_ordered};
  lock.unlock();
  if (const auto capture = stream.capture()) capture->hold(block);
  return block;
}

Block& Pool::take_from_allocator(const Operation& operation, const Allocator& allocator, const Stream& stream,
                                 std::size_t bytes) {
  const Call call(operation);
  return_finished(call);
  ForeignMemory memory = allocator(bytes, stream);
  if (memory.data == nullptr)
    call.fail("the allocator has no memory for " + format_bytes(bytes), {.requested = bytes});
  if (reinterpret_cast<std::uintptr_t>(memory.data) % buffer_alignment != 0) {
    if (memory.release) memory.release();
    call.reject("the allocator's memory must be aligned to ", buffer_alignment, " bytes");
  }
  return record_foreign(state_of(stream), std::move(memory),
                        /*is_stream_ordered=*/space_ == MemorySpace::device);
}

template <class HasPassed>
void Pool::return_foreign_blocks(HasPassed has_passed) {
  const auto has_finished = [&](const Block& block) {
    const backend::Unobserved unobserved;
    return std::ranges::all_of(block.uses, [&](const Block::Use& use) {
      return (block.is_released_in_stream_order() && use.stream == block.owner) || has_passed(use);
    });
  };
  std::unique_lock lock(mutex_);
  while (Block* block = leaving_.find_old(has_finished)) {
    leaving_.remove(*block);
    std::optional<Block::Foreign> foreign = std::exchange(block->foreign, std::nullopt);
    spare_records_.push_back(block);
    // The release function is the user's code, which may call the library, so it runs without the lock.
    lock.unlock();
    if (foreign && foreign->release) foreign->release();
    foreign.reset();
    lock.lock();
  }
}

void Pool::return_finished(const Operation& operation) {
  UseChecker checker(operation);
  return_foreign_blocks([&](const Block::Use& use) { return checker.has_finished(use); });
}

void Pool::return_known_finished() noexcept {
  if (vendor_prohibition() == nullptr)
    return_foreign_blocks([](const Block::Use& use) { return use.stream->is_known_past(use.until); });
}

}  // namespace polygpu::detail
