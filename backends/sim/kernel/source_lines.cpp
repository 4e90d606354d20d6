#include "sim/kernel/source_lines.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <map>
#include <mutex>
#include <sstream>

#include "common/text.hpp"
#include "compiler/rewrite/cccl.hpp"

namespace polygpu::sim {
namespace {

/// An addr2line process for one file, kept running, since it takes far longer to read a program than to
/// answer. The mutex in source_lines_of() guards all of them.
class LineFinder {
 public:
  explicit LineFinder(std::string file) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    std::string program = "addr2line", options = "-ie";
    const std::array<char*, 4> arguments{program.data(), options.data(), file.data(), nullptr};
    pid_t child = 0;
    posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    channel_ = fdopen(ends[0], "r");
  }

  /// Innermost first, with the lines of inlined functions.
  void add_lines(std::uintptr_t offset, SourceLines& lines) const {
    // No code is at 0, so that answer marks the end of the one before.
    const std::string question = (std::ostringstream() << std::hex << offset << "\n0\n").str();
    if (channel_ == nullptr || send(fileno(channel_), question.data(), question.size(), MSG_NOSIGNAL) < 0)
      return;
    std::array<char, PATH_MAX> answer{};
    for (bool is_first = true; std::fgets(answer.data(), answer.size(), channel_) != nullptr;
         is_first = false) {
      const std::string_view line = answer.data();
      if (line == "??:0\n" && !is_first) return;
      if (line.find('?') != std::string_view::npos) continue;
      const std::size_t length = std::min(line.find(" (discriminator"), line.size() - 1);
      lines.push_back(std::filesystem::path(line.substr(0, length)).lexically_normal());
    }
  }

 private:
  FILE* channel_ = nullptr;
};

const link_map* module_of(const void* address) {
  Dl_info info{};
  link_map* module = nullptr;
  return dladdr1(address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) != 0 ? module : nullptr;
}

SourceLines lines_of(const Frames& frames) {
  static auto& finders = *new std::map<std::string, LineFinder>;
  SourceLines lines;
  for (const void* frame : frames) {
    const link_map* module = module_of(frame);
    if (module == nullptr) continue;
    const std::string_view name = module->l_name;  // empty for the program itself
    if (name.starts_with("/lib") || name.starts_with("/usr/lib")) continue;
    const std::string file = name.empty() ? text::concat("/proc/", getpid(), "/exe") : std::string(name);
    // The key has the process in it, since the child of a fork must not share its parent's addr2line.
    const LineFinder& finder = finders.try_emplace(text::concat(getpid(), file), file).first->second;
    // One byte before a return address is within the call.
    finder.add_lines(reinterpret_cast<std::uintptr_t>(frame) - 1 - module->l_addr, lines);
  }
  return lines;
}

/// Whose source a line is, from the most helpful in a report to the least. The library's will do where there
/// is nothing else, as on the threads of a matmul.
enum class Origin : std::uint8_t { program, cccl, upper_library, lower_library, headers_and_backend };

Origin origin_of(const std::string& line) {
  if (rewrite::is_header_of_cccl(std::string_view(line).substr(0, line.rfind(':')))) return Origin::cccl;
  if (source::has_any_of(line,
                         {"/include/polygpu/", "/polygpu/dialects/", "/include/c++/", "/usr/include/"}) ||
      source::has_any_of(line, {POLYGPU_SOURCE_DIR "/backends/", POLYGPU_SOURCE_DIR "/src/compat/dialects/"}))
    return Origin::headers_and_backend;
  if (source::has_any_of(line, {POLYGPU_SOURCE_DIR "/src/runtime/", POLYGPU_SOURCE_DIR "/src/support/",
                                POLYGPU_SOURCE_DIR "/src/interop/"}))
    return Origin::lower_library;
  if (source::has_any_of(line, {POLYGPU_SOURCE_DIR "/src/"})) return Origin::upper_library;
  return Origin::program;
}

}  // namespace

Frames current_frames() {
  std::array<void*, max_frames> frames{};
  const int count = backtrace(frames.data(), static_cast<int>(frames.size()));
  return Frames(frames.begin(), frames.begin() + count);
}

const SourceLines& source_lines_of(const Frames& frames) {
  static std::mutex mutex;  // guards `known`, and the finders of lines_of()
  static auto& known = *new std::map<Frames, SourceLines>;
  const std::scoped_lock lock(mutex);
  const auto found = known.find(frames);
  return found != known.end() ? found->second : known.emplace(frames, lines_of(frames)).first->second;
}

std::string source_line_of(const Frames& frames) {
  const SourceLines& lines = source_lines_of(frames);
  if (lines.empty()) return "an unknown line (it takes addr2line and -g)";
  return *std::ranges::min_element(lines, {}, origin_of);
}

bool is_cccls_own(const SourceLines& lines) {
  const auto acting =
      std::ranges::find_if(lines, [](const std::string& line) { return origin_of(line) <= Origin::cccl; });
  return acting != lines.end() && origin_of(*acting) == Origin::cccl;
}

}  // namespace polygpu::sim
