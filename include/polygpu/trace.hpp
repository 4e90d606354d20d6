// Timelines. POLYGPU_TRACE=run.json makes a program write one.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace polygpu {

/// Gives a name to what the calling thread does until the end of the scope. The name shows in polygpu's
/// timeline, and in the vendor's profiler through NVTX or ROCTX.
class TraceRange {
 public:
  explicit TraceRange(std::string name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();

 private:
  std::string name_;
  std::chrono::steady_clock::time_point start_;
};

/// A timeline as read from its file. Times count from the program's first use of polygpu.
struct Trace {
  using Seconds = std::chrono::duration<double>;
  enum class Kind : std::uint8_t { compute, copy };

  struct Work {
    int device;
    int stream;
    Kind kind;
    std::string name;
    Seconds start;
    Seconds end;
  };

  std::vector<Work> work;  ///< Sorted by start time.
  bool is_complete;        ///< False if the program was killed, or is still running.
};

/// Reads a timeline's file. With `range`, it keeps only the work that began during the last TraceRange of
/// that name.
Trace read_trace(const std::string& path, const std::optional<std::string>& range = std::nullopt);
/// The same, and it sets `unknown_events` to how many events of the whole file it passed over, because this
/// release does not know their kind.
Trace read_trace(const std::string& path, const std::optional<std::string>& range,
                 std::size_t& unknown_events);

struct TraceSummary {
  struct DeviceTimes {
    int device;
    Trace::Seconds busy, computing, copying;
    Trace::Seconds hidden_copying;  ///< The part of `copying` in which the device was also computing.
  };
  /// A time between two pieces of work in which a device had none.
  struct Stall {
    int device;
    Trace::Seconds start, length;
    std::string before;  ///< The name of the work that came after the stall.
  };

  Trace::Seconds duration;  ///< From the start of the first work on any device to the end of the last.
  std::vector<DeviceTimes> devices;
  std::vector<Stall> stalls;  ///< The longest first.
};

/// Adds up how each device spent its time, and finds the `most_stalls` longest stalls.
TraceSummary summarize(const Trace& trace, std::size_t most_stalls = 5);

}  // namespace polygpu
