#include <hip/hip_runtime.h>

#include "project.hpp"

__device__ int square(int number);

__global__ void write_square(int* numbers) { numbers[threadIdx.x] = square(threadIdx.x); }

void write_squares(int* numbers, hipStream_t stream) { write_square<<<1, block_size, 0, stream>>>(numbers); }
