#pragma once

#include <polygpu/device.hpp>
#include <polygpu/source_location.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

namespace polygpu {

class Event;

namespace detail {
class StreamState;
}  // namespace detail

/// Which stream's kernels start first when several could. Not every device has three levels.
enum class Priority : std::uint8_t { low, normal, high };

/// A queue of work on one device. Its work runs in order, and never waits for the vendor's default stream.
/// Copies of a Stream name the same queue, and any thread may use it. Queued work still runs after the last
/// copy has gone.
class Stream {
 public:
  explicit Stream(Device device, Priority priority = Priority::normal);
  // No move operations, so there is no such thing as an empty Stream.
  Stream(const Stream& other) noexcept;
  Stream& operator=(const Stream& other) noexcept;
  ~Stream();

  [[nodiscard]] Device device() const noexcept;
  [[nodiscard]] Priority priority() const noexcept;

  /// Whether all queued work has finished. It does not wait.
  [[nodiscard]] bool is_idle(SourceLocation where = SourceLocation::current()) const;
  /// Waits until all queued work has finished. Throws if that work failed, or if one of its callbacks threw.
  void synchronize(SourceLocation where = SourceLocation::current()) const;
  /// Waits at most `timeout` for the queued work. Returns true if it has finished and false if not. The work
  /// goes on either way, and you may wait again. Like synchronize(), it throws if the work failed.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout,
                              SourceLocation where = SourceLocation::current()) const;
  /// Like wait_for(), but throws an Error of kind `timeout` in place of returning false. The work goes on and
  /// the stream stays usable, which is not so for Communicator::synchronize().
  void synchronize(std::chrono::nanoseconds timeout, SourceLocation where = SourceLocation::current()) const;

  /// Returns a new event, which is reached when the work queued so far has finished.
  [[nodiscard]] Event record(SourceLocation where = SourceLocation::current()) const;
  /// Makes this stream's later work wait for an event of any device. The host does not wait.
  void wait(const Event& event, SourceLocation where = SourceLocation::current()) const;
  /// Makes this stream's later work wait for what another stream, of any device, has queued so far.
  void wait(const Stream& other, SourceLocation where = SourceLocation::current()) const;

  /// Calls `function` on a thread of the runtime when the stream gets here; later work waits for it. It must
  /// not call polygpu or the vendor, and it is skipped if the device is lost. If it throws, the next
  /// synchronize() or wait_for() that sees the stream's work finished rethrows the exception. It should
  /// not block: it holds up the callbacks of other streams, and on AMD their other work too.
  void add_callback(std::function<void()> function, SourceLocation where = SourceLocation::current()) const;

  friend bool operator==(const Stream&, const Stream&) = default;

 private:
  friend detail::Access;
  explicit Stream(std::shared_ptr<detail::StreamState> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<detail::StreamState> state_;
};

/// Where a function takes a StreamAt, pass a Stream. The conversion notes the line of your call, for error
/// messages.
struct StreamAt {
  StreamAt(const Stream& given, SourceLocation at = SourceLocation::current()) noexcept
      : stream(given), where(at) {}

  const Stream& stream;
  SourceLocation where;
};

}  // namespace polygpu
