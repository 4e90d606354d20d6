// CUDA's warp functions beside a program's own overloads. Nothing here depends on the width of a warp.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../cuda/show.hpp"
#include "warps.hpp"

namespace {
constexpr unsigned everyone = 0xffffffff;
}  // namespace

// Its parameters are not quite CUDA's.
__device__ inline Marked __shfl_down_sync(unsigned mask, const Marked& own, int distance,
                                          int width = warpSize) {
  return {__shfl_down_sync(mask, own.value, distance, width) + mark};
}

template <class T>
__device__ Complex<T> __shfl_xor_sync(unsigned mask, Complex<T> own, int bits, int width = warpSize) {
  return {__shfl_xor_sync(mask, own.real, bits, width), -__shfl_xor_sync(mask, own.imaginary, bits, width)};
}

// For every type: numbers must still go to the built-in functions, or this would call itself.
template <class T>
__device__ T __shfl_up_sync(unsigned mask, T own, unsigned distance, int width = warpSize) {
  return {__shfl_up_sync(mask, own.value, distance, width) + mark};
}

namespace library {

__device__ inline int __shfl_sync(unsigned mask, int value, int source) {
  return ::__shfl_sync(mask, value, source) + mark;
}
__device__ inline bool __any_sync(unsigned mask, bool vote) { return ::__any_sync(mask, vote) == 0; }

}  // namespace library

__global__ void masked(int* out) {
  const int own = static_cast<int>(threadIdx.x);
  const auto real = static_cast<float>(own);
  __syncwarp();
  __syncwarp(everyone);
  const int values[] = {
      __shfl_down_sync(everyone, Marked{own}, 1).value,
      __shfl_down_sync(everyone, Marked{own}, 2U, 8).value,
      __shfl_xor_sync(everyone, Complex<int>{own, own}, 1).imaginary,
      __shfl_up_sync(everyone, Marked{own}, 1).value,
      library::__shfl_sync(everyone, own, 3),
      library::__any_sync(everyone, own < 0),
      __shfl_sync(everyone, static_cast<short>(own), 6),
      static_cast<int>(__half2float(__shfl_down_sync(everyone, __float2half(real), 3))),
      static_cast<int>(__high2float(__shfl_sync(everyone, __float2half2_rn(real), 9))),
      static_cast<int>(__bfloat162float(__shfl_xor_sync(everyone, __float2bfloat16(real), 8))),
      static_cast<int>(::__ballot_sync(::__activemask(), own < 3))};
  keep(values, out);
}

int main() {
  const Results<int> with_mask(11), without_mask(9);
  masked<<<1, 64>>>(with_mask);
  with_mask.show("masked");
  maskless<<<1, 64>>>(without_mask);
  without_mask.show("maskless");
}
