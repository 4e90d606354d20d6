// An array is one allocation of device memory, with its rows packed. A mipmapped array has one for each
// level.
#pragma once

#include <cuda_runtime.h>

#include <array>

#include "compat/textures/formats.hpp"

namespace polygpu::port::textures {

struct Array {
  int device;
  cudaChannelFormatDesc channels;
  Format format;
  cudaExtent extent;  ///< In texels, with 0 for each dimension that it lacks.
  unsigned flags;
  Level memory;
  bool is_level;  ///< A mipmapped array owns it.

  [[nodiscard]] bool has_any(unsigned wanted) const { return (flags & wanted) != 0; }
  [[nodiscard]] bool is_volume() const {
    return extent.depth != 0 && !has_any(cudaArrayLayered | cudaArrayCubemap);
  }
};

struct MipmappedArray {
  int device;
  unsigned level_count;
  std::array<cudaArray_t, max_levels> levels;
};

// Each throws Failure if there is no such array.
Array array_of(cudaArray_const_t handle);
MipmappedArray mipmapped_array_of(cudaMipmappedArray_const_t handle);

void forget_arrays_of(int device);

/// Its fields for textures and surfaces are set, and no others.
const Properties& texture_limits();

/// The array's memory, if it holds the box. The box's x and width are in bytes.
cudaError_t find_box(cudaArray_const_t array, cudaPos corner, cudaExtent size,
                     cudaPitchedPtr& memory) noexcept;

}  // namespace polygpu::port::textures
