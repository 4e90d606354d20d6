#include "project.hpp"

static __device__ int plugin_total;

static __global__ void add_up(const int* numbers) { atomicAdd(&plugin_total, numbers[threadIdx.x]); }

int sum_on_device(const int* numbers) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, numbers);
  if (attributes.type != cudaMemoryTypeDevice) return -1;
  add_up<<<1, block_size>>>(numbers);
  int sum = 0;
  cudaMemcpyFromSymbol(&sum, plugin_total, sizeof sum);
  return sum;
}
