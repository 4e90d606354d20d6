#include "common/progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

namespace {

constexpr std::chrono::milliseconds quiet_start{1000};
constexpr std::chrono::milliseconds time_between_bars{100};
constexpr std::chrono::milliseconds time_between_lines{5000};
constexpr int bar_columns = 40;
constexpr const char* erase_line = "\r\033[K";

}  // namespace

Progress::Progress(std::string label)
    : label_(std::move(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_(std::chrono::steady_clock::now() + quiet_start) {}

Progress::~Progress() {
  if (has_shown_ && on_terminal_) std::fputs(erase_line, stderr);
}

void Progress::show(double fraction) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + (on_terminal_ ? time_between_bars : time_between_lines);
  has_shown_ = true;
  if (on_terminal_) {
    const std::string done(static_cast<std::size_t>(fraction * bar_columns), '#');
    std::fprintf(stderr, "\r%s [%-*s] %3.0f%%", label_.c_str(), bar_columns, done.c_str(), fraction * 100);
  } else {
    std::fprintf(stderr, "%s: %.0f%%\n", label_.c_str(), fraction * 100);
  }
}
