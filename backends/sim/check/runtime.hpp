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

/// Makes all that the calling host thread has done happen before the operation, unless the library is queuing
/// it for its own sake.
void attach_host_clock(Operation& operation, const Device& device, bool is_observed);
/// The calling host thread has seen the marker reached, so the work up to it happens before what it does
/// next.
void join_host_clock(const Marker& marker);
/// Whether the work up to the marker happens before what the calling thread does now.
[[nodiscard]] bool happens_before_caller(const Marker& marker);
/// A destroyed stream has drained. A wait for its device still comes after its work.
void retire(Stream& stream);

/// Owns the actor of an operation while it runs, on the stack of its stream's worker. It is made and
/// destroyed under Machine::mutex, and then stores the stream's clock in the operation.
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
/// The same for a copy, which passes on which bytes are uninitialized.
void note_copy(const void* to, const void* from, std::size_t bytes);
/// For a copy or a fill that is refused, since it does not lie in a live allocation. False for pageable
/// memory.
bool report_if_stray(const Stream& stream, const char* name, const void* memory, std::size_t bytes,
                     AccessKind how);

/// Frees the region after what happens before the calling thread, and what these streams have queued. Until
/// then it holds `owner`. The caller holds Machine::mutex.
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

/// The checker's state for one run of a kernel, shared by the host threads that run its blocks. mutex_ guards
/// the members after it.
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
  VectorClock acquired_clock_;  ///< Each host thread adds to it when it ends, and then it goes to the stream.
  /// What the blocks have brought to the grid's barrier. A quick block may be at the next barrier before a
  /// slow one has left this one, so two take turns.
  std::array<Knowledge, 2> at_grid_barrier_;
};

/// Owns the actor for the blocks of a kernel that one host thread runs, and checks their barriers. Only that
/// thread touches it.
class BlockChecker {
 public:
  explicit BlockChecker(KernelChecker& kernel);
  BlockChecker(const BlockChecker&) = delete;
  BlockChecker& operator=(const BlockChecker&) = delete;
  ~BlockChecker();

  static BlockChecker& current() noexcept;

  void begin_block(std::uint64_t number);
  /// The running thread has returned. Without this the checker is as exact, but remembers more readers.
  void end_thread();
  void arrive_at_barrier(SourceLocation where);
  void pass_barrier();
  void arrive_at_grid_barrier();
  void pass_grid_barrier();
  void sync_lanes(unsigned warp, std::uint64_t lanes, bool is_whole_warp);

 private:
  KernelChecker& kernel_;
  Actor& outer_;
  Actor actor_;
  /// The first thread at the block's barrier, and where it waits. The others must come to the same line.
  std::optional<std::pair<AccessRecord, SourceLocation>> first_waiter_;
  unsigned grid_barriers_ = 0;
};

/// Memory of the calling host thread's for the blocks that it runs.
Region& add_shared_region(std::size_t bytes);
/// Those that the calling thread has added.
void zero_shared_regions();

}  // namespace polygpu::sim::check
