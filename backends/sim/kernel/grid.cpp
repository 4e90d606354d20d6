#include "sim/kernel/grid.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/check/runtime.hpp"
#include "sim/kernel/block_runner.hpp"

namespace polygpu::sim {
namespace {

// As on a GPU, only so many blocks are resident at once.
constexpr std::size_t max_resident_blocks = std::size_t{compute_units} * max_unit_blocks;
constexpr std::size_t max_spare_runners = 32;
// Starting threads is not worth it for a kernel shorter than this.
constexpr std::chrono::milliseconds time_before_spreading{2};

std::size_t usable_cores() {
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) == 0 ? static_cast<std::size_t>(CPU_COUNT(&mask)) : 1;
}

/// Runners are kept, since their fibers' stacks are slow to make.
class RunnerLoan {
 public:
  RunnerLoan() {
    const std::scoped_lock lock(spares().mutex);
    if (spares().runners.empty()) {
      runner_ = std::make_unique<BlockRunner>();
    } else {
      runner_ = std::move(spares().runners.back());
      spares().runners.pop_back();
    }
  }
  RunnerLoan(const RunnerLoan&) = delete;
  RunnerLoan& operator=(const RunnerLoan&) = delete;
  ~RunnerLoan() {
    const std::scoped_lock lock(spares().mutex);
    if (runner_->is_reusable() && spares().runners.size() < max_spare_runners)
      spares().runners.push_back(std::move(runner_));
  }

  BlockRunner* operator->() const { return runner_.get(); }

 private:
  struct Spares {
    std::mutex mutex;
    std::vector<std::unique_ptr<BlockRunner>> runners;
  };
  static Spares& spares() {
    static Spares& kept = *new Spares;
    return kept;
  }

  std::unique_ptr<BlockRunner> runner_;
};

/// Stands in for the checker's classes where there is no checker.
struct Unwatched {
  explicit Unwatched(const Grid&) {}
  void begin_block(std::uint64_t) {}
};
using KernelRun = std::conditional_t<is_checking, check::KernelRun, Unwatched>;
using BlockWatch = std::conditional_t<is_checking, check::BlockWatch, Unwatched>;

class GridRun {
 public:
  explicit GridRun(const Grid& grid)
      : grid_(grid), checked_(grid), count_(std::uint64_t{grid.blocks.x} * grid.blocks.y * grid.blocks.z) {}

  polygpuSimError_t run() {
    run_blocks();
    while (std::thread* helper = next_helper()) helper->join();
    return error_;
  }

 private:
  /// One host thread's part in the run.
  class Worker final : public BlockRunner::Host {
   public:
    explicit Worker(GridRun& run) : run_(run), watch_(run.checked_) {}

    std::optional<uint3> take_block() override {
      block_ = run_.claim_block();
      if (block_ >= run_.count_ || run_.error_ != polygpuSimSuccess) return std::nullopt;
      watch_.begin_block(block_);
      const dim3 size = run_.grid_.blocks;
      if (block_ < size.x) return uint3{static_cast<unsigned>(block_), 0, 0};
      return uint3{static_cast<unsigned>(block_ % size.x), static_cast<unsigned>(block_ / size.x % size.y),
                   static_cast<unsigned>(block_ / size.x / size.y)};
    }
    void end_block(polygpuSimError_t error) override { run_.end_block(block_, error); }
    bool block_is_stalled() override { return run_.relieve_stalled_block(); }
    bool meet_other_blocks() override { return run_.meet_other_blocks(); }

   private:
    GridRun& run_;
    BlockWatch watch_;
    std::uint64_t block_ = 0;
  };

  // A locked instruction waits for all of the last block's stores, so a lone thread does without.
  std::uint64_t claim_block() {
    if (has_helpers_) return next_++;
    const std::uint64_t block = next_.load(std::memory_order_relaxed);
    next_.store(block + 1, std::memory_order_relaxed);
    return block;
  }

  void end_block(std::uint64_t block, polygpuSimError_t error) {
    if (auto none = polygpuSimSuccess; error != none) error_.compare_exchange_strong(none, error);
    spread_if_long(block);
    if (!grid_.is_cooperative) return;
    const std::scoped_lock lock(mutex_);
    ++finished_;
    end_meeting_if_full();
  }

  bool relieve_stalled_block() {
    const std::scoped_lock lock(mutex_);
    start_another_block();
    return error_ == polygpuSimSuccess;
  }

  bool meet_other_blocks() {
    std::unique_lock lock(mutex_);
    start_another_block();
    const std::uint64_t meeting = meetings_;
    ++waiting_;
    end_meeting_if_full();
    met_.wait(lock, [&] { return meetings_ != meeting || error_ != polygpuSimSuccess; });
    return error_ == polygpuSimSuccess;
  }

  void start_another_block() {
    if (next_ >= count_ || helpers_.size() + 1 >= max_resident_blocks) return;
    has_helpers_ = true;
    helpers_.push_back(std::make_unique<std::thread>([this] { run_blocks(); }));
  }

  void spread_if_long(std::uint64_t block) {
    if (is_spread_ || !std::has_single_bit(block + 1) || Clock::now() < start_ + time_before_spreading ||
        is_spread_.exchange(true))
      return;
    const std::scoped_lock lock(mutex_);
    for (std::size_t core = std::min(grid_.cores, usable_cores()); core > 1; --core) start_another_block();
  }

  void end_meeting_if_full() {
    if (waiting_ + finished_ < count_ && error_ == polygpuSimSuccess) return;
    waiting_ = 0;
    ++meetings_;
    met_.notify_all();
  }

  void run_blocks() {
    backend::watch.is_paused = true;
    Worker worker(*this);
    RunnerLoan()->run(grid_, worker);
  }

  std::thread* next_helper() {
    const std::scoped_lock lock(mutex_);
    return joined_ < helpers_.size() ? helpers_[joined_++].get() : nullptr;
  }

  const Grid& grid_;
  KernelRun checked_;
  const std::uint64_t count_;
  const Clock::time_point start_ = Clock::now();
  std::atomic<bool> is_spread_ = false;
  std::atomic<bool> has_helpers_ = false;
  std::atomic<std::uint64_t> next_ = 0;
  std::atomic<polygpuSimError_t> error_ = polygpuSimSuccess;
  std::mutex mutex_;
  std::vector<std::unique_ptr<std::thread>> helpers_;
  std::size_t joined_ = 0;
  std::condition_variable met_;
  std::uint64_t meetings_ = 0;
  std::uint64_t waiting_ = 0;
  std::uint64_t finished_ = 0;
};

}  // namespace

polygpuSimError_t run(const Grid& grid) { return GridRun(grid).run(); }

}  // namespace polygpu::sim
