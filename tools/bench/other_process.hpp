#pragma once

#include <string>
#include <vector>

#include "common/json.hpp"

namespace bench {

/// Runs this program again with further variables ("NAME=value") and returns the JSON that it prints.
/// Partitions and peer access are settled when a process starts, so rows that need them cannot run in this
/// one.
Json run_in_other_process(const std::vector<std::string>& variables, std::vector<std::string> arguments);

}  // namespace bench
