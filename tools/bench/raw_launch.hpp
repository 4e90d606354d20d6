// The vendor's own launch, for the baselines in files with device code.
#pragma once

#include <polygpu/kernel.hpp>

#include <cstddef>

#include "raw.hpp"

namespace bench::raw {

template <auto kernel, class... Arguments>
void launch(std::size_t blocks, unsigned threads, polygpu::NativeStream stream, Arguments... arguments) {
#ifndef POLYGPU_BACKEND_SIM
  kernel<<<static_cast<unsigned>(blocks), threads, 0, stream>>>(arguments...);
#else
  // What that launch becomes on the simulator, in the C++ that the linter can read.
  const polygpu::sim::Launch pending(static_cast<unsigned>(blocks), threads, 0, stream);
  kernel(arguments...);
#endif
}

/// Four floats that are loaded and stored as one.
struct alignas(16) Four {
  float x, y, z, w;
};

}  // namespace bench::raw
