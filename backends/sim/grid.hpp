#pragma once

#include <polygpu/sim/kernel.hpp>

#include <cstddef>
#include <memory>

namespace polygpu::sim {

struct Device;

/// A launch that has been accepted.
struct Grid {
  std::shared_ptr<const Kernel> kernel;
  Device* device;
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes;
  bool is_cooperative;
};

/// Runs the blocks in order on the calling thread, and on further threads if a block waits for a later one.
polygpuSimError_t run(const Grid& grid);

}  // namespace polygpu::sim
