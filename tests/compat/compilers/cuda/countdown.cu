#include "project.hpp"

static __device__ __noinline__ int own_place() { return threadIdx.x; }

static __global__ void reverse_places(int* numbers) {
  __shared__ int places[block_size];
  places[own_place()] = own_place();
  __syncthreads();
  numbers[own_place()] = places[block_size - 1 - own_place()];
}

int* make_countdown() {
  int* numbers = nullptr;
  cudaMalloc(&numbers, block_size * sizeof(int));
  reverse_places<<<1, block_size>>>(numbers);
  cudaDeviceSynchronize();
  return numbers;
}
