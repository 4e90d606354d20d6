// The vendor's own launch, for the baselines in files with device code.
#pragma once

#include <polygpu/kernel.hpp>

#include <cstddef>
#include <memory>

#include "raw.hpp"

#ifdef POLYGPU_BACKEND_SIM
#include <polygpu/sim/bound_launch.hpp>
#endif

namespace bench::raw {

template <auto kernel, class... Arguments>
void launch(std::size_t blocks, unsigned threads, polygpu::NativeStream stream, Arguments... arguments) {
#ifdef POLYGPU_BACKEND_SIM
  const auto body = [=](polygpu::sim::Indices) { kernel(arguments...); };
  check(polygpu::sim::launch({static_cast<unsigned>(blocks), threads, 0, stream}, nullptr,
                             std::make_unique<polygpu::sim::KernelOf<decltype(body)>>(body)));
#else
  kernel<<<static_cast<unsigned>(blocks), threads, 0, stream>>>(arguments...);
#endif
}

/// Four floats that are loaded and stored as one.
struct alignas(16) Four {
  float x, y, z, w;
};

}  // namespace bench::raw
