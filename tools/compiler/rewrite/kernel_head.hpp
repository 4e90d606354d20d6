// What the rewriter takes from the head of a kernel, for enter_kernel() of <polygpu/sim/launch.hpp>.
#pragma once

#include <string>
#include <vector>

#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

/// Its `__launch_bounds__(...)`.
std::optional<source::Span> launch_bounds_of(const source::Code& code, const source::Function& kernel);

// The rest is for a kernel that has a name.

/// Defines the local class polygpu_kernel, which says what the kernel needs of a launch, and polygpu_type,
/// which is the type of its function.
std::string kernel_class(const source::Code& code, const source::Outline& outline,
                         const source::Function& kernel, int architecture,
                         const std::vector<std::string>& shared_variables);

/// A function object that passes the kernel to its argument.
std::string kernel_naming_lambda(const source::Code& code, const source::Function& kernel);

/// A braced list with the address of each argument.
std::string kernel_arguments(const source::Code& code, const source::Function& kernel);

/// The captures of the lambda that the kernel's body becomes, with their brackets.
std::string kernel_captures(const source::Code& code, const source::Function& kernel);

}  // namespace polygpu::rewrite
