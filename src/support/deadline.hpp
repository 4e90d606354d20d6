// Waiting with a timeout. The vendors' waits have none, so the library polls.
#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <thread>

#include "support/errors.hpp"

namespace polygpu::detail {

/// "250 ms" or "1.5 s".
inline std::string format_duration(std::chrono::nanoseconds time) {
  using namespace std::chrono_literals;
  return time < 1s ? text::concat(time / 1.0ms, " ms") : text::concat(time / 1.0s, " s");
}

/// Throws unless a user's timeout is positive, and shortens it so that adding it to a clock's time cannot
/// overflow.
inline std::chrono::nanoseconds usable_timeout(std::chrono::nanoseconds timeout) {
  constexpr std::chrono::years longest{100};  // 64 bits of nanoseconds end at 292 years.
  if (timeout.count() <= 0) reject("a timeout must be above 0");
  return std::min<std::chrono::nanoseconds>(timeout, longest);
}

/// Tells how long ago it was made.
class Stopwatch {
 public:
  [[nodiscard]] std::chrono::nanoseconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Calls `is_done()`, at least once, until it is true or `timeout` has passed. Returns its last answer.
/// After each "no" it calls `while_waiting(time_waited)`, which may throw to give up early.
template <class IsDone, class WhileWaiting>
bool poll_for(std::chrono::nanoseconds timeout, IsDone is_done, WhileWaiting while_waiting) {
  // A sleep takes far longer than it asks for, which would show in a short wait. So it only yields at first.
  constexpr std::chrono::milliseconds time_without_sleep{10};
  // After that it sleeps for a 64th of the time waited so far, which delays the answer by under 2%.
  constexpr int sleep_divisor = 64;
  constexpr std::chrono::milliseconds longest_sleep{1};

  const Stopwatch stopwatch;
  while (!is_done()) {
    const std::chrono::nanoseconds waited = stopwatch.elapsed();
    while_waiting(waited);
    if (waited >= timeout) return false;
    if (waited < time_without_sleep) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / sleep_divisor, longest_sleep));
    }
  }
  return true;
}

template <class IsDone>
bool poll_for(std::chrono::nanoseconds timeout, IsDone is_done) {
  return poll_for(timeout, is_done, [](std::chrono::nanoseconds /*waited*/) {});
}

}  // namespace polygpu::detail
