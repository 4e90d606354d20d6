#pragma once

#include <polygpu/sim/kernel.hpp>

#include <chrono>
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
  void (*clear_static_shared)();  ///< Called before each block, unless it is null.
  bool is_cooperative;
  std::size_t cores;  ///< The most that it may use.
  const char* name;
  bool is_amd;
  std::chrono::seconds patience;  ///< How long the machine may stand still before that is a deadlock.
};

/// Runs the blocks in order on the calling thread, and on further threads if a block waits for a later one
/// or the kernel turns out to be long.
polygpuSimError_t run(const Grid& grid);

}  // namespace polygpu::sim
