#pragma once

namespace polygpu::sim {
class Kernel;
}  // namespace polygpu::sim

namespace polygpu::detail {

/// A __global__ function without its type.
struct KernelEntry {
  const void* function;
  /// For the simulator alone: makes a runnable copy of the function and its arguments, which the caller owns.
  const sim::Kernel* (*bind)(const void* function, void** arguments);
};

}  // namespace polygpu::detail
