// For calls of the runtime that are made outside the simulator, from its other calls.
#pragma once

#include <polygpu/sim/runtime_types.h>

namespace polygpu::sim {

/// Makes a failure the calling thread's last error.
void set_last_error(polygpuSimError_t error) noexcept;

}  // namespace polygpu::sim
