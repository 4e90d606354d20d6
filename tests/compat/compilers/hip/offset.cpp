#include <hip/hip_runtime.h>

#include "project.hpp"

__global__ void add(int* numbers, int one, int other) { numbers[threadIdx.x] += one + other; }

// The build defines OFFSETS as two numbers with a comma between them.
void add_offset(int* numbers, hipStream_t stream) {
  hipLaunchKernelGGL(add, 1, block_size, 0, stream, numbers, OFFSETS);
}
