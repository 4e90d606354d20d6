#pragma once

#include <cstddef>

namespace polygpu::sim {
class Kernel;
}  // namespace polygpu::sim

namespace polygpu::detail {

/// A __global__ function without its type.
struct KernelEntry {
  const void* function;
  // These are for the simulator alone.
  /// Makes a runnable copy of the function and its arguments, which the caller owns.
  const sim::Kernel* (*bind)(const void* function, void** arguments) = nullptr;
  const std::size_t* parameter_sizes = nullptr;       ///< In bytes, one for each parameter, and then a 0.
  const std::size_t* parameter_alignments = nullptr;  ///< In the same way.
};

}  // namespace polygpu::detail
