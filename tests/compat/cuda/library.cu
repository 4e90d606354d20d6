#include "library.cuh"

__device__ int calls = 100;
__constant__ int factors[3] = {2, 3, 5};

__device__ int scaled(int value) {
  atomicAdd(&calls, 1);
  return value * factors[1];
}

// ROCm's vectors have these operators too, with another meaning.
__host__ __device__ inline void operator+=(int2& sum, int2 term) {
  sum = make_int2(sum.x + term.y, sum.y + term.x);
}
__host__ __device__ inline int operator*(int2 one, int2 other) { return one.x * other.x + one.y * other.y; }

__global__ void from_library(int* out) {
  int2 sum = make_int2(1, 0);
  sum += make_int2(3, 1);
  const int product = sum * make_int2(1, 3);
  *out = scaled(product);
}
