// Waits that end. The vendors have none with a deadline.
#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <thread>

#include "support/errors.hpp"

namespace polygpu::detail {

inline std::string format_duration(std::chrono::nanoseconds time) {
  using namespace std::chrono_literals;
  return time < 1s ? text::concat(time / 1.0ms, " ms") : text::concat(time / 1.0s, " s");
}

/// A user's timeout, shortened so that adding it to a clock's time cannot overflow.
inline std::chrono::nanoseconds usable_timeout(std::chrono::nanoseconds timeout) {
  if (timeout.count() <= 0) reject("a timeout must be above 0");
  return std::min<std::chrono::nanoseconds>(timeout, std::chrono::years(100));
}

/// Whether `is_done()` has come true within that time.
template <class IsDone>
bool poll_for(std::chrono::nanoseconds timeout, IsDone is_done) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!is_done()) {
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited >= timeout) return false;
    // A sleep takes far longer than it asks for, which would show in a short wait.
    if (waited < 10ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 64, 1ms));
    }
  }
  return true;
}

}  // namespace polygpu::detail
