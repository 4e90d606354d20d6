// What the simulator tells the checker. Call it under `if constexpr (is_checking)`: other builds do not link
// it.
#pragma once

#include <polygpu/source_location.hpp>

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>

#include "seam/observation.hpp"
#include "sim/check/actor.hpp"
#include "sim/kernel/grid.hpp"
#include "sim/machine/stream.hpp"

namespace polygpu::sim::check {

/// Gives an operation what the calling host thread knows, unless the library is queuing it for its own sake.
void attach_host_clock(Operation& operation, const Device& device, bool is_observed);
/// The calling host thread has seen that the marker is reached.
void join_host_clock(const Marker& marker);
[[nodiscard]] bool happens_before_caller(const Marker& marker);
/// A destroyed stream has drained. Whoever waits for its device still learns of its work.
void retire(Stream& stream);

/// An operation, while it runs on its stream's thread.
class OperationScope {
 public:
  OperationScope(Stream& stream, Operation& operation);
  OperationScope(const OperationScope&) = delete;
  OperationScope& operator=(const OperationScope&) = delete;
  ~OperationScope();

 private:
  Timeline& timeline_;
  Operation& operation_;
  Actor actor_;
};

/// For what the simulator itself does to memory in an operation.
void note_access(const void* memory, std::size_t bytes, AccessKind how);
/// For a copy or a fill that is refused, since it does not lie in a live allocation. False for pageable
/// memory.
bool report_if_stray(const Stream& stream, const char* name, const void* memory, std::size_t bytes,
                     AccessKind how);

/// Frees the region after what the host knows of, and what these streams have queued. Until then it holds
/// `owner`.
void free_after(Region& region, std::span<Stream* const> streams, std::shared_ptr<void> owner);

/// Lets the hooks see the program's own code, in a callback or on a kernel's fiber.
class Observed {
 public:
  explicit Observed(const void* kernel_stack_top = nullptr) noexcept {
    if constexpr (is_checking) backend::watch = {false, reinterpret_cast<std::uintptr_t>(kernel_stack_top)};
  }

 private:
  backend::Unobserved restores_;
};

/// A kernel, for all the host threads that run its blocks.
class KernelChecker {
 public:
  explicit KernelChecker(const Grid& grid);
  KernelChecker(const KernelChecker&) = delete;
  KernelChecker& operator=(const KernelChecker&) = delete;
  ~KernelChecker();

 private:
  friend class BlockChecker;

  const Grid& grid_;
  Actor& operation_;
  std::uint32_t epoch_;
  std::mutex mutex_;
  VectorClock acquired_clock_;
};

/// The blocks of a kernel that one host thread runs.
class BlockChecker {
 public:
  explicit BlockChecker(KernelChecker& kernel);
  BlockChecker(const BlockChecker&) = delete;
  BlockChecker& operator=(const BlockChecker&) = delete;
  ~BlockChecker();

  static BlockChecker& current() noexcept;

  void begin_block(std::uint64_t number);
  void arrive_at_barrier(SourceLocation where);
  void pass_barrier();
  void arrive_at_grid_barrier();
  void pass_grid_barrier();
  void sync_lanes(unsigned warp, std::uint64_t lanes, bool is_whole_warp);

 private:
  [[nodiscard]] const void* grid_barrier_object() const;

  KernelChecker& kernel_;
  Actor& outer_;
  Actor actor_;
  std::optional<std::pair<AccessRecord, SourceLocation>> first_waiter_;
  unsigned grid_barriers_ = 0;
};

/// Memory of the calling host thread's for the blocks that it runs.
Region& add_shared_region(std::size_t bytes);

}  // namespace polygpu::sim::check
