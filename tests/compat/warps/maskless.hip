// HIP's warp functions beside a program's own overloads. Nothing here depends on the width of a warp.
#include <hip/hip_fp16.h>

#include "warps.hpp"

// Its parameters are not quite HIP's.
__device__ inline Marked __shfl_down(const Marked& own, int distance, int width = warpSize) {
  return {__shfl_down(own.value, distance, width) + mark};
}

template <class T>
__device__ Complex<T> __shfl_xor(Complex<T> own, int bits, int width = warpSize) {
  return {__shfl_xor(own.real, bits, width), -__shfl_xor(own.imaginary, bits, width)};
}

// For every type: numbers must still go to the built-in functions, or this would call itself.
template <class T>
__device__ T __shfl_up(T own, unsigned distance, int width = warpSize) {
  return {__shfl_up(own.value, distance, width) + mark};
}

namespace library {

__device__ inline int __shfl(int value, int source) { return ::__shfl(value, source) + mark; }
__device__ inline bool __all(bool vote) { return ::__all(vote) == 0; }

}  // namespace library

__global__ void maskless(int* out) {
  const int own = static_cast<int>(threadIdx.x);
  const int values[] = {__shfl_down(Marked{own}, 1).value,
                        __shfl_down(Marked{own}, 2U, 8).value,
                        __shfl_xor(Complex<int>{own, own}, 1).imaginary,
                        __shfl_up(Marked{own}, 1).value,
                        library::__shfl(own, 3),
                        library::__all(own < 0),
                        __shfl(static_cast<short>(own), 6),
                        ::__any(own == 9),
                        static_cast<int>(::__ballot(own < 3))};
  keep(values, out);
}
