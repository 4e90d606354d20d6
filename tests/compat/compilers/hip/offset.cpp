#include <hip/hip_runtime.h>

#include "project.hpp"

__global__ void add(int* numbers, int one, int other) { numbers[threadIdx.x] += one + other; }

// The build gives other numbers, with a comma at which nvcc would cut its argument.
#ifndef OFFSETS
#define OFFSETS 0, 0
#endif

void add_offset(int* numbers, hipStream_t stream) {
  hipLaunchKernelGGL(add, 1, block_size, 0, stream, numbers, OFFSETS);
}
