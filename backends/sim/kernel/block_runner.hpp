// Runs one block at a time: its threads, its barrier and its warps.
#pragma once

#include <polygpu/sim/kernel.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/kernel/fiber.hpp"
#include "sim/kernel/grid.hpp"
#include "sim/kernel/ptx_state.hpp"
#include "sim/kernel/standstill.hpp"
#include "sim/kernel/warp.hpp"
#include "sim/machine/device.hpp"

namespace polygpu::sim {

/// Runs the threads of a block on one host thread: in a plain loop on one fiber until a thread has to wait,
/// and from then on with a fiber for each thread. Those run a warp at a time, lane after lane, and a warp
/// goes on until it is at the barrier or spins. The runner owns the fibers, and keeps them from block to
/// block. One host thread at a time leases it, so it has no lock.
class BlockRunner {
 public:
  /// Hands out the blocks, and links a runner to the other runners of its grid.
  class BlockSource {
   public:
    /// Sets `index` to the next block's. False once all are taken, or the kernel has failed.
    virtual bool take_block(uint3& index) = 0;
    /// Also takes some of the blocks that follow that one in x. Returns how many.
    virtual unsigned take_following_blocks() = 0;
    virtual void end_block(polygpuSimError_t error) = 0;
    /// The block's threads have been spinning for a while. Returns false if the kernel has failed elsewhere.
    virtual bool block_is_stalled() = 0;
    /// Waits for the other blocks. Returns false if the kernel has failed elsewhere.
    virtual bool wait_at_grid_barrier() = 0;
    /// Fails the kernel. True if this is its first error, which the caller then explains.
    virtual bool claim_report(polygpuSimError_t error) = 0;
    /// Set for the rest of the kernel once lanes have been seen to spin on others that wait for them.
    virtual std::atomic<bool>& lanes_pass_spinners() = 0;

   protected:
    ~BlockSource() = default;
  };

  /// The runner of the block that the calling host thread is in.
  static BlockRunner& current() noexcept;

  /// Runs blocks of `grid` on the calling host thread for as long as `host` gives it any.
  void run(const Grid& grid, BlockSource& source);
  /// A fault leaves fibers in the middle of the kernel.
  [[nodiscard]] bool is_reusable() const noexcept { return error_ == polygpuSimSuccess; }

  [[nodiscard]] const Grid& grid() const noexcept { return *grid_; }
  /// Whether this block is the first of its kernel to fail, and so the one to say why.
  bool claim_report(polygpuSimError_t error) { return source_->claim_report(error); }

  unsigned take_following_blocks();
  PtxState& ptx_state() { return ptx_state_ ? *ptx_state_ : ptx_state_.emplace(); }
  [[nodiscard]] bool is_on_running_stack(const void* address) const noexcept {
    return running_fiber_->has_on_stack(address);
  }

  enum class Scope : std::uint8_t { block, grid };
  // The running thread calls these. Those that wait switch to another thread of the block.
  void turn_into_fibers();
  [[nodiscard]] bool has_fibers() const noexcept { return are_fibers_; }
  /// These two need the threads to be fibers.
  inline void barrier(bool vote, Scope scope, const char* file, int line);
  inline void meet(Partners partners, LaneSet mask, std::uint64_t value, int source_lane, WarpResult& result);
  [[nodiscard]] int votes_at_last_barrier() const noexcept { return votes_at_last_barrier_; }
  /// Lets the block's other threads run, if the running one has called this many times.
  void note_spinning();
  /// For a loop that has had its turn.
  void give_way(Loop kind, std::uint64_t rounds, SourceLocation where);
  /// A thread has done something other than wait, so the block is not stuck.
  void note_progress() noexcept;
  /// Ends the running thread where it is.
  [[noreturn]] void abandon_thread();
  /// Abandons the block, and ends the kernel with that error. No stack is unwound, so callers own no memory.
  [[noreturn]] void fail(polygpuSimError_t error);

 private:
  struct Thread {
    uint3 index;
    unsigned spins;             ///< Its calls of note_spinning() since it last gave way.
    Fiber* fiber;               ///< Null until the thread first runs.
    SourceLocation stopped_at;  ///< Its latest barrier, or the loop in which it last gave way.
  };

  bool begin_next_block();
  [[noreturn]] static void fiber_main();
  [[gnu::noinline]] void run_fiber_once();
  void finish_thread();
  void restart_fibers();
  /// Null if the host has no room for its stack.
  Fiber* fiber(std::size_t number) noexcept;

  inline void switch_to_next();
  [[gnu::noinline]] void find_next_and_switch();
  /// `next` is the fiber of the turn's first lane.
  inline void switch_to(Fiber& next);
  void begin_turn();
  bool end_next_meeting();
  void end_sweep();
  void release_barrier();
  void yield(SourceLocation where);

  // In spinning.cpp.
  unsigned& spins_of_running_thread() noexcept;
  void end_spinning_sweep();
  void judge_standstill(StuckBlock& stuck);

  // In stop_reports.cpp.
  enum class Deadlock : bool { within_the_block, of_all_that_runs };
  [[noreturn]] void report_deadlock(Deadlock extent);
  [[noreturn, gnu::noinline]] void refuse_mask(LaneSet mask);
  [[nodiscard]] std::string describe_stop(unsigned thread) const;

  [[nodiscard]] unsigned number_of(const Warp& warp) const noexcept {
    return static_cast<unsigned>(&warp - warps_.data());
  }
  [[nodiscard]] Thread& running_thread() noexcept { return warp_threads_[lane_]; }

  const Grid* grid_ = nullptr;
  BlockSource* source_ = nullptr;
  unsigned warp_size_ = 0;
  Partners partners_of_a_mask_ = Partners::named;
  polygpuSimError_t error_ = polygpuSimSuccess;

  FiberGroup fiber_group_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  std::size_t fibers_in_use_ = 0;
  Fiber* running_fiber_ = nullptr;
  bool has_abandoned_fibers_ = false;  ///< In the middle of the kernel.

  // The host thread's variables that change with the fiber. Position-independent code is slow to find them.
  uint3* thread_index_ = nullptr;
  PathLevel** innermost_level_ = nullptr;

  bool are_fibers_ = false;
  // These are in use only once the block's threads are fibers.
  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  Warp* warp_ = nullptr;             ///< The one whose turn it is.
  Thread* warp_threads_ = nullptr;   ///< Its threads.
  unsigned lane_ = 0;                ///< The running one.
  LaneSet turn_ = 0;                 ///< Its lanes that have yet to run in this turn.
  Fiber* upcoming_fiber_ = nullptr;  ///< That of the first of them, if it has one.

  Scope barrier_scope_ = Scope::block;
  int votes_ = 0;
  int votes_at_last_barrier_ = 0;

  uint3 last_spinner_{};
  unsigned spins_ = 0;  ///< Thread::spins of last_spinner_, until the threads are fibers.
  // A sweep gives each warp a turn. These are about the sweeps in which a thread has given way.
  std::optional<Clock::time_point> spinning_since_;  ///< The first of them, or the latest stall.
  unsigned fruitless_sweeps_ = 0;                    ///< In a row, with no sign of progress.
  bool has_progressed_ = false;                      ///< In this sweep.
  std::optional<StuckBlock> stuck_;

  std::optional<PtxState> ptx_state_;
};

}  // namespace polygpu::sim
