// Counts bytes on all GPUs. This is plain HIP, and knows nothing of polygpu.
#include <hip/hip_runtime.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

constexpr unsigned bins = 256;  // and threads in a block, each of which looks after one bin
constexpr unsigned blocks = 32;
constexpr unsigned bytes = 1 << 18;  // on each GPU

using Histogram = std::array<unsigned, bins>;

__device__ unsigned totals[bins];

__global__ void count(const unsigned char* data, unsigned size) {
  __shared__ unsigned counts[bins];
  counts[hipThreadIdx_x] = 0;
  __syncthreads();
  for (unsigned i = hipBlockIdx_x * bins + hipThreadIdx_x; i < size; i += hipGridDim_x * bins)
    atomicAdd(&counts[data[i]], 1U);
  __syncthreads();
  atomicAdd(&totals[hipThreadIdx_x], counts[hipThreadIdx_x]);
}

void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "histogram: %s\n", hipGetErrorString(error));
  std::exit(1);
}

}  // namespace

int main() {
  int gpus = 0;
  check(hipGetDeviceCount(&gpus));
  std::minstd_rand random(1);
  Histogram expected{};
  std::vector<unsigned char*> inputs(gpus);
  for (int gpu = 0; gpu < gpus; ++gpu) {
    check(hipSetDevice(gpu));
    check(hipHostMalloc(&inputs[gpu], bytes, hipHostMallocMapped));
    for (unsigned i = 0; i < bytes; ++i) {
      inputs[gpu][i] = random() % bins;
      ++expected[inputs[gpu][i]];
    }
    hipLaunchKernelGGL(count, dim3(blocks), dim3(bins), 0, nullptr, inputs[gpu], bytes);
    check(hipGetLastError());
  }

  Histogram sum{};
  for (int gpu = 0; gpu < gpus; ++gpu) {
    Histogram part{};
    check(hipSetDevice(gpu));
    check(hipMemcpyFromSymbol(part.data(), HIP_SYMBOL(totals), sizeof part));
    check(hipHostFree(inputs[gpu]));
    for (unsigned bin = 0; bin < bins; ++bin) sum[bin] += part[bin];
  }
  std::printf("%u bytes on each of %d GPUs: the counts are %s\n", bytes, gpus,
              sum == expected ? "right" : "wrong");
  return sum == expected ? 0 : 1;
}
