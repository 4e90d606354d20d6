// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
// Programs call it with no state, so AMD GPUs get it too.
#pragma once

#include <cuda_runtime.h>

static inline __host__ __device__ uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
  unsigned x = counter.x, y = counter.y, z = counter.z, w = counter.w;
  for (unsigned round = 0; round < 10; ++round) {
    const unsigned long long from_x = 0xd2511f53ULL * x;
    const unsigned long long from_z = 0xcd9e8d57ULL * z;
    x = static_cast<unsigned>(from_z >> 32) ^ y ^ (key.x + round * 0x9e3779b9U);
    z = static_cast<unsigned>(from_x >> 32) ^ w ^ (key.y + round * 0xbb67ae85U);
    y = static_cast<unsigned>(from_z);
    w = static_cast<unsigned>(from_x);
  }
  return make_uint4(x, y, z, w);
}
