// Which skips a run may have. The table is expected_skips.txt, which is compiled in so that the tests can be
// carried to another machine.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// A test in any language reports a skip with a line of this, and then "TEST: REASON".
inline constexpr std::string_view skip_prefix = "skipped: ";

/// Whether this runs on the GPUs of backends/hip/stand_in, which execute no kernels.
bool is_on_stand_in();

/// The "TEST: REASON" of each skip in a test's output.
std::vector<std::string> skips_in(const std::string& output);

/// Nothing if the table expects this "TEST: REASON" here, and otherwise a message that says what to do.
std::optional<std::string> objection_to_skip(const std::string& skip);

}  // namespace test
