#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <string_view>

namespace polygpu::detail {

inline constexpr int trace_format_version = 1;

/// Owns the timeline's file: a JSON array of Chrome trace events, one on each line, that is valid after every
/// write. It has no lock of its own; the recorder's mutex guards it.
class TraceFile {
 public:
  /// If another process is writing to `path`, this process's id goes into the name. Throws if the file cannot
  /// be made.
  explicit TraceFile(const std::string& path);
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  /// Adds an event. `fields` is a JSON object without its braces.
  void add(std::string_view fields);
  void flush();

 private:
  std::string path_;
  int descriptor_;
  off_t written_ = 0;
  std::string buffer_;
  bool has_failed_ = false;
};

/// As a JSON string. Bytes that are not UTF-8 become question marks.
std::string json_string(std::string_view words);
/// A time as the format wants it: in microseconds, here rounded to the nanosecond.
std::string trace_time(std::chrono::duration<double> time);

}  // namespace polygpu::detail
