// Launches a kernel that has been bound to its arguments. It is apart from launch.hpp, which ported programs
// see.
#pragma once

#include <polygpu/sim/launch.hpp>

#include <memory>

namespace polygpu::sim {

/// `function` identifies the kernel, for its limits and to polygpuSimFuncSetAttribute.
polygpuSimError_t launch(const LaunchConfiguration& configuration, const void* function,
                         std::unique_ptr<const Kernel> kernel);

}  // namespace polygpu::sim
