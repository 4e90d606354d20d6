// How a Pool gives cached blocks back to the driver.
#include <polygpu/units.hpp>

#include <algorithm>

#include "runtime/device/detached.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "runtime/transfer/link_state.hpp"
#include "support/deadline.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

/// The vendors wait for all queued work before they free, with no deadline. So the work that may be stuck on
/// a link is waited for here first. Returns the name of a link that some work is stuck on.
std::optional<std::string> find_stuck_link(const Operation& operation) {
  if (!is_any_link_in_use()) return std::nullopt;
  for (const Device device : discover().devices) {
    for (StreamState* stream : state_of(device).all_streams()) {
      const std::vector<LinkState*> links = stream->dependencies.snapshot().needs().links;
      if (links.empty() || stream->wait_unless_stuck(operation)) continue;
      const auto dead = std::ranges::find_if_not(links, &LinkState::is_trusted);
      return (dead != links.end() ? *dead : links.front())->name();
    }
  }
  return std::nullopt;
}

backend::Status free_in_driver(MemorySpace space, std::byte* memory) noexcept {
  return space == MemorySpace::device ? backend::free_device(memory) : backend::free_pinned(memory);
}

}  // namespace

/// The finished block that has been cached for longest, or null.
Block* Pool::find_least_recent(const Operation& operation) {
  UseChecker checker(operation);
  Block* oldest = nullptr;
  for (const auto& [capacity, blocks] : cached_) {
    blocks.visit_oldest([&](Block& block) {
      const bool is_older = oldest == nullptr || block.freeing_number < oldest->freeing_number;
      if (is_older && checker.has_finished(block)) oldest = &block;
    });
  }
  return oldest;
}

void Pool::give_back(const Operation& operation, Block& block, std::unique_lock<backend::PrivateMutex>& lock,
                     const std::optional<std::string>& stuck_link) {
  const Call call(operation.on(device_));
  const auto free_block = [space = space_, memory = block.allocation] {
    return free_in_driver(space, memory);
  };
  std::future<backend::Status> detached;
  if (stuck_link) detached = run_on_detached_thread(device_.handle(), free_block);
  const std::size_t capacity = block.capacity;
  take_from_cache(block);
  statistics_.held_bytes -= capacity;
  spare_records_.push_back(&block);
  lock.unlock();

  if (stuck_link && detached.wait_for(settings().link_timeout) != std::future_status::ready) {
    call.fail(ErrorKind::timeout, text::concat("the driver had not taken memory back after ",
                                               format_duration(settings().link_timeout),
                                               ", because it waits for work that is stuck on ", *stuck_link));
  }
  call.check(stuck_link ? detached.get() : free_block());
  log(LogLevel::debug, "device ", device_.index, " gave back ", format_bytes(capacity));
  lock.lock();
}

void Pool::trim(const Operation& operation, std::size_t keep_bytes) {
  return_finished(operation);
  const backend::Unobserved unobserved;
  if (cached_bytes() == 0 || statistics().held_bytes <= keep_bytes) return;
  const std::optional<std::string> stuck_link = find_stuck_link(operation);
  std::vector<const StreamState*> stuck_streams;
  std::unique_lock lock(mutex_);
  while (statistics_.held_bytes > keep_bytes) {
    if (Block* block = find_least_recent(operation)) {
      give_back(operation, *block, lock, stuck_link);
    } else if (!wait_for_a_user(operation, {0, unlimited}, stuck_streams, lock)) {
      return;
    }
  }
}

void Pool::shrink_cache(const Operation& operation, std::size_t coming_bytes) {
  const backend::Unobserved unobserved;
  std::unique_lock lock(mutex_);
  const auto peak =
      static_cast<double>(std::max(statistics_.peak_used_bytes, statistics_.used_bytes + coming_bytes));
  const double allowed =
      std::max(static_cast<double>(cache_limit_.least_bytes), cache_limit_.times_peak * peak);
  const auto find_surplus = [&] {
    return static_cast<double>(cached_bytes_) > allowed ? find_least_recent(operation) : nullptr;
  };
  // The driver's wait would spoil a capture, and would never end behind a callback that waits for this
  // thread.
  if (Capture::are_any_open() || Callbacks::are_any_pending() || find_surplus() == nullptr) return;
  lock.unlock();
  if (find_stuck_link(operation)) return;
  lock.lock();
  while (Block* block = find_surplus()) give_back(operation, *block, lock, std::nullopt);
}

}  // namespace polygpu::detail
