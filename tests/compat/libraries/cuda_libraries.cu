// Thrust and CUB as CUDA code uses them.
#include <cuda_bf16.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system/cuda/memory.h>
#include <thrust/system/cuda/memory_resource.h>
#include <thrust/system/cuda/pointer.h>
#include <thrust/system/cuda/vector.h>
#include <thrust/system_error.h>
#include <thrust/transform.h>

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/util_debug.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "../cuda/show.hpp"

#ifndef __CUDACC__
#error "Thrust's headers must leave __CUDACC__ defined"
#endif

void show_hip_libraries();

void show_thrust(cudaStream_t stream) {
  thrust::device_vector<int> values(std::vector<int>{3, 1, 4, 2});
  thrust::sort(values.begin(), values.end());
  const auto policy = thrust::cuda::par.on(stream);
  thrust::transform(policy, values.begin(), values.end(), values.begin(), [] __device__(int value) {
#ifdef __CUDA_ARCH__
    return value * value;
#else
    return value;
#endif
  });
  const int sum = thrust::reduce(policy, values.begin(), values.end());
  const thrust::cuda::vector<int> copy = values;
  const thrust::system_error error(cudaErrorInvalidValue, thrust::cuda_category());
  show("thrust", sum, static_cast<int>(copy[1]), error.code().value(),
       thrust::abs(thrust::complex<float>(3, 4)));
}

__global__ void sums(int* out) {
  using BlockReduce = cub::BlockReduce<int, 128>;
  using WarpReduce = cub::WarpReduce<int, 8>;
  __shared__ BlockReduce::TempStorage block_storage;
  __shared__ WarpReduce::TempStorage warp_storage[128 / 8];
  const int own = static_cast<int>(threadIdx.x);
  const int of_block = BlockReduce(block_storage).Sum(own);
  const int of_lanes = WarpReduce(warp_storage[own / 8]).Sum(__shfl_xor_sync(0xffffffff, own, 8));
  if (own != 0) return;
  out[0] = of_block;
  out[1] = of_lanes;
}

void show_cub(cudaStream_t stream) {
  const Results<int> results(2), scanned(2);
  sums<<<1, 128, 0, stream>>>(results);
  std::size_t bytes = 0;
  CubDebugExit(cub::DeviceScan::InclusiveSum(nullptr, bytes, results.data(), scanned.data(), 2, stream));
  const Results<char> scratch(static_cast<int>(bytes));
  CHECK(cub::DeviceScan::InclusiveSum(scratch.data(), bytes, results.data(), scanned.data(), 2, stream));
  scanned.show("cub");
}

int main() {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreate(&stream));
  show_thrust(stream);
  show_cub(stream);
  show_hip_libraries();
}
