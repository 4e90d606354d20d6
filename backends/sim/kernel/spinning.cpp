// What a BlockRunner does about threads that spin: it runs the block's other threads, then asks for other
// blocks to be run, and in the end reports a deadlock.
#include <cstring>
#include <thread>
#include <utility>

#include "sim/kernel/block_runner.hpp"

namespace polygpu::sim {
namespace {

using namespace std::chrono_literals;

// Atomics that change nothing are normal, and should not cost a block its plain loop. Most loops that really
// spin have a RoundCounter too.
constexpr unsigned spins_before_yielding = 256;
// A block is taken to be waiting for something outside itself after this many sweeps with no progress,
constexpr unsigned fruitless_sweeps_of_a_stall = 4;
// and also after this long with some, since a thread may be busy while it waits.
constexpr auto spinning_time_of_a_stall = 50ms;
// A loop that changes memory with atomics seldom waits, so it gives way only once in this many rounds.
constexpr std::uint64_t rounds_in_a_busy_turn = 4096;

// How long the machine stands still before its blocks sleep between their polls, and for how long they do.
constexpr auto standstill_before_dozing = 10ms;
constexpr auto doze = 200us;
// And before lanes give up waiting for those of their warp that spin, which may be spinning on them.
constexpr auto standstill_before_passing_spinners = 300ms;

}  // namespace

void BlockRunner::note_progress() noexcept {
  has_progressed_ = true;
  stuck_.reset();
}

unsigned& BlockRunner::spins_of_running_thread() noexcept {
  if (block_threads == Threads::fibers) return running_thread().spins;
  if (std::memcmp(&last_spinner_, &threadIdx, sizeof threadIdx) != 0) spins_ = 0;
  last_spinner_ = threadIdx;
  return spins_;
}

void BlockRunner::note_spinning() {
  if (block_threads == Threads::side_by_side) return;
  unsigned& spins = spins_of_running_thread();
  if (++spins < spins_before_yielding) return;
  spins = 0;
  note_progress();
  yield({});
}

void BlockRunner::give_way(Loop kind, std::uint64_t rounds, SourceLocation where) {
  if (block_threads == Threads::side_by_side) return;
  spins_of_running_thread() = 0;
  const bool is_busy = std::exchange(has_done_more_than_wait, false);
  if (is_busy || kind != Loop::waits) note_progress();
  if (!is_busy || rounds % rounds_in_a_busy_turn == 0) yield(where);
}

void BlockRunner::end_spinning_sweep() {
  fruitless_sweeps_ = std::exchange(has_progressed_, false) ? 0 : fruitless_sweeps_ + 1;
  if (fruitless_sweeps_ == 0) {
    stuck_.reset();
  } else if (!stuck_) {
    stuck_.emplace();
  }
  const bool is_fruitless = fruitless_sweeps_ != 0 && fruitless_sweeps_ % fruitless_sweeps_of_a_stall == 0;
  const Clock::time_point now = Clock::now();
  if (!spinning_since_) spinning_since_ = now;
  if (!is_fruitless && now < *spinning_since_ + spinning_time_of_a_stall) return;
  spinning_since_ = now;
  if (stuck_) judge_standstill(*stuck_);
  if (!source_->block_is_stalled()) fail(polygpuSimErrorLaunchFailure);
  std::this_thread::yield();
}

void BlockRunner::judge_standstill(StuckBlock& stuck) {
  const auto [in_all, with_host_waiting] = stuck.look();
  if (with_host_waiting >= standstill_before_passing_spinners || in_all >= grid_->patience)
    source_->lanes_pass_spinners() = true;
  if (with_host_waiting >= grid_->patience && !stuck.is_in_deadlock()) StuckBlock::declare_deadlock();
  if (stuck.is_in_deadlock()) report_deadlock(Deadlock::of_all_that_runs);
  if (in_all >= standstill_before_dozing) std::this_thread::sleep_for(doze);
}

}  // namespace polygpu::sim
