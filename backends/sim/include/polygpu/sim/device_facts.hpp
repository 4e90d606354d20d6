// What intrinsics ask about the device that runs them.
#pragma once

namespace polygpu::sim {

/// Whether the simulated devices are AMD's.
bool is_amd_machine() noexcept;

/// The compute unit on which the calling thread's block is taken to run.
unsigned compute_unit() noexcept;
unsigned compute_unit_count() noexcept;

/// The bytes of dynamic shared memory that the calling thread's block has.
unsigned dynamic_shared_size() noexcept;

}  // namespace polygpu::sim
