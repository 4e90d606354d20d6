#include "project.hpp"

#if !defined(__NVCC__) || !defined(__CUDACC_RDC__)
#error "nvcc defines these"
#endif

extern __device__ int total;
__device__ int doubled(int number);

__global__ void add_doubles() { atomicAdd(&total, doubled(threadIdx.x)); }

int sum_of_doubles(cudaStream_t stream) {
  add_doubles<<<1, block_size, 0, stream>>>();
  int sum = 0;
  cudaMemcpyFromSymbolAsync(&sum, total, sizeof sum, 0, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return sum;
}
