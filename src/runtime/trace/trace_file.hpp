#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <string_view>

namespace polygpu::detail {

inline constexpr int trace_format_version = 1;

/// A JSON array of Chrome trace events, one on each line, that is whole after every write. It has no lock.
class TraceFile {
 public:
  /// If another process is writing to `path`, this one's number goes into the name. Throws if it cannot be
  /// made.
  explicit TraceFile(const std::string& path);
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  /// `fields` are an object's, without its braces.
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
/// In the format's microseconds.
std::string trace_time(std::chrono::duration<double> time);

}  // namespace polygpu::detail
