#include "sim/kernel/block_runner.hpp"

#include <pthread.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <thread>

#include "sim/check/runtime.hpp"
#include "sim/kernel/clock.hpp"
#include "sim/kernel/host_shortage.hpp"
#include "sim/machine/address_space.hpp"

namespace polygpu::sim {
namespace {

// A few atomics that change nothing are normal, and should not cost a block its plain loop.
constexpr unsigned spins_before_yielding = 8;
// After this many yields for each live thread, a block is taken to be waiting for something outside itself.
constexpr unsigned rounds_before_stalling = 16;

// A warp operation's site is its source line, or 0 if it names its partners by a mask.
constexpr int any_site = 0;
constexpr int first_source_line = 1;

POLYGPU_SIM_PER_THREAD BlockRunner* current_runner = nullptr;

/// Room for the most dynamic shared memory of any device, aligned more strictly than any type in it.
struct alignas(1024) DynamicShared {
  unsigned char bytes[limits_of(Vendor::nvidia).shared_bytes_on_request];
};

[[maybe_unused]] check::Region& checked_dynamic_shared() {
  thread_local check::Region* region = nullptr;
  if constexpr (is_checking) {
    if (region == nullptr) region = &check::add_shared_region(sizeof(DynamicShared));
  }
  return *region;
}

template <class Visit>
void for_each_lane(std::uint64_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

constexpr std::uint64_t lane_bit(unsigned lane) { return std::uint64_t{1} << lane; }

void wait_at_barrier(bool vote, BlockRunner::Scope scope, [[maybe_unused]] SourceLocation where) {
  const backend::Unobserved unobserved;
  BlockRunner& runner = BlockRunner::current();
  if constexpr (is_checking) check::BlockChecker::current().arrive_at_barrier(where);
  runner.barrier(vote, scope);
}

}  // namespace

BlockRunner& BlockRunner::current() noexcept {
  if (current_runner == nullptr) {
    std::fputs("polygpu: a device function was called outside a kernel\n", stderr);
    std::abort();
  }
  return *current_runner;
}

void BlockRunner::run(const Grid& grid, BlockSource& source) {
  restart_clock_waits();
  const backend::Unobserved unobserved;
  grid_ = &grid;
  source_ = &source;
  warp_size_ = static_cast<unsigned>(grid.device->config.warp_size);
  blockDim = grid.threads;
  gridDim = grid.blocks;
  warpSize = grid.device->config.warp_size;
  threads_.clear();

  worker_device = grid.device;
  dynamic_shared = static_cast<unsigned char*>(dynamic_shared_of_thread());
  if constexpr (is_checking) checked_dynamic_shared().bytes = grid.shared_bytes;

  if (fiber(0) == nullptr) throw std::bad_alloc();
  current_runner = this;
  while (begin_next_block()) fiber_group_.enter(*running_fiber_);
  current_runner = nullptr;
}

bool BlockRunner::begin_next_block() {
  const bool had_block = block_threads != Threads::none;
  block_threads = Threads::none;
  if (had_block) source_->end_block(error_);
  const std::optional<uint3> block = source_->take_block();
  if (!block) return false;
  blockIdx = *block;
  threadIdx = {0, 0, 0};
  block_threads = Threads::looping;
  if (grid_->shared_bytes != 0) std::memset(dynamic_shared, poison, grid_->shared_bytes);
  spins_ = yields_ = 0;
  fibers_in_use_ = 1;
  running_fiber_ = fibers_[0].get();
  return true;
}

Fiber* BlockRunner::fiber(std::size_t number) noexcept try {
  if (number == fibers_.size()) fibers_.push_back(std::make_unique<Fiber>(fiber_main, number));
  return fibers_[number].get();
} catch (const std::bad_alloc&) {
  return nullptr;
}

// A fiber outlives its block, and picks up here for the next thread that it is given.
void BlockRunner::fiber_main() {
  BlockRunner& runner = current();
  while (true) runner.run_fiber_once();
}

// Never inlined: the next turn may be on another host thread, whose thread-local variables are elsewhere.
void BlockRunner::run_fiber_once() {
  try {
    const Kernel& kernel = *grid_->kernel;
    const check::Observed observed(__builtin_frame_address(0));
    kernel.run_threads();
  } catch (const std::bad_alloc&) {
    error_ = report_host_shortage();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "polygpu: a kernel ended with an exception: %s\n", error.what());
    error_ = polygpuSimErrorLaunchFailure;
  }
  if (block_threads == Threads::fibers && error_ == polygpuSimSuccess) return finish_thread();
  // A block that never waited leaves this fiber free for the next, with no switch.
  if (block_threads != Threads::finished || !begin_next_block()) fiber_group_.leave(*running_fiber_);
}

// The threads before the running one have finished, and those after it have not begun.
void BlockRunner::turn_into_fibers() {
  block_threads = Threads::fibers;
  const dim3 size = blockDim;
  const unsigned count = size.x * size.y * size.z;
  for (auto number = static_cast<unsigned>(threads_.size()); number < count; ++number) {
    threads_.emplace_back().index = {number % size.x, number / size.x % size.y, number / size.x / size.y};
  }
  running_ = threadIdx.x + size.x * (threadIdx.y + size.y * threadIdx.z);
  live_ = count - running_;
  warps_.fill({});
  for (unsigned number = running_; number < count; ++number) {
    warps_[number / warp_size_].live |= lane_bit(number % warp_size_);
    threads_[number].fiber = number == running_ ? running_fiber_ : nullptr;
    if (number != running_) ready_.push(number);
  }
}

void BlockRunner::finish_thread() {
  const unsigned number = running_ / warp_size_;
  Warp& warp = warps_[number];
  warp.live &= ~lane_bit(running_ % warp_size_);
  --live_;
  if (live_ == 0) return fiber_group_.leave(*running_fiber_);

  // Nobody waits for a thread that has returned.
  if (at_barrier_.size() == live_) release_barrier();
  for_each_lane(warp.waiting, [&](unsigned lane) {
    if ((warp.waiting & lane_bit(lane)) != 0)
      release_lanes_if_all_arrived(number, threads_[number * warp_size_ + lane].mask);
  });
  switch_to_next();
}

void BlockRunner::switch_to_next() {
  if (ready_.empty()) release_diverged_lanes(any_site);
  running_ = ready_.pop();
  Thread& next = threads_[running_];
  if (next.fiber == nullptr) {
    next.fiber = fiber(fibers_in_use_++);
    if (next.fiber == nullptr) fail(report_host_shortage());
  }
  threadIdx = next.index;
  if (next.fiber == running_fiber_) return;
  Fiber& previous = *running_fiber_;
  running_fiber_ = next.fiber;
  previous.switch_to(*next.fiber);
}

void BlockRunner::barrier(bool vote, Scope scope) {
  if (block_threads != Threads::fibers) turn_into_fibers();
  barrier_scope_ = scope;
  votes_ += vote ? 1 : 0;
  at_barrier_.push_back(running_);
  if (at_barrier_.size() == live_) release_barrier();
  switch_to_next();
}

void BlockRunner::release_barrier() {
  if (barrier_scope_ == Scope::grid) {
    if constexpr (is_checking) check::BlockChecker::current().arrive_at_grid_barrier();
    if (!source_->wait_at_grid_barrier()) fail(polygpuSimErrorLaunchFailure);
    if constexpr (is_checking) check::BlockChecker::current().pass_grid_barrier();
  }
  if constexpr (is_checking) check::BlockChecker::current().pass_barrier();
  for (const unsigned thread : at_barrier_) ready_.push(thread);
  at_barrier_.clear();
  votes_at_last_barrier_ = std::exchange(votes_, 0);
}

void BlockRunner::exchange(std::uint64_t mask, std::uint64_t value, int source_lane, int site) {
  if (block_threads != Threads::fibers) turn_into_fibers();
  const std::uint64_t own = lane_bit(running_ % warp_size_);
  Thread& self = threads_[running_];
  self.mask = mask | own;
  self.offered = value;
  self.source_lane = source_lane;
  self.site = site;
  warps_[running_ / warp_size_].waiting |= own;
  release_lanes_if_all_arrived(running_ / warp_size_, self.mask);
  switch_to_next();
}

void BlockRunner::release_lanes_if_all_arrived(unsigned warp, std::uint64_t mask) {
  const std::uint64_t lanes = mask & warps_[warp].live;
  if ((warps_[warp].waiting & lanes) != lanes) return;
  const Thread* threads = &threads_[std::size_t{warp} * warp_size_];
  const Thread& first = threads[std::countr_zero(lanes)];
  bool agree = true;
  for_each_lane(lanes, [&](unsigned lane) {
    agree = agree && threads[lane].site == first.site && (threads[lane].mask & lanes) == lanes;
  });
  if (agree) release_lanes(warp, lanes);
}

void BlockRunner::release_lanes(unsigned warp, std::uint64_t lanes) {
  Thread* threads = &threads_[std::size_t{warp} * warp_size_];
  std::uint64_t nonzero = 0;
  for_each_lane(lanes, [&](unsigned lane) { nonzero |= threads[lane].offered != 0 ? lane_bit(lane) : 0; });
  for_each_lane(lanes, [&](unsigned lane) {
    const auto from = static_cast<unsigned>(threads[lane].source_lane);
    const bool took_part = from < warp_size_ && (lanes & lane_bit(from)) != 0;
    threads[lane].result = {threads[took_part ? from : lane].offered, nonzero, lanes};
    ready_.push(warp * warp_size_ + lane);
  });
  warps_[warp].waiting &= ~lanes;
  if constexpr (is_checking)
    check::BlockChecker::current().sync_lanes(warp, lanes, lanes == warps_[warp].live);
}

// The earliest site goes first, so that lanes that took a branch catch up with those that skipped it.
bool BlockRunner::release_diverged_lanes(int least_site) {
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    if (warps_[warp].waiting == 0) continue;
    const Thread* threads = &threads_[std::size_t{warp} * warp_size_];
    const Thread* first = nullptr;
    for_each_lane(warps_[warp].waiting, [&](unsigned lane) {
      if (threads[lane].site < least_site) return;
      if (first == nullptr || threads[lane].site < first->site) first = &threads[lane];
    });
    if (first == nullptr) continue;
    std::uint64_t lanes = 0;
    for_each_lane(warps_[warp].waiting, [&](unsigned lane) {
      if (threads[lane].site == first->site && threads[lane].mask == first->mask) lanes |= lane_bit(lane);
    });
    release_lanes(warp, lanes);
    return true;
  }
  return false;
}

void BlockRunner::note_spinning() {
  const bool is_same_thread = std::memcmp(&last_spinner_, &threadIdx, sizeof threadIdx) == 0;
  last_spinner_ = threadIdx;
  spins_ = is_same_thread ? spins_ + 1 : 0;
  if (spins_ < spins_before_yielding) return;

  spins_ = 0;
  if (block_threads != Threads::fibers) turn_into_fibers();
  ++yields_;
  if (yields_ > rounds_before_stalling * live_) {
    yields_ = 0;
    // Lanes that named their partners go on waiting, since a long loop looks like a spin.
    if (!release_diverged_lanes(first_source_line) && !source_->block_is_stalled())
      fail(polygpuSimErrorLaunchFailure);
    std::this_thread::yield();
  }
  ready_.push(running_);
  switch_to_next();
}

void BlockRunner::fail(polygpuSimError_t error) {
  error_ = error;
  fiber_group_.leave(*running_fiber_);
  std::abort();  // never reached: a runner that has failed is not used again
}

void* dynamic_shared_of_thread() {
  const backend::Unobserved unobserved;
  if constexpr (is_checking) return checked_dynamic_shared().data();
  // Not a thread_local with a destructor: glibc aborts if it has no memory to register one.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    if (pthread_key_create(&made, std::free) != 0) throw std::bad_alloc();
    return made;
  }();
  void* memory = pthread_getspecific(key);
  if (memory != nullptr) return memory;
  memory = std::aligned_alloc(alignof(DynamicShared), sizeof(DynamicShared));
  if (memory == nullptr || pthread_setspecific(key, memory) != 0) {
    std::free(memory);
    throw std::bad_alloc();
  }
  return memory;
}

void block_barrier(bool vote, SourceLocation where) {
  wait_at_barrier(vote, BlockRunner::Scope::block, where);
}

int barrier_votes() { return BlockRunner::current().votes_at_last_barrier(); }

bool is_cooperative() { return BlockRunner::current().grid().is_cooperative; }

void grid_barrier(SourceLocation where) {
  if (!is_cooperative()) {
    std::fprintf(stderr, "polygpu: %s:%d: the grid can synchronize only in a cooperative launch\n",
                 where.file, where.line);
    fault(polygpuSimErrorLaunchFailure);
  }
  wait_at_barrier(false, BlockRunner::Scope::grid, where);
}

void meet_lanes(std::uint64_t mask, std::uint64_t value, int source_lane, int site) {
  const backend::Unobserved unobserved;
  BlockRunner::current().exchange(mask, value, source_lane, site);
}

WarpResult result_of_meeting() { return BlockRunner::current().result(); }

void hint_spinning() {
  const backend::Unobserved unobserved;
  if (current_runner != nullptr) current_runner->note_spinning();
}

void fault(polygpuSimError_t error) {
  const backend::Unobserved unobserved;
  BlockRunner::current().fail(error);
}

}  // namespace polygpu::sim
