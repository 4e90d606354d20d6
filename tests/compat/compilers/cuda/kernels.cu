#include "project.hpp"

extern __device__ int total;
__device__ int doubled(int number);

__global__ void add_doubles() { atomicAdd(&total, doubled(threadIdx.x)); }

int sum_of_doubles(cudaStream_t stream) {
#if defined(__NVCC__) && defined(__CUDACC_RDC__)  // as under nvcc -dc
  add_doubles<<<1, block_size, 0, stream>>>();
#endif
  int sum = 0;
  cudaMemcpyFromSymbolAsync(&sum, total, sizeof sum, 0, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return sum;
}
