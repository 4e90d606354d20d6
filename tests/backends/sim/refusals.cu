// Launches that a GPU refuses, or that its compiler would not have built, beside those that come close. It
// prints what it gets, and refusals_test.sh compares that. The PTX below makes it a file for compute
// capability 7.0.
// It also shows what fresh memory holds.
#include <cstdio>

// ---- Launch bounds

#if __CUDA_ARCH__ >= 700
#define DEVICE_THREADS 64
constexpr int differing_threads = 128;
#else
#define DEVICE_THREADS 32
constexpr int differing_threads = 32;
#endif
constexpr int derived_threads = differing_threads;

__global__ void __launch_bounds__(DEVICE_THREADS) by_pass() {}
__global__ void __launch_bounds__(derived_threads) unknown_to_host() {}
__global__ void __launch_bounds__(64) declared(int* unused);
__global__ void declared(int*) {}
__global__ void __launch_bounds__(64) overloaded(int) {}
__global__ void overloaded(float) {}

// ---- Shared memory

constexpr int kib = 1024;

template <class T>
__device__ int touch(T* memory) {
  memory[threadIdx.x] = 0;
  return 0;
}

__shared__ char of_file[4 * kib];

__device__ void helper() {
  __shared__ char of_helper[12 * kib];
  touch(of_helper);
  touch(of_file);
}

template <int bytes>
__global__ void shares() {
  __shared__ char own[bytes], unused[64 * kib];
  if (threadIdx.x == 0) touch(own);
  helper();
  helper();
}

template <bool takes_first>
__global__ void chooses() {
  __shared__ char first[40 * kib], second[40 * kib];
  if (takes_first) {
    touch(first);
  } else {
    touch(second);
  }
  if constexpr (!takes_first) {
    __shared__ char third[40 * kib];
    touch(third);
  }
}

// ---- The rest

struct Huge {
  char bytes[32765];
};
__global__ void takes(Huge) {}

__global__ void architecture(int* out) {
#if __CUDA_ARCH__ >= 900
  asm volatile("wgmma.fence.sync.aligned;");
#endif
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__;
#endif
}

__device__ int count_in_helper() {
  __shared__ int count;
  return count++;
}

template <class T>
__global__ void add_up_fresh(T* total, const T* fresh) {
  __shared__ T count;
  extern __shared__ int dynamic[];
  atomicAdd(total, *fresh + count++ + dynamic[0]++ + count_in_helper());
}

namespace {

void show(const char* what) {
  const cudaError_t error = cudaGetLastError();
  std::fprintf(stderr, "%s: %s\n", what,
               cudaGetErrorName(error != cudaSuccess ? error : cudaDeviceSynchronize()));
}

void try_bounds() {
  by_pass<<<1, 64>>>();
  show("the device's bound");
  by_pass<<<1, 65>>>();
  show("above the device's bound");
  unknown_to_host<<<1, 128>>>();
  show("a bound that the host cannot know");
  declared<<<1, 65>>>(nullptr);
  show("above a declaration's bound");
  overloaded<<<1, 65>>>(1.0F);
  show("an overload without a bound");
  int number = 0;
  void* arguments[] = {&number};
  cudaLaunchKernel(reinterpret_cast<void*>(static_cast<void (*)(int)>(overloaded)), 1, 65, arguments, 0,
                   nullptr);
  show("above an overload's bound");
}

void try_shared_memory() {
  constexpr auto fitting = shares<32 * kib>;
  fitting<<<1, 1>>>();
  show("48 KiB");
  shares<32 * kib + 1><<<1, 1>>>();
  show("a byte more");
  fitting<<<1, 1, 1>>>();
  show("a dynamic byte more");
  chooses<true><<<1, 1>>>();
  show("arrays that the compiler drops");

  cudaFuncAttributes attributes{};
  int blocks = 0;
  cudaFuncGetAttributes(&attributes, fitting);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fitting, 32, 0);
  std::fprintf(stderr, "%zu static and %d dynamic bytes, %d blocks\n", attributes.sharedSizeBytes,
               attributes.maxDynamicSharedSizeBytes, blocks);
  cudaFuncSetAttribute(fitting, cudaFuncAttributeMaxDynamicSharedMemorySize, 180 * kib);
  show("asking for too much");
  cudaFuncSetAttribute(fitting, cudaFuncAttributeMaxDynamicSharedMemorySize, 16 * kib);
  fitting<<<1, 1, 16 * kib>>>();
  show("having asked");
}

/// Only for fill=zero. The second round gets a recycled block.
void try_zeros(int* total) {
  for (int round = 0; round < 2; ++round) {
    int* fresh = nullptr;
    cudaMallocAsync(&fresh, sizeof *fresh, nullptr);
    add_up_fresh<<<3, 1, sizeof(int)>>>(total, fresh);
    cudaMemsetAsync(fresh, 1, sizeof *fresh);
    cudaFreeAsync(fresh, nullptr);
  }
  cudaDeviceSynchronize();
  std::fprintf(stderr, "fresh device and shared memory: %d\n", *total);
}

}  // namespace

int main() {
  int* value = nullptr;
  cudaMallocManaged(&value, sizeof *value);
  std::fprintf(stderr, "fresh managed memory: %d\n", *value);
  if (*value == 0) try_zeros(value);
  try_bounds();
  try_shared_memory();
  takes<<<1, 1>>>({});
  show("large parameters");

  cudaDeviceProp device{};
  cudaFuncAttributes attributes{};
  cudaGetDeviceProperties(&device, 0);
  cudaFuncGetAttributes(&attributes, architecture);
  architecture<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  std::fprintf(stderr, "architecture: %d, %d.%d, %d\n", *value, device.major, device.minor,
               attributes.ptxVersion);
}
