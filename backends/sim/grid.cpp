#include "sim/grid.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/block_runner.hpp"
#include "sim/check/runtime.hpp"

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

class GridRun final : public BlockRunner::Host {
 public:
  explicit GridRun(const Grid& grid)
      : grid_(grid), checked_(grid), count_(std::uint64_t{grid.blocks.x} * grid.blocks.y * grid.blocks.z) {}

  polygpuSimError_t run() {
    run_blocks();
    while (std::thread* helper = next_helper()) helper->join();
    return error_;
  }

  bool block_is_stalled() override {
    const std::scoped_lock lock(mutex_);
    start_another_block();
    return error_ == polygpuSimSuccess;
  }

  bool meet_other_blocks() override {
    std::unique_lock lock(mutex_);
    start_another_block();
    const std::uint64_t meeting = meetings_;
    ++waiting_;
    end_meeting_if_full();
    met_.wait(lock, [&] { return meetings_ != meeting || error_ != polygpuSimSuccess; });
    return error_ == polygpuSimSuccess;
  }

 private:
  void start_another_block() {
    if (next_ < count_ && helpers_.size() + 1 < max_resident_blocks)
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
    BlockWatch watch(checked_);
    const RunnerLoan runner;
    const dim3 size = grid_.blocks;
    runner->prepare(grid_, *this);
    for (std::uint64_t block = next_++; block < count_ && error_ == polygpuSimSuccess; block = next_++) {
      uint3 index{static_cast<unsigned>(block), 0, 0};
      if (block >= size.x) {
        index = {static_cast<unsigned>(block % size.x), static_cast<unsigned>(block / size.x % size.y),
                 static_cast<unsigned>(block / size.x / size.y)};
      }
      watch.begin_block(block);
      auto none = polygpuSimSuccess;
      if (const auto error = runner->run(index); error != none) error_.compare_exchange_strong(none, error);
      spread_if_long(block);
      if (!grid_.is_cooperative) continue;
      const std::scoped_lock lock(mutex_);
      ++finished_;
      end_meeting_if_full();
    }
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
