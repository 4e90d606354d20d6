#include "library.cuh"

__device__ int calls = 100;
__constant__ int factors[3] = {2, 3, 5};

__device__ int scaled(int value) {
  atomicAdd(&calls, 1);
  return value * factors[1];
}

__global__ void from_library(int* out) { *out = scaled(11); }
