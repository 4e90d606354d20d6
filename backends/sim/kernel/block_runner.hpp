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

class BlockRunner {
 public:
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
  void barrier(bool vote, Scope scope);
  [[nodiscard]] int votes_at_last_barrier() const noexcept { return votes_at_last_barrier_; }
  [[nodiscard]] const WarpResult& result() const noexcept { return threads_[running_].result; }
  void exchange(std::uint64_t mask, std::uint64_t value, int source_lane, int site);
  void note_spinning();
  [[noreturn]] void fail(polygpuSimError_t error);

 private:
  struct Thread {
    uint3 index;
    Fiber* fiber;
    std::uint64_t mask;
    std::uint64_t offered;
    int source_lane;
    int site;
    WarpResult result;
  };

  struct Warp {
    std::uint64_t live;
    std::uint64_t waiting;
  };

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
  Fiber& fiber(std::size_t number);
  void release_barrier();
  void release_lanes_if_all_arrived(unsigned warp, std::uint64_t mask);
  void release_lanes(unsigned warp, std::uint64_t lanes);
  bool release_diverged_lanes(int least_site);

  const Grid* grid_ = nullptr;
  BlockSource* source_ = nullptr;
  unsigned warp_size_ = 0;
  polygpuSimError_t error_ = polygpuSimSuccess;

  FiberGroup fiber_group_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  std::size_t fibers_in_use_ = 0;
  Fiber* running_fiber_ = nullptr;

  std::vector<Thread> threads_;
  unsigned running_ = 0;
  unsigned live_ = 0;
  ReadyQueue ready_;
  std::array<Warp, max_block_threads / 32> warps_{};

  std::vector<unsigned> at_barrier_;
  Scope barrier_scope_ = Scope::block;
  int votes_ = 0;
  int votes_at_last_barrier_ = 0;

  uint3 last_spinner_{};
  unsigned spins_ = 0;
  unsigned yields_ = 0;
};

}  // namespace polygpu::sim
