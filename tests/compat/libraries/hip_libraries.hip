// rocThrust and hipCUB as HIP code uses them.
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/system/hip/execution_policy.h>

#include <cstdio>
#include <hipcub/block/block_scan.hpp>
#include <hipcub/iterator/counting_input_iterator.hpp>

__global__ void running_sums(int* values) {
  using BlockScan = hipcub::BlockScan<int, 64>;
  __shared__ BlockScan::TempStorage storage;
  const int own = values[threadIdx.x] + hipcub::CountingInputIterator<int>(1)[threadIdx.x];
  BlockScan(storage).InclusiveScan(own, values[threadIdx.x], hipcub::Sum());
}

void show_hip_libraries() {
  thrust::device_vector<int> values(64);
  thrust::fill(thrust::hip::par.on(nullptr), values.begin(), values.end(), 2);
  running_sums<<<1, 64>>>(thrust::raw_pointer_cast(values.data()));
  std::printf("hipcub: %d\n", static_cast<int>(values.back()));
}
