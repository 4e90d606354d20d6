// The findings of the simulator's checker as values, for tests. Without POLYGPU_CHECK there are none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace polygpu::checker {

enum class Kind : std::uint8_t {
  race,
  use_after_free,
  out_of_bounds,
  uninitialized,
  no_peer_access,
  wrong_space,
  barrier,
  misaligned,
  arithmetic
};

struct Report {
  Kind kind;
  std::string text;  ///< The report as it was printed to stderr.
  std::size_t occurrences;
};

struct Leak {
  std::size_t bytes;
  std::string text;
};

/// Whether the library was built with POLYGPU_CHECK.
[[nodiscard]] bool is_enabled() noexcept;
/// The name that reports use for a kind, such as "use-after-free".
[[nodiscard]] std::string_view name_of(Kind kind) noexcept;

/// Returns the reports since the last call. Reports that nobody takes make the process exit with status 66.
/// Work that is still queued has not been checked yet, so synchronize first.
std::vector<Report> take_reports();
/// The allocations and buffers that have not been freed so far.
[[nodiscard]] std::vector<Leak> leaks();

}  // namespace polygpu::checker
