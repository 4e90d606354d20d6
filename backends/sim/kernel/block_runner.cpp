#include "sim/kernel/block_runner.hpp"

#include <pthread.h>
#include <polygpu/sim/device_facts.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "sim/check/runtime.hpp"
#include "sim/kernel/clock.hpp"
#include "sim/kernel/host_shortage.hpp"
#include "sim/machine/address_space.hpp"

namespace polygpu::sim {
namespace {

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
  running_kernel = grid.name;
  lanes_are_in_lockstep = grid.is_amd;
  // A warp of 64 stands for AMD's, whatever the vendor.
  partners_of_a_mask_ = grid.is_amd || warp_size_ == Warp::max_lanes ? Partners::present : Partners::named;
  threads_.clear();
  thread_index_ = &threadIdx;
  innermost_level_ = &PathLevel::innermost;

  worker_device = grid.device;
  dynamic_shared = static_cast<unsigned char*>(dynamic_shared_of_thread());
  if constexpr (is_checking) checked_dynamic_shared().bytes = grid.shared_bytes;

  if (fiber(0) == nullptr) throw std::bad_alloc();
  current_runner = this;
  while (begin_next_block()) {
    fiber_group_.enter(*running_fiber_);
    if (std::exchange(has_abandoned_fibers_, false)) restart_fibers();
  }
  current_runner = nullptr;
}

bool BlockRunner::begin_next_block() {
  const bool had_block = block_threads != Threads::none;
  block_threads = Threads::none;
  are_fibers_ = false;
  stuck_.reset();
  ptx_state_.reset();
  if (had_block) source_->end_block(error_);
  if (!source_->take_block(blockIdx)) return false;
  threadIdx = {0, 0, 0};
  block_threads = Threads::looping;
  if (grid_->shared_bytes != 0) std::memset(dynamic_shared, grid_->device->config.fill, grid_->shared_bytes);
  if (grid_->clear_static_shared != nullptr) grid_->clear_static_shared();
  spins_ = 0;
  PathLevel::innermost = nullptr;
  fibers_in_use_ = 1;
  running_fiber_ = fibers_[0].get();
  return true;
}

unsigned BlockRunner::take_following_blocks() {
  const bool prepares_each_block = grid_->shared_bytes != 0 || grid_->clear_static_shared != nullptr;
  return prepares_each_block ? 0 : source_->take_following_blocks();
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
  if (block_threads == Threads::side_by_side) {
    std::fprintf(stderr, "polygpu: the kernel %s waits in a function that it calls through a pointer\n",
                 running_kernel);
    fail(polygpuSimErrorLaunchFailure);
  }
  block_threads = Threads::fibers;
  are_fibers_ = true;
  const dim3 size = blockDim;
  const unsigned count = size.x * size.y * size.z;
  for (auto number = static_cast<unsigned>(threads_.size()); number < count; ++number)
    threads_.emplace_back().index = {number % size.x, number / size.x % size.y, number / size.x / size.y};
  for (Thread& thread : threads_) {
    thread.fiber = nullptr;
    thread.spins = 0;
  }

  const unsigned running = threadIdx.x + size.x * (threadIdx.y + size.y * threadIdx.z);
  warps_.resize((count + warp_size_ - 1) / warp_size_);
  for (Warp& warp : warps_) {
    const unsigned first = number_of(warp) * warp_size_;
    const auto lanes_before = [&](unsigned thread) {
      const unsigned lanes = std::clamp(thread, first, first + warp_size_) - first;
      return lanes < Warp::max_lanes ? lane_bit(lanes) - 1 : all_lanes;
    };
    warp.begin(lanes_before(count) & ~lanes_before(running));
  }
  warp_ = &warps_[running / warp_size_];
  lane_ = running % warp_size_;
  warp_threads_ = &threads_[running - lane_];
  turn_ = std::exchange(warp_->ready, 0) & ~lane_bit(lane_);
  running_thread().fiber = running_fiber_;
  upcoming_fiber_ = nullptr;
  spinning_since_.reset();
  fruitless_sweeps_ = 0;
}

void BlockRunner::finish_thread() {
  warp_->live &= ~lane_bit(lane_);
  has_progressed_ = true;
  if (warp_->live == 0 && std::ranges::all_of(warps_, [](const Warp& warp) { return warp.live == 0; }))
    return fiber_group_.leave(*running_fiber_);
  switch_to_next();
}

void BlockRunner::abandon_thread() {
  // The loop over the threads is on the same stack, so the later ones need fibers of their own.
  if (!are_fibers_) turn_into_fibers();
  has_abandoned_fibers_ = true;
  finish_thread();
  std::abort();  // never reached: the fiber is restarted before it runs again
}

void BlockRunner::restart_fibers() {
  for (const std::unique_ptr<Fiber>& each : fibers_) each->restart();
  fiber_group_.restart();
}

[[gnu::always_inline]] inline void BlockRunner::switch_to_next() {
  warp_->paths[lane_] = *innermost_level_;
  if (upcoming_fiber_ == nullptr) return find_next_and_switch();
  switch_to(*upcoming_fiber_);
}

void BlockRunner::find_next_and_switch() {
  if (turn_ == 0) begin_turn();
  const unsigned lane = first_lane(turn_);
  Fiber*& next = warp_threads_[lane].fiber;
  if (next == nullptr) {
    warp_->paths[lane] = nullptr;
    next = fiber(fibers_in_use_++);
    if (next == nullptr) fail(report_host_shortage());
  }
  switch_to(*next);
}

[[gnu::always_inline]] inline void BlockRunner::switch_to(Fiber& next) {
  const unsigned lane = first_lane(turn_);
  const LaneSet later_lanes = turn_ & (turn_ - 1);
  Fiber* const previous = std::exchange(running_fiber_, &next);
  // Finding it now shortens the next switch. A block's stacks do not fit in the nearest cache.
  upcoming_fiber_ = later_lanes != 0 ? warp_threads_[first_lane(later_lanes)].fiber : nullptr;
  if (upcoming_fiber_ != nullptr) upcoming_fiber_->prefetch();
  lane_ = lane;
  turn_ = later_lanes;
  *innermost_level_ = warp_->paths[lane];
  *thread_index_ = warp_threads_[lane].index;
  if (&next != previous) previous->switch_to(next);
}

// Each lane of the running warp has stopped. It runs on if a meeting ends, since its stacks are in the cache.
void BlockRunner::begin_turn() {
  const bool has_met = end_next_meeting();
  if (!has_met || warp_->spinning != 0) {
    do {
      if (warp_ == &warps_.back()) end_sweep();
      warp_ = warp_ == &warps_.back() ? warps_.data() : warp_ + 1;
    } while ((warp_->ready | warp_->spinning) == 0);
    warp_threads_ = &threads_[std::size_t{number_of(*warp_)} * warp_size_];
  }
  turn_ = std::exchange(warp_->ready, 0) | std::exchange(warp_->spinning, 0);
}

bool BlockRunner::end_next_meeting() {
  if (warp_->meeting == 0) return false;
  const bool waits_for_spinners = warp_->spinning != 0 && !source_->lanes_pass_spinners();
  const LaneSet lanes = warp_->next_meeting(waits_for_spinners ? warp_->spinning : 0);
  if (lanes == 0) return false;
  warp_->end_meeting(lanes);
  if constexpr (is_checking) {
    const bool is_lockstep = warp_->partners_of(first_lane(lanes)) == Partners::lockstep;
    const LaneSet ordered = is_lockstep ? warp_->live : lanes;
    // Lanes that have returned are ordered too, but only by an operation that names the whole warp.
    const bool names_all = std::countr_one(warp_->mask_of(first_lane(lanes))) >= static_cast<int>(warp_size_);
    check::BlockChecker::current().sync_lanes(number_of(*warp_), ordered,
                                              names_all && ordered == warp_->live);
  }
  return true;
}

// Nobody waits for a thread that has returned.
void BlockRunner::end_sweep() {
  LaneSet ready = 0, spinning = 0, meeting = 0;
  for (const Warp& warp : warps_) {
    ready |= warp.ready;
    spinning |= warp.spinning;
    meeting |= warp.meeting;
  }
  if (spinning != 0 && ready != 0) note_progress();
  if (spinning != 0) return end_spinning_sweep();
  if (ready != 0) return;
  if (meeting != 0) report_deadlock(Deadlock::within_the_block);
  release_barrier();
}

[[gnu::always_inline]] inline void BlockRunner::barrier(bool vote, Scope scope, const char* file, int line) {
  barrier_scope_ = scope;
  votes_ += vote ? 1 : 0;
  running_thread().stopped_at.file = file;
  running_thread().stopped_at.line = line;
  warp_->at_barrier |= lane_bit(lane_);
  switch_to_next();
}

void BlockRunner::release_barrier() {
  if (barrier_scope_ == Scope::grid) {
    stuck_.reset();
    if constexpr (is_checking) check::BlockChecker::current().arrive_at_grid_barrier();
    if (!source_->wait_at_grid_barrier()) fail(polygpuSimErrorLaunchFailure);
    if constexpr (is_checking) check::BlockChecker::current().pass_grid_barrier();
  }
  if constexpr (is_checking) check::BlockChecker::current().pass_barrier();
  for (Warp& warp : warps_) warp.ready = std::exchange(warp.at_barrier, 0);
  votes_at_last_barrier_ = std::exchange(votes_, 0);
}

[[gnu::always_inline]] inline void BlockRunner::meet(Partners partners, LaneSet mask, std::uint64_t value,
                                                     int source_lane, WarpResult& result) {
  if ((mask & lane_bit(lane_)) == 0 && !grid_->is_amd) return refuse_mask(mask);
  if (partners == Partners::named) partners = partners_of_a_mask_;
  warp_->arrive(lane_, partners, mask | lane_bit(lane_), value, source_lane, result);
  switch_to_next();
}

void BlockRunner::yield(SourceLocation where) {
  if (block_threads != Threads::fibers) turn_into_fibers();
  running_thread().stopped_at = where;
  warp_->spinning |= lane_bit(lane_);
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

namespace {

/// For the first wait of a block. It is apart from the others, so that those need to save no registers.
template <auto wait, class... Arguments>
[[gnu::noinline]] void wait_as_fiber(Arguments... arguments) {
  BlockRunner::current().turn_into_fibers();
  wait(arguments..., current_runner);
}

[[gnu::noinline]] void wait_at_barrier(bool vote, const char* file, int line, BlockRunner::Scope scope,
                                       BlockRunner* runner) {
  const backend::Unobserved unobserved;
  if (runner == nullptr || !runner->has_fibers())
    return wait_as_fiber<wait_at_barrier>(vote, file, line, scope);
  if constexpr (is_checking) check::BlockChecker::current().arrive_at_barrier({file, line});
  runner->barrier(vote, scope, file, line);
}

[[gnu::noinline]] void wait_for_lanes(LaneSet mask, std::uint64_t value, int source_lane, WarpResult* result,
                                      Partners partners, BlockRunner* runner) {
  const backend::Unobserved unobserved;
  if (runner == nullptr || !runner->has_fibers())
    return wait_as_fiber<wait_for_lanes>(mask, value, source_lane, result, partners);
  runner->meet(partners, mask, value, source_lane, *result);
}

}  // namespace

void block_barrier(bool vote, SourceLocation where, BlockRunner* runner) {
  wait_at_barrier(vote, where.file, where.line, BlockRunner::Scope::block, runner);
}

unsigned take_following_blocks() { return BlockRunner::current().take_following_blocks(); }

unsigned dynamic_shared_size() noexcept {
  return static_cast<unsigned>(BlockRunner::current().grid().shared_bytes);
}

int barrier_votes() { return BlockRunner::current().votes_at_last_barrier(); }

bool is_cooperative() { return BlockRunner::current().grid().is_cooperative; }

void grid_barrier(SourceLocation where) {
  if (!is_cooperative()) {
    std::fprintf(stderr, "polygpu: %s:%d: the grid can synchronize only in a cooperative launch\n",
                 where.file, where.line);
    fault(polygpuSimErrorLaunchFailure);
  }
  wait_at_barrier(false, where.file, where.line, BlockRunner::Scope::grid, current_runner);
}

void meet_lanes(LaneSet mask, std::uint64_t value, int source_lane, WarpResult& result, BlockRunner* runner) {
  wait_for_lanes(mask, value, source_lane, &result, Partners::named, runner);
}

void meet_present_lanes(WarpResult& result, BlockRunner* runner) {
  wait_for_lanes(all_lanes, 0, 0, &result, Partners::present, runner);
}

void meet_in_lockstep() {
  WarpResult unused{};
  if (current_runner != nullptr) wait_for_lanes(all_lanes, 0, 0, &unused, Partners::lockstep, current_runner);
}

void hint_spinning() {
  const backend::Unobserved unobserved;
  if (current_runner != nullptr) current_runner->note_spinning();
}

void give_way(Loop kind, std::uint64_t rounds, SourceLocation where) {
  const backend::Unobserved unobserved;
  if (current_runner != nullptr) current_runner->give_way(kind, rounds, where);
}

void stop_waiting() {
  const backend::Unobserved unobserved;
  if (current_runner != nullptr) current_runner->note_progress();
}

void fault(polygpuSimError_t error) {
  const backend::Unobserved unobserved;
  BlockRunner::current().fail(error);
}

}  // namespace polygpu::sim
