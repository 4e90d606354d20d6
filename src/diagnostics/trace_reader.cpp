#include <polygpu/error.hpp>
#include <polygpu/trace.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "common/text.hpp"
#include "runtime/trace/trace_file.hpp"

namespace polygpu {
namespace {

using Json = nlohmann::json;
using Seconds = Trace::Seconds;

constexpr double microseconds_per_second = 1e6;
// Our events nest four levels at most. A limit keeps a file of nothing but brackets from filling the memory.
constexpr int max_json_depth = 8;

[[noreturn]] void fail_to_read_trace(const std::string& path, const std::string& cause) {
  throw Error(ErrorKind::io, "cannot read " + path + ": " + cause);
}

/// Whether this release writes such events. In Chrome's format, phase "M" is metadata, "X" is something with
/// a duration, "b" and "e" are the ends of a range that need not nest, "i" is a moment, "C" is a counter, and
/// "s" and "f" are the ends of an arrow.
bool is_known_event(const std::string& phase, const std::string& category, const std::string& name) {
  if (phase == "M")
    return name == "polygpu" || name == "polygpu_end" || name == "process_name" || name == "thread_name";
  if (phase == "X") return category == "compute" || category == "copy" || category == "range";
  if (phase == "b" || phase == "e") return category == "range";
  if (phase == "i") return category == "mark" || category == "name";
  if (phase == "C") return name == "device memory" || name == "pinned memory";
  return (phase == "s" || phase == "f") && category == "wait";
}

/// Builds a Trace from a file's events, one at a time. It lives within one call of read_trace().
class TraceReader {
 public:
  TraceReader(std::string path, std::optional<std::string> range)
      : path_(std::move(path)), range_(std::move(range)) {}

  void take(const Json& event) {
    if (!event.is_object()) {
      ++unknown_events_;
      return;
    }
    const std::string phase = event.value("ph", "");
    const std::string category = event.value("cat", "");
    const std::string name = event.value("name", "");
    if (phase == "M" && name == "polygpu") {
      const int version = event.at("args").at("version");
      if (version != detail::trace_format_version)
        fail_to_read_trace(
            path_, text::concat("it has format version ", version, ", which this release does not know"));
      is_ours_ = true;
    }
    if (phase == "M" && name == "polygpu_end") trace_.is_complete = true;
    // What comes before our first event is some other program's.
    if (!is_ours_ || !is_known_event(phase, category, name)) ++unknown_events_;
    if (!is_ours_) return;
    // The two ends of such a range are written together.
    if ((phase == "b" || phase == "e") && category == "range" && name == range_) {
      const Seconds time(event.at("ts").get<double>() / microseconds_per_second);
      window_ = {phase == "e" && window_ ? window_->first : time, time};
    }
    if (phase != "X") return;

    const Seconds start(event.at("ts").get<double>() / microseconds_per_second);
    const Seconds end = start + Seconds(event.at("dur").get<double>() / microseconds_per_second);
    // Written with negations, so that a NaN fails too.
    if (!(end >= start) || !(end - start < Seconds::max()))
      fail_to_read_trace(path_, "an event's duration is negative, or too long");
    if (category == "range" && name == range_) window_ = {start, end};
    if (category != "compute" && category != "copy") return;
    trace_.work.push_back({event.at("args").at("device"), event.at("args").at("stream"),
                           category == "copy" ? Trace::Kind::copy : Trace::Kind::compute, name, start, end});
  }

  [[nodiscard]] std::size_t unknown_events() const { return unknown_events_; }

  Trace finish() {
    if (!is_ours_) fail_to_read_trace(path_, "it is not a timeline that POLYGPU_TRACE wrote");
    if (range_ && !window_) fail_to_read_trace(path_, "it has no range named '" + *range_ + "'");
    std::erase_if(trace_.work, [&](const Trace::Work& work) {
      return window_ && (work.start < window_->first || work.start > window_->second);
    });
    std::ranges::stable_sort(trace_.work, {}, &Trace::Work::start);
    return std::move(trace_);
  }

 private:
  std::string path_;
  std::optional<std::string> range_;
  std::optional<std::pair<Seconds, Seconds>> window_;
  Trace trace_{{}, false};
  std::size_t unknown_events_ = 0;
  bool is_ours_ = false;
};

}  // namespace

Trace read_trace(const std::string& path, const std::optional<std::string>& range) {
  std::size_t unknown_events = 0;
  return read_trace(path, range, unknown_events);
}

Trace read_trace(const std::string& path, const std::optional<std::string>& range,
                 std::size_t& unknown_events) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) fail_to_read_trace(path, "it is a directory");
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_to_read_trace(path, std::strerror(errno));
  TraceReader reader(path, range);
  // Returning false makes the parser drop an event once it has been read, so a long file needs little memory.
  const auto take_event = [&](int depth, Json::parse_event_t what, const Json& parsed) {
    if (depth > max_json_depth) fail_to_read_trace(path, "it is not a timeline that POLYGPU_TRACE wrote");
    using enum Json::parse_event_t;
    const bool is_whole = what == object_end || what == array_end || what == value;
    if (depth != 1 || !is_whole) return true;
    reader.take(parsed);
    return false;
  };
  try {
    [[maybe_unused]] const Json emptied = Json::parse(file, take_event);
  } catch (const Json::parse_error& error) {
    // A run that is killed in the middle of a write leaves half an event at the end.
    if (!file.eof()) fail_to_read_trace(path, text::concat("it is not JSON at byte ", error.byte));
  } catch (const Json::exception& error) {
    fail_to_read_trace(path, text::concat("an event is malformed: ", error.what()));
  }
  unknown_events = reader.unknown_events();
  return reader.finish();
}

}  // namespace polygpu
