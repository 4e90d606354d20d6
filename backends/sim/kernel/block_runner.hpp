// Runs one block at a time: its threads, its barrier and its warps.
#pragma once

#include <polygpu/sim/kernel.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sim/kernel/fiber.hpp"
#include "sim/kernel/grid.hpp"
#include "sim/machine/device.hpp"

namespace polygpu::sim {

/// Runs the threads of a block on one host thread: in a plain loop on one fiber until a thread has to wait,
/// and from then on with a fiber for each thread, taken in turn from a queue. It owns the fibers, and keeps
/// them from block to block. One host thread at a time leases a runner, so it has no lock.
class BlockRunner {
 public:
  /// Hands out the blocks, and links a runner to the other runners of its grid.
  class BlockSource {
   public:
    /// None once all are taken, or the kernel has failed.
    virtual std::optional<uint3> take_block() = 0;
    virtual void end_block(polygpuSimError_t error) = 0;
    /// The block's threads have been spinning for a while. Returns false if the kernel has failed elsewhere.
    virtual bool block_is_stalled() = 0;
    /// Waits for the other blocks. Returns false if the kernel has failed elsewhere.
    virtual bool wait_at_grid_barrier() = 0;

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

  enum class Scope : std::uint8_t { block, grid };
  // The running thread calls these. Those that wait switch to another thread of the block.
  void barrier(bool vote, Scope scope);
  [[nodiscard]] int votes_at_last_barrier() const noexcept { return votes_at_last_barrier_; }
  [[nodiscard]] const WarpResult& result() const noexcept { return threads_[running_].result; }
  /// A warp operation, as meet_lanes() describes it.
  void exchange(std::uint64_t mask, std::uint64_t value, int source_lane, int site);
  /// Lets the block's other threads run, if the running one has called this many times in a row.
  void note_spinning();
  /// Abandons the block, and ends the kernel with that error.
  [[noreturn]] void fail(polygpuSimError_t error);

 private:
  struct Thread {
    uint3 index;
    Fiber* fiber;  ///< Null until the thread first runs.
    // The arguments and the result of its latest warp operation.
    std::uint64_t mask;
    std::uint64_t offered;
    int source_lane;
    int site;
    WarpResult result;
  };

  /// Sets of lanes, as bits.
  struct Warp {
    std::uint64_t live;     ///< They have not returned.
    std::uint64_t waiting;  ///< They are in a warp operation.
  };
  static constexpr unsigned narrowest_warp = 32;

  /// A queue of thread numbers. No thread is in it twice, so a block's worth of room is enough.
  class ReadyQueue {
   public:
    [[nodiscard]] bool empty() const { return head_ == tail_; }
    void push(unsigned thread) { slots_[tail_++ % max_block_threads] = thread; }
    unsigned pop() { return slots_[head_++ % max_block_threads]; }

   private:
    std::array<unsigned, max_block_threads> slots_{};
    unsigned head_ = 0;
    unsigned tail_ = 0;
  };

  bool begin_next_block();
  [[noreturn]] static void fiber_main();
  [[gnu::noinline]] void run_fiber_once();
  void turn_into_fibers();
  void finish_thread();
  void switch_to_next();
  /// Null if the host has no room for its stack.
  Fiber* fiber(std::size_t number) noexcept;
  void release_barrier();
  void release_lanes_if_all_arrived(unsigned warp, std::uint64_t mask);
  void release_lanes(unsigned warp, std::uint64_t lanes);
  /// Lets one group of waiting lanes go on without their missing partners. Only lanes whose site is at least
  /// `least_site` count. False if there are none.
  bool release_diverged_lanes(int least_site);

  const Grid* grid_ = nullptr;
  BlockSource* source_ = nullptr;
  unsigned warp_size_ = 0;
  polygpuSimError_t error_ = polygpuSimSuccess;

  FiberGroup fiber_group_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  std::size_t fibers_in_use_ = 0;
  Fiber* running_fiber_ = nullptr;

  // These are in use only once the block's threads are fibers.
  std::vector<Thread> threads_;
  unsigned running_ = 0;  ///< An index into threads_.
  unsigned live_ = 0;     ///< How many threads have not returned.
  ReadyQueue ready_;
  std::array<Warp, max_block_threads / narrowest_warp> warps_{};

  std::vector<unsigned> at_barrier_;
  Scope barrier_scope_ = Scope::block;
  int votes_ = 0;
  int votes_at_last_barrier_ = 0;

  uint3 last_spinner_{};
  unsigned spins_ = 0;   ///< How many times in a row last_spinner_ has spun.
  unsigned yields_ = 0;  ///< How many times spinning threads have given way since the block last stalled.
};

}  // namespace polygpu::sim
