// Right kernels do read memory that nothing has written: a tile at the edge of a matrix is loaded with the
// padding beside it, or is filled only in part, and the threads that get such values store no result. The
// checker cannot follow a value through registers, so it follows the thread that has read it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "sim/check/findings.hpp"

namespace polygpu::sim::check {

/// Decides which of a block's reads of uninitialized memory to report. An Actor owns it; no lock.
class UnwrittenReads {
 public:
  /// Whether it needs to hear of each access.
  [[nodiscard]] bool is_watching() const noexcept { return held_ || !doubted_.empty(); }

  /// Reports the read, unless the thread's next access takes the value to shared memory.
  void hold(const MemoryAccess& read) { held_ = read; }
  void report_held();
  /// For shared memory that is partly written. The read is reported if its thread goes on to tell others.
  void doubt(const MemoryAccess& read, bool is_of_unwritten_copy);

  /// Whether a write to shared memory may be of an uninitialized value, and so initializes nothing.
  bool is_passed_on_by(unsigned thread);
  /// The thread writes anything else.
  void note_output(unsigned thread);
  /// The lanes of the warp that begins at `first_thread` may hand values to one another.
  void note_warp_operation(unsigned first_thread, std::uint64_t lanes);
  void pass_barrier();
  void begin_block();

 private:
  struct Doubt {
    MemoryAccess read;
    bool is_since_barrier;
  };

  std::optional<MemoryAccess> held_;
  std::map<unsigned, Doubt> doubted_;   ///< By thread.
  std::optional<MemoryAccess> origin_;  ///< The first read whose value went to shared memory.
};

}  // namespace polygpu::sim::check
