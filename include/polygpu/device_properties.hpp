#pragma once

#include <polygpu/launch_shape.hpp>

#include <cstddef>
#include <string>

namespace polygpu {

/// NVIDIA's compute capability. On AMD, the first two numbers of the gfx version.
struct ComputeCapability {
  int major = 0;
  int minor = 0;
};

struct DeviceProperties {
  std::string name;
  std::string architecture;  ///< "sm_90", "gfx90a" or "sim".
  ComputeCapability compute_capability;
  std::string uuid;              ///< "GPU-...". Empty where the card has none.
  std::string pci_address;       ///< "0000:3b:00.0"
  std::size_t memory_bytes = 0;  ///< For a partition, its share of the GPU's memory.
  int compute_units = 0;  ///< NVIDIA's SMs. For a partition, its share, which the vendor may round down.
  int warp_size = 0;
  std::size_t max_block_threads = 0;
  Extent max_block;
  Extent max_grid;
  std::size_t max_shared_bytes = 0;  ///< For one block.
  bool integrated = false;           ///< It shares the host's memory.
};

}  // namespace polygpu
