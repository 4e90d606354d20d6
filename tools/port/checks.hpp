// What is looked for in one file, which has not been preprocessed.
#pragma once

#include <vector>

#include "branches.hpp"
#include "compiler/source/code.hpp"
#include "compiler/source/outline.hpp"
#include "finding.hpp"
#include "project.hpp"

namespace port {

/// In the order of their lines.
std::vector<Finding> check(const CodeBase::File& file, const Branches& branches, const Project& project);

/// Widths, masks and lockstep. `code` is a file, or the tokens of a #define.
void check_warps(const polygpu::source::Code& code, const polygpu::source::Outline& outline,
                 std::vector<Finding>& findings);

}  // namespace port
