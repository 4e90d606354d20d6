#pragma once

#include <polygpu/detail/team.hpp>

#include <string>

#include "support/whole_file.hpp"

namespace polygpu::detail {

/// Writes one file from all of a team's processes, so that it appears whole or not at all. The first calls
/// `begin`, and then all call `write`. If any throws an Error, all do.
void write_file_together(Team& team, const std::string& path, const WriteFile& begin, const WriteFile& write);

}  // namespace polygpu::detail
