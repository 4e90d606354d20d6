#include "sim/check/sites.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

#include "common/text.hpp"

namespace polygpu::sim::check {
namespace {

using Frames = std::vector<const void*>;

/// Numbers the distinct stacks, from 1.
class Stacks {
 public:
  std::uint32_t number_of(const Frames& frames) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = numbers_.try_emplace(frames, by_number_.size() + 1);
    if (is_new) by_number_.push_back(&entry->first);
    return entry->second;
  }
  Frames at(std::uint32_t number) {
    const std::scoped_lock lock(mutex_);
    return number != 0 ? *by_number_[number - 1] : Frames{};
  }

 private:
  std::mutex mutex_;
  std::map<Frames, std::uint32_t> numbers_;
  std::vector<const Frames*> by_number_;
};

Stacks& sites() {
  static Stacks& kept = *new Stacks;
  return kept;
}

Stacks& traces() {
  static Stacks& kept = *new Stacks;
  return kept;
}

/// addr2line, kept running, since it takes far longer to read a program than to answer.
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
  void add_lines(std::uintptr_t offset, std::vector<std::string>& lines) const {
    // No code is at 0, so that answer marks the end of the one before.
    const std::string question = (std::ostringstream() << std::hex << offset << "\n0\n").str();
    if (channel_ == nullptr || send(fileno(channel_), question.data(), question.size(), MSG_NOSIGNAL) < 0)
      return;
    std::array<char, 4096> answer{};
    for (bool is_first = true; std::fgets(answer.data(), answer.size(), channel_) != nullptr;
         is_first = false) {
      const std::string_view line = answer.data();
      if (line == "??:0\n" && !is_first) return;
      if (line.find('?') == std::string_view::npos)
        lines.push_back(
            std::filesystem::path(line.substr(0, std::min(line.find(" (discriminator"), line.size() - 1)))
                .lexically_normal());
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

std::vector<std::string> lines_of(const Frames& frames) {
  static auto& finders = *new std::map<std::string, LineFinder>;
  std::vector<std::string> lines;
  for (const void* frame : frames) {
    const link_map* module = module_of(frame);
    const std::string_view name = module != nullptr ? module->l_name : "/lib";
    if (name.starts_with("/lib") || name.starts_with("/usr/lib")) continue;
    const std::string file = name.empty() ? text::concat("/proc/", getpid(), "/exe") : std::string(name);
    finders.try_emplace(text::concat(getpid(), file), file)
        .first->second.add_lines(reinterpret_cast<std::uintptr_t>(frame) - 1 - module->l_addr, lines);
  }
  return lines;
}

bool has_any(const std::string& line, std::initializer_list<const char*> parts) {
  return std::ranges::any_of(parts, [&](const char* part) { return line.find(part) != std::string::npos; });
}

std::string describe(const Frames& frames) {
  static std::mutex mutex;
  static auto& known = *new std::map<Frames, std::string>;
  const std::scoped_lock lock(mutex);
  std::string& best = known[frames];
  if (!best.empty()) return best;
  // The library's own source will do where there is nothing else, as on the threads of a matmul.
  const auto distance = [](const std::string& line) {
    if (has_any(line, {"/include/polygpu/", "/polygpu/dialects/", "/include/c++/", "/usr/include/"}) ||
        has_any(line, {POLYGPU_SOURCE_DIR "/backends/", POLYGPU_SOURCE_DIR "/src/compat/dialects/"}))
      return 3;
    return has_any(line, {POLYGPU_SOURCE_DIR "/src/runtime/", POLYGPU_SOURCE_DIR "/src/support/",
                          POLYGPU_SOURCE_DIR "/src/interop/"})
               ? 2
           : has_any(line, {POLYGPU_SOURCE_DIR "/src/"}) ? 1
                                                         : 0;
  };
  const std::vector<std::string> lines = lines_of(frames);
  return best = lines.empty() ? "an unknown line (it takes addr2line and -g)"
                              : *std::ranges::min_element(lines, {}, distance);
}

}  // namespace

Site site_at(const void* return_address) {
  struct Cached {
    const void* address;
    Site site;
  };
  thread_local constinit std::array<Cached, 256> cache{};
  Cached& cached = cache[reinterpret_cast<std::uintptr_t>(return_address) / 4 % cache.size()];
  if (cached.address != return_address) {
    const std::uint32_t number = return_address != nullptr ? sites().number_of({return_address}) : 0;
    cached = {return_address, Site{number >> site_bits == 0 ? number : 0}};
  }
  return cached.site;
}

Trace current_trace() {
  std::array<void*, 32> frames{};
  const int count = backtrace(frames.data(), static_cast<int>(frames.size()));
  return Trace{traces().number_of(Frames(frames.begin(), frames.begin() + count))};
}

std::string describe(Site site) { return describe(sites().at(static_cast<std::uint32_t>(site))); }
std::string describe(Trace trace) { return describe(traces().at(static_cast<std::uint32_t>(trace))); }

}  // namespace polygpu::sim::check
