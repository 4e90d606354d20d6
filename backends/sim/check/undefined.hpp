// Reports what a kernel does that C++ leaves undefined, where the CPU's result may not be the GPU's.
#pragma once

#include <polygpu/checker.hpp>

#include <string>

#include "sim/kernel/source_lines.hpp"

namespace polygpu::sim::check {

/// About a fault that ends the running kernel. The caller is not being observed.
void report_in_kernel(checker::Kind kind, const Frames& frames, const std::string& headline,
                      const char* remedy);

}  // namespace polygpu::sim::check
