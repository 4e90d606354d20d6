#pragma once

#include <polygpu/stream.hpp>

#include <chrono>
#include <cstdint>
#include <memory>

namespace polygpu {

namespace detail {
struct EventState;
}  // namespace detail

/// Timing makes an event a little slower to record and to wait for.
enum class Timing : std::uint8_t { off, on };

/// A point in a stream's work. Until it is first recorded it counts as reached.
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

  [[nodiscard]] bool is_reached(SourceLocation where = SourceLocation::current()) const;
  void synchronize(SourceLocation where = SourceLocation::current()) const;
  /// Throws an Error of kind `timeout` if the event is not reached after that long.
  void synchronize(std::chrono::nanoseconds timeout, SourceLocation where = SourceLocation::current()) const;

 private:
  friend detail::Access;
  explicit Event(detail::EventState* state) noexcept;

  std::unique_ptr<detail::EventState> state_;
};

/// The device's time between two of its recorded timing events. Waits for both.
std::chrono::duration<double> elapsed(const Event& start, const Event& stop,
                                      SourceLocation where = SourceLocation::current());

}  // namespace polygpu
