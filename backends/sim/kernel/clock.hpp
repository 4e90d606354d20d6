#pragma once

namespace polygpu::sim {

/// Tells the kernels' clock that the calling host thread begins a launch.
void restart_clock_waits() noexcept;

}  // namespace polygpu::sim
