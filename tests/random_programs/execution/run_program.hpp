#pragma once

#include <polygpu/device.hpp>

#include <vector>

#include "execution/verdict.hpp"
#include "program.hpp"

namespace random_programs {

/// Runs the program's threads and then its health check, and sees that memory returns to where it was. It
/// returns only if the program passes. The process must have the program's machine.
void run_program(const RandomProgram& program, const std::vector<polygpu::Device>& devices,
                 Progress& progress);

}  // namespace random_programs
