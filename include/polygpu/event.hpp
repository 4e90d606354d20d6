#pragma once

#include <polygpu/stream.hpp>

#include <chrono>
#include <cstdint>
#include <memory>

namespace polygpu {

namespace detail {
struct EventState;
}  // namespace detail

/// Whether an event can be given to elapsed(). Timing makes it a little slower to record and to wait for.
enum class Timing : std::uint8_t { off, on };

/// Marks a point in a stream's work, for the host or another stream to wait for. An event that was never
/// recorded counts as reached.
class Event {
 public:
  explicit Event(Device device, Timing timing = Timing::off);
  Event(Event&& other) noexcept;
  Event& operator=(Event&& other) noexcept;
  ~Event();

  [[nodiscard]] Device device() const;

  /// Moves the event to the present end of a stream of its own device. Waits that are already queued keep the
  /// earlier point.
  void record(StreamAt stream);

  /// Whether the work before the event has finished. It does not wait.
  [[nodiscard]] bool is_reached(SourceLocation where = SourceLocation::current()) const;
  /// Waits until the work before the event has finished. Throws if the device failed.
  void synchronize(SourceLocation where = SourceLocation::current()) const;
  /// Waits at most `timeout` for the work before the event. Returns true if it has finished and false if not.
  /// The work goes on either way, and you may wait again. Like synchronize(), it throws if the device failed.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout,
                              SourceLocation where = SourceLocation::current()) const;
  /// Like wait_for(), but throws an Error of kind `timeout` in place of returning false. The work goes on and
  /// the event stays usable, which is not so for Communicator::synchronize().
  void synchronize(std::chrono::nanoseconds timeout, SourceLocation where = SourceLocation::current()) const;

 private:
  friend detail::Access;
  explicit Event(detail::EventState* state) noexcept;

  std::unique_ptr<detail::EventState> state_;
};

/// Waits for two events, and returns the time between them by the device's clock. Both must be on one device,
/// made with Timing::on, and recorded.
std::chrono::duration<double> elapsed(const Event& start, const Event& stop,
                                      SourceLocation where = SourceLocation::current());

}  // namespace polygpu
