// For a library's work that waits for the work of other streams, as a collective does. Only `compute` may use
// these.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "sim/kernel/standstill.hpp"

namespace polygpu::sim {

namespace check {
struct VectorClock;
}

/// All that has happened before some point of a stream. It is null unless the checker is on.
using Past = std::shared_ptr<const check::VectorClock>;

Past past_of_this_work();
/// Tells the checker that the rest of this work, and of its stream, happens after that.
void come_after(const Past& past);

/// How long the machine may stand still before that is a deadlock. Any thread may ask.
std::chrono::seconds patience();

/// For its lifetime the work only waits, and the other streams go on under any schedule.
class Stalled {
 public:
  Stalled();
  Stalled(const Stalled&) = delete;
  Stalled& operator=(const Stalled&) = delete;
  ~Stalled();

  enum class Outlook : std::uint8_t {
    hopeful,
    overdue,   ///< No device has done anything for patience().
    hopeless,  ///< Nor has any thread of the process, and one of them has waited for a device.
  };

  /// Call it every few milliseconds.
  Outlook look();

  /// Condemns all that are stalled now. The end of one must not pass for progress to the others.
  static void declare_deadlock() { StuckBlock::declare_deadlock(); }
  [[nodiscard]] bool is_in_deadlock() const { return stuck_.is_in_deadlock(); }

 private:
  using Seconds = StuckBlock::Seconds;

  [[nodiscard]] Seconds time_that_process_has_idled();

  StuckBlock stuck_;
  /// The start of the latest stretch in which the process's use of the CPU is measured.
  std::chrono::steady_clock::time_point sampled_at_ = std::chrono::steady_clock::now();
  Seconds cpu_time_at_sample_;
  Seconds idled_{};
};

}  // namespace polygpu::sim
