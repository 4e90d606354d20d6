// Mistakes of programs that use Thrust, CUB and libcu++. The argument chooses one. Each line that a report
// must name ends in that argument.
#include <thrust/device_malloc.h>
#include <thrust/for_each.h>
#include <thrust/reduce.h>

#include <cub/block/block_reduce.cuh>
#include <cuda/latch>
#include <new>
#include <string>

#include "checking.cuh"

__global__ void sum_twice(int* sums) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage shared;
  const int first = Reduce(shared).Sum(1);
  const int second = Reduce(shared).Sum(2);  // reuse
  if (threadIdx.x == 0) *sums = first + second;
}

__global__ void wait_for_one_too_many(cuda::latch<cuda::thread_scope_device>* latch) {
  if (threadIdx.x == 0) new (latch) cuda::latch<cuda::thread_scope_device>(blockDim.x + 1);
  __syncthreads();
  latch->arrive_and_wait();
}

int main(int, char** arguments) {
  const std::string mistake = arguments[1];
  thrust::device_vector<int> items(1000);
  int* const first = address(items);
  cudaStream_t other = nullptr;
  CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));

  if (mistake == "reuse") sum_twice<<<1, 128>>>(first);
  if (mistake == "functor")
    thrust::for_each(items.begin(), items.end(), [first] __device__(int&) { ++*first; });  // functor
  if (mistake == "stream") {
    thrust::fill(thrust::cuda::par_nosync.on(other), items.begin(), items.end(), 1);  // stream
    thrust::reduce(items.begin(), items.end());
  }
  if (mistake == "unwritten") {
    const thrust::device_ptr<int> fresh = thrust::device_malloc<int>(1000);
    thrust::reduce(fresh, fresh + 1000);  // unwritten
  }
  if (mistake == "bounds") thrust::reduce(items.begin(), items.end() + 1);  // bounds
  if (mistake == "latch") {
    wait_for_one_too_many<<<1, 32>>>(reinterpret_cast<cuda::latch<cuda::thread_scope_device>*>(first));
    std::_Exit(cudaDeviceSynchronize() == cudaErrorLaunchTimeout ? 66 : 0);
  }
  CHECK(cudaDeviceSynchronize());
}
