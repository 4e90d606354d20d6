// The vendor's own launch, for the baselines in files with device code.
#pragma once

#include <polygpu/kernel.hpp>

#include <cstddef>

#include "raw.hpp"

namespace bench::raw {

inline dim3 as_dim3(polygpu::Extent sizes) {
  return {static_cast<unsigned>(sizes.x), static_cast<unsigned>(sizes.y), static_cast<unsigned>(sizes.z)};
}

template <auto kernel, class... Arguments>
void launch(polygpu::Extent grid, polygpu::Extent block, polygpu::NativeStream stream,
            Arguments... arguments) {
  const dim3 blocks = as_dim3(grid);
  const dim3 threads = as_dim3(block);
#ifndef POLYGPU_BACKEND_SIM
  kernel<<<blocks, threads, 0, stream>>>(arguments...);
#else
  // What that launch becomes on the simulator, in the C++ that the linter can read.
  const polygpu::sim::Launch pending(blocks, threads, 0, stream);
  kernel(arguments...);
#endif
}

/// Four floats that are loaded and stored as one.
struct alignas(16) Four {
  float x, y, z, w;
};

}  // namespace bench::raw
