// The vendor's own launch, for the baselines in files with device code.
#pragma once

#include <polygpu/kernel.hpp>

#include <cstddef>

#include "raw.hpp"

namespace bench::raw {

template <auto kernel, class... Arguments>
void launch(std::size_t blocks, unsigned threads, polygpu::NativeStream stream, Arguments... arguments) {
#ifdef POLYGPU_BACKEND_SIM
  // What <<<...>>> becomes there, in the C++ that the linter can read.
  const polygpu::sim::Launch pending(static_cast<unsigned>(blocks), threads, 0, stream);
  kernel(arguments...);
#else
  kernel<<<static_cast<unsigned>(blocks), threads, 0, stream>>>(arguments...);
#endif
}

/// Four floats that are loaded and stored as one.
struct alignas(16) Four {
  float x, y, z, w;
};

}  // namespace bench::raw
