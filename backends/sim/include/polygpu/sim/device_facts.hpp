// What intrinsics ask about the device that runs them.
#pragma once

namespace polygpu::sim {

/// Whether the simulated devices are AMD's.
bool is_amd_machine() noexcept;

/// The compute unit on which the calling thread's block is taken to run.
unsigned compute_unit() noexcept;

}  // namespace polygpu::sim
