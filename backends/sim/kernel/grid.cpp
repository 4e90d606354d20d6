#include "sim/kernel/grid.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/check/runtime.hpp"
#include "sim/faults/signals.hpp"
#include "sim/kernel/block_runner.hpp"
#include "sim/kernel/host_shortage.hpp"

namespace polygpu::sim {
namespace {

// As on a GPU, only so many blocks are resident at once.
constexpr std::size_t max_resident_blocks = std::size_t{compute_units} * max_unit_blocks;
// An idle runner keeps its fibers' stacks, so only this many stay in the pool.
constexpr std::size_t max_spare_runners = 32;
// With fewer, batches would be spread unevenly over the cores.
constexpr std::uint64_t least_blocks_for_batches = 1024;
// Starting threads is not worth it for a kernel shorter than this.
constexpr std::chrono::milliseconds time_before_adding_workers{2};

std::size_t usable_cores() {
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) == 0 ? static_cast<std::size_t>(CPU_COUNT(&mask)) : 1;
}

/// A lease of one BlockRunner from the process's pool. Runners are pooled since their fibers' stacks are slow
/// to make. RunnerPool::mutex guards the pool, and the leased runner is the holder's alone.
class RunnerLease {
 public:
  RunnerLease() {
    const std::scoped_lock lock(pool().mutex);
    if (pool().runners.empty()) {
      runner_ = std::make_unique<BlockRunner>();
    } else {
      runner_ = std::move(pool().runners.back());
      pool().runners.pop_back();
    }
  }
  RunnerLease(const RunnerLease&) = delete;
  RunnerLease& operator=(const RunnerLease&) = delete;
  ~RunnerLease() {
    const std::scoped_lock lock(pool().mutex);
    if (runner_->is_reusable() && pool().runners.size() < max_spare_runners)
      pool().runners.push_back(std::move(runner_));
  }

  BlockRunner* operator->() const { return runner_.get(); }

 private:
  struct RunnerPool {
    RunnerPool() { runners.reserve(max_spare_runners); }  // so that ending a lease cannot throw

    std::mutex mutex;
    std::vector<std::unique_ptr<BlockRunner>> runners;
  };
  static RunnerPool& pool() {
    static RunnerPool& kept = *new RunnerPool;
    return kept;
  }

  std::unique_ptr<BlockRunner> runner_;
};

/// Stands in for the checker's classes where there is no checker.
struct NoChecker {
  explicit NoChecker(const Grid&) {}
  void begin_block(std::uint64_t) {}
};
template <class Checker>
using IfChecking = std::conditional_t<is_checking, Checker, NoChecker>;

/// One run of a kernel. The stream's worker runs blocks, and this owns the helper threads that join it when a
/// block stalls, when it waits at the grid barrier, or when the kernel is long. They claim blocks through the
/// atomics. mutex_ guards the helpers and the grid barrier.
class GridRun {
 public:
  explicit GridRun(const Grid& grid)
      : grid_(grid),
        kernel_checker_(grid),
        count_(std::uint64_t{grid.blocks.x} * grid.blocks.y * grid.blocks.z) {}

  polygpuSimError_t run() {
    run_blocks();
    const Idling idling;
    // A helper may start further helpers.
    while (std::thread* helper = next_helper()) helper->join();
    return error_;
  }

 private:
  /// One host thread's part in the run.
  class Worker final : public BlockRunner::BlockSource {
   public:
    explicit Worker(GridRun& run) : run_(run), checker_(run.kernel_checker_) {}

    bool take_block(uint3& index) override {
      block_ = run_.claim_block();
      if (block_ >= run_.count_ || run_.error_ != polygpuSimSuccess) return false;
      checker_.begin_block(block_);
      const dim3 size = run_.grid_.blocks;
      if (block_ < size.x) {
        index = {static_cast<unsigned>(block_), 0, 0};
      } else {
        index = {static_cast<unsigned>(block_ % size.x), static_cast<unsigned>(block_ / size.x % size.y),
                 static_cast<unsigned>(block_ / size.x / size.y)};
      }
      return true;
    }
    unsigned take_following_blocks() override {
      const unsigned taken = run_.claim_rest_of_batch(block_);
      block_ += taken;
      return taken;
    }
    void end_block(polygpuSimError_t error) override { run_.end_block(block_, error); }
    bool block_is_stalled() override { return run_.relieve_stalled_block(); }
    bool wait_at_grid_barrier() override { return run_.wait_at_grid_barrier(); }
    bool claim_report(polygpuSimError_t error) override { return run_.note_error(error); }
    std::atomic<bool>& lanes_pass_spinners() override { return run_.lanes_pass_spinners_; }

   private:
    GridRun& run_;
    IfChecking<check::BlockChecker> checker_;
    std::uint64_t block_ = 0;
  };

  // A locked instruction waits for all of the last block's stores, so a lone thread does without.
  std::uint64_t claim_block() {
    if (has_helpers_) return next_++;
    const std::uint64_t block = next_.load(std::memory_order_relaxed);
    next_.store(block + 1, std::memory_order_relaxed);
    return block;
  }

  // The first blocks go one by one, to show whether the kernel is long.
  unsigned claim_rest_of_batch(std::uint64_t block) {
    if (count_ < least_blocks_for_batches || block < blocks_in_a_batch || grid_.is_cooperative) return 0;
    const std::uint64_t row_ends = (block / grid_.blocks.x + 1) * grid_.blocks.x;
    const std::uint64_t end = std::min((block / blocks_in_a_batch + 1) * blocks_in_a_batch, row_ends);
    std::uint64_t following = block + 1;
    return next_.compare_exchange_strong(following, end) ? static_cast<unsigned>(end - block - 1) : 0;
  }

  /// The first error stays. Returns whether this is the first.
  bool note_error(polygpuSimError_t error) {
    auto no_error_yet = polygpuSimSuccess;
    return error_.compare_exchange_strong(no_error_yet, error);
  }

  void end_block(std::uint64_t block, polygpuSimError_t error) {
    if (error != polygpuSimSuccess) note_error(error);
    add_workers_if_long(block);
    if (!grid_.is_cooperative) return;
    const std::scoped_lock lock(mutex_);
    ++finished_;
    release_grid_barrier_if_full();
  }

  bool relieve_stalled_block() {
    const std::scoped_lock lock(mutex_);
    if (!start_helper()) note_error(report_host_shortage());
    return error_ == polygpuSimSuccess;
  }

  bool wait_at_grid_barrier() {
    std::unique_lock lock(mutex_);
    if (!start_helper()) note_error(report_host_shortage());
    const std::uint64_t generation = barrier_generation_;
    ++waiting_;
    release_grid_barrier_if_full();
    const Idling idling;
    barrier_released_.wait(lock,
                           [&] { return barrier_generation_ != generation || error_ != polygpuSimSuccess; });
    return error_ == polygpuSimSuccess;
  }

  /// Starts a thread for the blocks that nobody has claimed, if there are any. Returns false if the host
  /// refuses one. The caller holds mutex_.
  bool start_helper() noexcept try {
    if (next_ >= count_ || helpers_.size() + 1 >= max_resident_blocks) return true;
    has_helpers_ = true;
    helpers_.emplace_back([this] {
      const Working working;
      run_blocks();
    });
    return true;
  } catch (const std::exception&) {
    return false;
  }

  void add_workers_if_long(std::uint64_t block) {
    if (has_added_workers_) return;
    // Reading the clock is slow beside a small block, so it is read after 1, 2, 4, 8... blocks.
    if (!std::has_single_bit(block + 1) || Clock::now() < start_ + time_before_adding_workers) return;
    if (has_added_workers_.exchange(true)) return;
    const std::scoped_lock lock(mutex_);
    // Should the host refuse these, the kernel only takes longer.
    for (std::size_t core = std::min(grid_.cores, usable_cores()); core > 1; --core) start_helper();
  }

  /// Blocks that have finished count as having arrived. The caller holds mutex_.
  void release_grid_barrier_if_full() {
    if (waiting_ + finished_ < count_ && error_ == polygpuSimSuccess) return;
    waiting_ = 0;
    ++barrier_generation_;
    barrier_released_.notify_all();
  }

  void run_blocks() try {
    backend::watch.is_paused = true;
    catch_kernel_signals();
    Worker worker(*this);
    const RunnerLease runner;
    runner->run(grid_, worker);
  } catch (const std::bad_alloc&) {
    note_error(report_host_shortage());
    const std::scoped_lock lock(mutex_);
    release_grid_barrier_if_full();
  }

  std::thread* next_helper() {
    const std::scoped_lock lock(mutex_);
    return joined_ < helpers_.size() ? &helpers_[joined_++] : nullptr;
  }

  const Grid& grid_;
  IfChecking<check::KernelChecker> kernel_checker_;
  const std::uint64_t count_;
  const Clock::time_point start_ = Clock::now();
  std::atomic<bool> has_added_workers_ = false;
  std::atomic<bool> lanes_pass_spinners_ = false;
  std::atomic<bool> has_helpers_ = false;
  std::atomic<std::uint64_t> next_ = 0;
  std::atomic<polygpuSimError_t> error_ = polygpuSimSuccess;

  std::mutex mutex_;  ///< Guards all below.
  std::deque<std::thread> helpers_;
  std::size_t joined_ = 0;
  std::condition_variable barrier_released_;
  std::uint64_t barrier_generation_ = 0;
  std::uint64_t waiting_ = 0;   ///< Blocks at the grid barrier.
  std::uint64_t finished_ = 0;  ///< Blocks that have ended, in a cooperative launch.
};

}  // namespace

polygpuSimError_t run(const Grid& grid) { return GridRun(grid).run(); }

}  // namespace polygpu::sim
