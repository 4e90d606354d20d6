// What HIP spells in its own way. Nothing here depends on the width of a warp.
#define HIPBLAS_USE_HIP_HALF
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>

#include <cstdio>
#include <cstdlib>
#include <type_traits>

#if !defined(hipStreamDefault) || hipStreamNonBlocking != 1 || !defined(hipHostMallocCoherent)
#error "HIP's flags are macros"
#endif

// hipBLAS has had the choice since ROCm 6.
#if !defined(hipblasVersionMajor) || hipblasVersionMajor >= 2
static_assert(std::is_same_v<hipblasHalf, __half>);
#endif

#include "language.hpp"

namespace {

__constant__ int offset;

template <class T, int factor>
__global__ void index_times(T* out) {
  HIP_DYNAMIC_SHARED(int, passed)
  passed[hipThreadIdx_x] = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
  __syncthreads();
  out[passed[hipThreadIdx_x]] = passed[hipBlockDim_x - 1 - hipThreadIdx_x] * factor + offset;
}

__global__ void lanes(int* out) {
  int sum = 1;
  for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
  const int neighbour = __shfl_xor(static_cast<int>(threadIdx.x), 1);
  if (threadIdx.x >= 3) return;
  const auto present = static_cast<int>(__popcll(__ballot(1)));
  if (threadIdx.x != 0) return;
  const float4 vector = make_float4(1, 2, 3, 4) * 2.0F + make_float4(1, 1, 1, 1);
  const int values[] = {sum / warpSize, neighbour, present, static_cast<int>(vector.w),
                        static_cast<int>(__half2float(__float2half(2051)))};
  for (const int value : values) *out++ = value;
#if defined(__HIP_DEVICE_COMPILE__) && defined(__HIPCC__) && HIP_VERSION_MAJOR >= 5
  *out = 1;
#endif
}

#ifdef __SANITIZE_THREAD__  // It limits how many threads can wait at once.
constexpr int waiting_blocks = 48;
#else
constexpr int waiting_blocks = 256;
#endif

// This takes milliseconds if the threads wait side by side, and many minutes if they take turns.
__global__ void wait_on_clock() {
  const long long start = clock64();
  while (clock64() - start < 10'000'000) {
  }
  __builtin_amdgcn_s_sleep(1);
}

void show(const char* title, const int* on_device, int count, hipStream_t stream) {
  int values[8];
  CHECK(hipMemcpyAsync(values, on_device, count * sizeof(int), hipMemcpyDeviceToHost, stream));
  CHECK(hipStreamSynchronize(stream));
  std::printf("%s:", title);
  for (int i = 0; i < count; ++i) std::printf(" %d", values[i]);
  std::puts("");
}

void show_fills(int* out, hipStream_t stream) {
  const auto at = [&](int index) { return reinterpret_cast<hipDeviceptr_t>(out + index); };
  CHECK(hipMemsetD32Async(at(0), 0x01020304, 4, stream));
  CHECK(hipMemsetD32Async(at(1), -1, 1, stream));
  CHECK(hipMemsetD16Async(at(2), 0x0100, 2, stream));
#ifndef POLYGPU_CHECK  // The checker would rightly report this one.
  if (hipMemsetD32Async(at(0), 1, std::size_t{1} << 28, stream) == hipSuccess)
    std::puts("a fill past the end was not refused");
  static_cast<void>(hipGetLastError());
#endif
  show("fills of elements", out, 4, stream);
}

void show_blas(hipStream_t stream) {
  double* matrices = nullptr;
  CHECK(hipHostMalloc(&matrices, 8 * sizeof(double), hipHostMallocCoherent));
  for (int i = 0; i < 8; ++i) matrices[i] = i + 1;
  const double alpha = 1, beta = -1;
  hipblasHandle_t handle = nullptr;
  CHECK(hipblasCreate(&handle));
  CHECK(hipblasSetStream(handle, stream));
  CHECK(hipblasDgemm(handle, HIPBLAS_OP_T, HIPBLAS_OP_N, 2, 2, 2, &alpha, matrices, 2, matrices, 2, &beta,
                     matrices + 4, 2));
  const hipblasStatus_t refused = hipblasDgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, 2, 2, 2, &alpha, matrices,
                                               1, matrices, 2, &beta, matrices + 4, 2);
  CHECK(hipStreamSynchronize(stream));
  std::printf("dgemm: %g %g %g %g %s\n", matrices[4], matrices[5], matrices[6], matrices[7],
              hipblasStatusToString(refused));
  CHECK(hipblasDestroy(handle));
  CHECK(hipHostFree(matrices));
}

}  // namespace

int main() {
  int gpus = 0;
  if (hipGetDeviceCount(&gpus) != hipSuccess) return 77;
  hipDeviceProp_t properties;
  int units = 0;
  CHECK(hipGetDeviceProperties(&properties, 0));
  CHECK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  std::printf("properties: %d %d %d\n", units == properties.multiProcessorCount, properties.clockRate > 0,
              properties.arch.hasWarpBallot);

  int chosen = -1;
  CHECK(hipChooseDevice(&chosen, &properties));
  std::printf("the device most like the first: %d\n", chosen);
#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H  // Not every release of HIP's own header has this attribute.
  int rate = 0;
  CHECK(hipDeviceGetAttribute(&rate, hipDeviceAttributeWallClockRate, 0));
  if (rate != properties.clockRate) std::printf("the wall clock runs at %d kHz\n", rate);
#endif

  int* out = nullptr;
  hipStream_t stream = nullptr;
  const int hundred = 100;
  std::printf("out of memory: %d\n", hipMalloc(&out, std::size_t{1} << 60) == hipErrorOutOfMemory);
  static_cast<void>(hipGetLastError());
  CHECK(hipMalloc(&out, 8 * sizeof(int)));
  CHECK(hipStreamCreate(&stream));
  CHECK(hipMemcpyToSymbol(HIP_SYMBOL(offset), &hundred, sizeof hundred));
  hipLaunchKernelGGL(HIP_KERNEL_NAME(index_times<int, 2>), dim3(2), dim3(3), 3 * sizeof(int), stream, out);
  show("indices", out, 6, stream);

  // NOLINTBEGIN(modernize-use-nullptr): programs pass this flag, a literal 0, as the null stream.
  index_times<int, 4><<<1, 2, 2 * sizeof(int), hipStreamDefault>>>(out);
  hipLaunchKernelGGL((index_times<int, 5>), 1, 2, 2 * sizeof(int), hipStreamDefault, out + 2);
  show("default stream", out, 4, hipStreamDefault);
  // NOLINTEND(modernize-use-nullptr)

  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  hipLaunchKernelGGL((index_times<int, 3>), 1, 2, 2 * sizeof(int), stream, out + 6);
  lanes<<<1, 64, 0, stream>>>(out);
  CHECK(hipStreamEndCapture(stream, &graph));
  CHECK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  CHECK(hipGraphLaunch(executable, stream));
  show("lanes, from a graph", out, 8, stream);
  wait_on_clock<<<waiting_blocks, 256, 0, stream>>>();
  show_fills(out, stream);
  show_blas(stream);
  show_language();
}
