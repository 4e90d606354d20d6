#include "runtime/trace/trace_file.hpp"

#include <polygpu/error.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "common/text.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

// Events are gathered up to this size between two flushes, to save system calls.
constexpr std::size_t trace_buffer_bytes = std::size_t{256} << 10;
constexpr std::string_view trace_closing = "\n]\n";

/// Opens, locks and empties the file. Returns its descriptor, or -1 if another process holds the lock.
int claim_trace_file(const std::string& path) {
  constexpr mode_t read_write_for_all = 0666;  // The umask narrows it.
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, read_write_for_all);
  if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor);
    return -1;
  }
  if (descriptor >= 0 && ftruncate(descriptor, 0) == 0) return descriptor;
  const std::string cause =
      descriptor >= 0 && errno == EINVAL ? "it is not a regular file" : std::strerror(errno);
  if (descriptor >= 0) close(descriptor);
  throw Error(ErrorKind::io, text::concat("POLYGPU_TRACE: cannot write ", path, ": ", cause));
}

/// The length in bytes of the UTF-8 character that `words` begin with, or 0 if it is malformed.
std::size_t utf8_character_length(std::string_view words) {
  constexpr std::size_t max_length = 4;
  constexpr std::array least_code_of_length{0U, 0U, 0x80U, 0x800U, 0x10000U};
  constexpr unsigned first_surrogate = 0xd800;
  constexpr unsigned last_surrogate = 0xdfff;
  constexpr unsigned last_code = 0x10ffff;

  // The first byte has as many leading ones as the character has bytes, or none for ASCII.
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(words[at]); };
  const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
  if (length == 0) return 1;
  if (length == 1 || length > max_length || length > words.size()) return 0;
  unsigned code = byte(0) & (0x7fU >> length);
  // Each further byte is 10xxxxxx, and adds its six low bits.
  for (std::size_t at = 1; at < length; ++at) {
    if (byte(at) >> 6 != 0b10) return 0;
    code = code << 6 | (byte(at) & 0b11'1111U);
  }
  const bool is_overlong = code < least_code_of_length.at(length);
  const bool is_surrogate = code >= first_surrogate && code <= last_surrogate;
  if (is_overlong || is_surrogate || code > last_code) return 0;
  return length;
}

}  // namespace

TraceFile::TraceFile(const std::string& path) : path_(path), descriptor_(claim_trace_file(path)) {
  if (descriptor_ < 0) {
    std::filesystem::path own = path;
    path_ = own.replace_extension(text::concat(getpid(), own.extension().string()));
    descriptor_ = claim_trace_file(path_);
  }
  buffer_ = text::concat("[\n", R"({"ph":"M","pid":0,"name":"polygpu","args":{"version":)",
                         trace_format_version, "}}");
  flush();
}

TraceFile::~TraceFile() { close(descriptor_); }

void TraceFile::add(std::string_view fields) {
  buffer_.append(",\n{").append(fields).append("}");
  if (buffer_.size() >= trace_buffer_bytes) flush();
}

// Each write ends with the array's closing bracket, and the next one starts on top of it.
void TraceFile::flush() {
  if (!buffer_.empty() && !has_failed_) {
    buffer_ += trace_closing;
    const auto size = static_cast<ssize_t>(buffer_.size());
    has_failed_ = pwrite(descriptor_, buffer_.data(), buffer_.size(), written_) != size;
    if (has_failed_)
      log(LogLevel::warn, "POLYGPU_TRACE: the timeline ends here, since ", path_, " takes no more");
    written_ += size - static_cast<off_t>(trace_closing.size());
  }
  buffer_.clear();
}

std::string json_string(std::string_view words) {
  std::string json = "\"";
  while (!words.empty()) {
    const std::size_t length = utf8_character_length(words);
    const bool is_control_character = static_cast<unsigned char>(words[0]) < ' ';
    if (length == 0) {
      json += '?';
    } else if (is_control_character) {
      json += ' ';
    } else {
      if (words[0] == '"' || words[0] == '\\') json += '\\';
      json += words.substr(0, length);
    }
    words.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return json + '"';
}

std::string trace_time(std::chrono::duration<double> time) {
  const double nanoseconds = std::round(std::chrono::duration<double, std::nano>(time).count());
  constexpr double nanoseconds_per_microsecond = 1e3;
  return text::concat(nanoseconds / nanoseconds_per_microsecond);
}

}  // namespace polygpu::detail
