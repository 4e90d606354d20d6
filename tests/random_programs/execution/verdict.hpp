// How the process that runs a program tells its parent what happened: by a journal on its standard error, by
// its exit status, and by counters in shared memory.
#pragma once

#include <polygpu/error.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "values.hpp"

namespace random_programs {

/// Those from wrong_value to checker_report are also exit statuses.
enum class Verdict : std::uint8_t {
  passed = 0,
  wrong_value = 100,
  unexplained_error,
  broken_promise,
  memory_kept,
  checker_report,
  hang,
  crash,
};

std::string_view to_text(Verdict verdict);

/// What a process has done so far. Any of its threads may count.
struct Progress {
  static constexpr std::size_t error_kinds = static_cast<std::size_t>(polygpu::ErrorKind::vendor) + 1;

  std::atomic<std::size_t> programs_passed = 0;
  std::atomic<std::size_t> comparisons = 0;
  std::array<std::atomic<std::size_t>, error_kinds> errors{};
  std::atomic<bool> link_was_given_up = false;
};

/// Adds a line to the journal.
void note(const std::string& line);
/// Ends the process at once, from any thread or callback.
[[noreturn]] void fail(Verdict verdict, const std::string& reason);
/// Fails unless the two are equal.
void compare(Progress& progress, const std::string& what, std::span<const Value> found,
             std::span<const Value> expected);

}  // namespace random_programs
