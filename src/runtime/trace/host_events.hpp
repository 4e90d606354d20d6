// The host threads' part of the timeline: ranges and moments.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "runtime/trace/trace_file.hpp"

namespace polygpu::detail::trace {

struct HostLabel {
  std::string name;
  std::string details{};  ///< The fields of the event's arguments, each after a comma.
};

/// A range that is open. 0 stands for none.
enum class HostRange : std::uint64_t {};

/// Viewers refuse ranges that overlap on a thread's track, so those that might get a track of their own.
enum class Nesting : std::uint8_t { nested, overlapping };

/// Writes the host's events into the recorder's file, and keeps the ranges that are still open. The
/// recorder's mutex guards it.
class HostEvents {
 public:
  using Time = std::chrono::steady_clock::time_point;

  HostEvents(TraceFile& file, Time origin) : file_(file), origin_(origin) {}

  /// A nested range of the calling thread, which ends now.
  void add_range(const HostLabel& label, Time start);
  void add_moment(const char* category, const HostLabel& label);

  HostRange open(HostLabel label);
  /// Ignores a range that is not open.
  void close(HostRange range, Nesting nesting);
  /// For the end of the program. The ranges are marked as unfinished.
  void close_all();

 private:
  struct OpenRange {
    HostLabel label;
    int thread;
    Time start;
  };

  [[nodiscard]] std::string fields(const char* category, const HostLabel& label, int thread, Time time) const;

  TraceFile& file_;
  Time origin_;
  std::map<HostRange, OpenRange> open_;
  std::uint64_t opened_ = 0;
};

}  // namespace polygpu::detail::trace
