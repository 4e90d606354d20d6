#include "common/progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

using namespace std::chrono_literals;

Progress::Progress(std::string label)
    : label_(std::move(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_(std::chrono::steady_clock::now() + 1s) {}

Progress::~Progress() {
  if (has_shown_ && on_terminal_) std::fputs("\r\033[K", stderr);
}

void Progress::show(double fraction) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + (on_terminal_ ? 100ms : 5s);
  has_shown_ = true;
  if (on_terminal_) {
    const std::string done(static_cast<std::size_t>(fraction * 40), '#');
    std::fprintf(stderr, "\r%s [%-40s] %3.0f%%", label_.c_str(), done.c_str(), fraction * 100);
  } else {
    std::fprintf(stderr, "%s: %.0f%%\n", label_.c_str(), fraction * 100);
  }
}
