// What is looked for in one file, which has not been preprocessed.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/source/code.hpp"
#include "compiler/source/outline.hpp"
#include "finding.hpp"

namespace port {

using Words = std::set<std::string, std::less<>>;

/// Adds the names that look like a vendor's, and that the file declares itself.
void collect_own_names(const polygpu::source::Code& code, Words& own);

/// In the order of their lines.
std::vector<Finding> check(const polygpu::source::Code& code, const Words& own);

/// Widths, masks and lockstep. `code` is a file, or the tokens of a #define.
void check_warps(const polygpu::source::Code& code, const polygpu::source::Outline& outline,
                 std::vector<Finding>& findings);

}  // namespace port
