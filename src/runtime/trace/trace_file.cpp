#include "runtime/trace/trace_file.hpp"

#include <polygpu/error.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "common/text.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{256} << 10;
constexpr std::string_view closing = "\n]\n";

/// -1 if another process holds the file.
int claim(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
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

/// The length of the UTF-8 character that `words` begin with, or 0.
std::size_t character_length(std::string_view words) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(words[at]); };
  const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > words.size()) return 0;
  unsigned code = byte(0) & (0x7fU >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if (byte(at) >> 6 != 2) return 0;
    code = code << 6 | (byte(at) & 0x3fU);
  }
  const bool is_shortest = code >= std::array{0x80U, 0x800U, 0x10000U}[length - 2];
  return is_shortest && code < 0x110000 && code >> 11 != 0xd800 >> 11 ? length : 0;
}

}  // namespace

TraceFile::TraceFile(const std::string& path) : path_(path), descriptor_(claim(path)) {
  if (descriptor_ < 0) {
    std::filesystem::path own = path;
    path_ = own.replace_extension(text::concat(getpid(), own.extension().string()));
    descriptor_ = claim(path_);
  }
  buffer_ = text::concat("[\n", R"({"ph":"M","pid":0,"name":"polygpu","args":{"version":)",
                         trace_format_version, "}}");
  flush();
}

TraceFile::~TraceFile() { close(descriptor_); }

void TraceFile::add(std::string_view fields) {
  buffer_.append(",\n{").append(fields).append("}");
  if (buffer_.size() >= buffer_bytes) flush();
}

// The next write goes over the closing bracket.
void TraceFile::flush() {
  if (!buffer_.empty() && !has_failed_) {
    buffer_ += closing;
    const auto size = static_cast<ssize_t>(buffer_.size());
    has_failed_ = pwrite(descriptor_, buffer_.data(), buffer_.size(), written_) != size;
    if (has_failed_)
      log(LogLevel::warn, "POLYGPU_TRACE: the timeline ends here, since ", path_, " takes no more");
    written_ += size - static_cast<off_t>(closing.size());
  }
  buffer_.clear();
}

std::string json_string(std::string_view words) {
  std::string json = "\"";
  while (!words.empty()) {
    const std::size_t length = character_length(words);
    if (words[0] == '"' || words[0] == '\\') json += '\\';
    json += length == 0 ? "?" : static_cast<unsigned char>(words[0]) < ' ' ? " " : words.substr(0, length);
    words.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return json + '"';
}

std::string trace_time(std::chrono::duration<double> time) {
  return text::concat(std::round(time.count() * 1e9) / 1e3);
}

}  // namespace polygpu::detail
