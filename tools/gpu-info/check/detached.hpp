// A call into a sick driver may never return, so each runs on a thread that can be left behind. The work must
// own all that it uses.
#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <stdexcept>
#include <thread>
#include <utility>

#include "gpu-info/terminal.hpp"

using Clock = std::chrono::steady_clock;

template <class Work>
auto start_detached(Work work) {
  // What the work owns is gone before its answer comes, and not whenever the thread gets round to ending.
  std::packaged_task task([held = std::make_unique<Work>(std::move(work))]() mutable {
    const std::unique_ptr<Work> own = std::move(held);
    return (*own)();
  });
  auto answer = task.get_future();
  std::thread(std::move(task)).detach();
  return answer;
}

inline std::runtime_error no_answer_within(std::chrono::duration<double> timeout) {
  return std::runtime_error("no answer within " + format_number(timeout.count(), 1, " s") +
                            "; the device or its driver may have hung");
}

/// Throws what the work has thrown, or an error once `timeout` has passed since `start`.
template <class T>
T await_answer(std::future<T>& answer, Clock::time_point start, std::chrono::nanoseconds timeout) {
  if (answer.wait_until(start + timeout) != std::future_status::ready) throw no_answer_within(timeout);
  return answer.get();
}
