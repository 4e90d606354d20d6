#pragma once

#include <polygpu/device_group.hpp>
#include <polygpu/event.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace polygpu::detail {

/// The streams that one call is queued on: one for each of this process's ranks, in the group's order.
using Streams = std::span<const Stream>;

/// An event before and one after each rank's part of a call. The streams wait for each other through them,
/// and a timeout asks them who is late, so neither needs events of its own. Later calls record them again.
///
/// A call is begin(), any waits for beginnings, the work, and one of the three ways to end.
class CallEvents {
 public:
  explicit CallEvents(const DeviceGroup& group);

  void begin(Streams streams);
  /// Makes the first stream wait until all have begun.
  void join_into_first(Streams streams) const;
  /// Makes every stream wait until all have begun.
  void join_all(Streams streams);

  /// No stream waits for another.
  void end_separately(Streams streams);
  /// For work that was all on the first stream, for which the others now wait.
  void end_with_first(Streams streams);
  /// Makes every stream wait until all have ended.
  void end_together(Streams streams);

  [[nodiscard]] const Event& begun(std::size_t place) const { return begun_[place]; }
  [[nodiscard]] const Event& ended(std::size_t place) const;
  /// Whether all the call's work has ended, well or not. It never waits.
  [[nodiscard]] bool has_finished() const;

 private:
  enum class Ending : std::uint8_t { separately, with_first, together };

  void fork_from_first(Streams streams);

  std::vector<Event> begun_;
  std::vector<Event> ended_;
  Event fork_;  ///< On the first device.
  Ending ending_ = Ending::separately;
};

/// Whether the work before an event has ended, or its device is lost. The checker does not take it for a
/// wait.
bool is_past(const Event& event);

}  // namespace polygpu::detail
