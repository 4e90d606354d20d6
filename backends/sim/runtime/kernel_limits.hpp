// The program's kernels, and what a GPU refuses of them. A refusal throws ApiError, and says why on standard
// error.
#pragma once

#include <polygpu/sim/kernel_needs.hpp>

#include "sim/machine/machine.hpp"

namespace polygpu::sim {

/// A kernel that the rewriter has not seen needs nothing.
KernelNeeds needs_of(const void* function);

unsigned max_threads_of(const KernelNeeds& needs);
/// The most dynamic shared memory that the kernel may have. With no `function`, the most that any kernel may.
std::size_t dynamic_shared_bytes_allowed(const Machine& machine, const Device& device, const void* function,
                                         const KernelNeeds& needs);

/// For what NVIDIA's compiler, or AMD's, would not have built.
void require_buildable(const Machine& machine, const void* function, const KernelNeeds& needs);
void require_block_within_bounds(const Machine& machine, const KernelNeeds& needs, std::uint64_t threads);
/// `allowed` is the most that `dynamic_bytes` may be.
void require_shared_memory(const KernelNeeds& needs, std::size_t dynamic_bytes, std::size_t allowed);

}  // namespace polygpu::sim
