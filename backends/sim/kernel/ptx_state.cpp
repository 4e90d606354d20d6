#include "sim/kernel/ptx_state.hpp"

#include <polygpu/sim/control_flow.hpp>

#include <atomic>
#include <cstdio>
#include <thread>

#include "sim/check/runtime.hpp"
#include "sim/faults/explanations.hpp"
#include "sim/kernel/block_runner.hpp"

namespace polygpu::sim {
namespace {

constexpr unsigned threads_of_ptx_warp = 32;

std::atomic_flag& lock_for_wide_access(const void* address) {
  constexpr std::size_t widest_access = 32;
  static constinit std::array<std::atomic_flag, 64> locks{};
  return locks.at(reinterpret_cast<std::uintptr_t>(address) / widest_access % locks.size());
}

PtxState::Copies& copies_of(unsigned thread) {
  std::vector<PtxState::Copies>& all = BlockRunner::current().ptx_state().copies;
  if (all.empty()) all.resize(std::size_t{blockDim.x} * blockDim.y * blockDim.z);
  return all[thread];
}

unsigned arrive(PtxState::NumberedBarrier& barrier, const BarrierArrival& arrival,
                unsigned arriving_threads) {
  BlockRunner& runner = BlockRunner::current();
  if constexpr (is_checking) check::Actor::current().release_to_block(&barrier);
  const std::uint64_t completions = barrier.completions;
  barrier.votes += arrival.votes;
  barrier.arrived += arriving_threads;
  if (barrier.arrived >= arrival.threads)
    barrier = {.last_votes = barrier.votes, .completions = completions + 1};
  runner.note_progress();
  if (!arrival.waits) return 0;

  while (barrier.completions == completions) runner.give_way(Loop::waits, 1, arrival.where);
  runner.note_progress();
  if constexpr (is_checking) check::Actor::current().acquire_from_block(&barrier);
  return barrier.last_votes;
}

}  // namespace

void exit_thread() {
  const backend::Unobserved unobserved;
  if constexpr (is_checking) check::BlockChecker::current().end_thread();
  BlockRunner::current().abandon_thread();
}

void refuse_call(const char* complaint) {
  const backend::Unobserved unobserved;
  BlockRunner& runner = BlockRunner::current();
  if (runner.claim_report(polygpuSimErrorLaunchFailure)) {
    const char* remedy = "keep to that rule, which a GPU may not check";
    std::fprintf(stderr, "polygpu: %s", explanation(complaint, current_frames(), remedy).c_str());
  }
  runner.fail(polygpuSimErrorLaunchFailure);
}

void begin_wide_access(const void* address) {
  // A wild pointer must fault before the lock is taken.
  static_cast<void>(__atomic_load_n(static_cast<const volatile std::uint64_t*>(address), __ATOMIC_RELAXED));
  while (lock_for_wide_access(address).test_and_set(std::memory_order_acquire)) std::this_thread::yield();
}

void end_wide_access(const void* address) { lock_for_wide_access(address).clear(std::memory_order_release); }

unsigned arrive_at_numbered_barrier(const BarrierArrival& arrival) {
  const backend::Unobserved unobserved;
  BlockRunner& runner = BlockRunner::current();
  auto& barriers = runner.ptx_state().barriers;
  if (arrival.number >= barriers.size() || arrival.threads == 0 ||
      arrival.threads % threads_of_ptx_warp != 0) {
    if (runner.claim_report(polygpuSimErrorLaunchFailure))
      std::fprintf(stderr,
                   "polygpu: %s:%d: barrier %u for %u threads: the number must be below 16, and the threads "
                   "a multiple of 32\n",
                   arrival.where.file, arrival.where.line, arrival.number, arrival.threads);
    runner.fail(polygpuSimErrorLaunchFailure);
  }

  return arrive(barriers.at(arrival.number), arrival, threads_of_ptx_warp);
}

void wait_for_tile(unsigned threads, SourceLocation where) {
  const backend::Unobserved unobserved;
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const unsigned number = (max_block_width + thread) / threads;
  arrive(BlockRunner::current().ptx_state().tile_barriers.at(number), {number, threads, true, where}, 1);
}

void defer_copy(unsigned thread, const PendingCopy& copy) {
  const backend::Unobserved unobserved;
  PtxState::Copies& copies = copies_of(thread);
  copies.pending.push_back({copy, copies.open_group});
}

void close_copy_group(unsigned thread) {
  const backend::Unobserved unobserved;
  ++copies_of(thread).open_group;
}

bool take_copy(unsigned thread, int groups_left, PendingCopy& copy) {
  const backend::Unobserved unobserved;
  PtxState::Copies& copies = copies_of(thread);
  if (copies.pending.empty() || copies.open_group - copies.pending.front().group <= groups_left) return false;
  copy = copies.pending.front().copy;
  copies.pending.erase(copies.pending.begin());
  return true;
}

}  // namespace polygpu::sim
