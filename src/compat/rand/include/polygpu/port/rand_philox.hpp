// Programs call cuRAND's Philox with no state, so AMD GPUs get it too.
#pragma once

#include <cuda_runtime.h>
#include <polygpu/detail/philox.hpp>

static inline __host__ __device__ uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
  std::uint32_t words[] = {counter.x, counter.y, counter.z, counter.w};
  polygpu::detail::philox(words, key.x, key.y);
  return make_uint4(words[0], words[1], words[2], words[3]);
}
