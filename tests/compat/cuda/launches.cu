// The forms of a launch, and device variables.
#include "library.cuh"
#include "show.hpp"

namespace {

struct Pair {
  int x, y;
};

__global__ void plain(int* out, int value = 1) { *out = value; }
__global__ void overloaded(int* out, int) { *out = 3; }
__global__ void overloaded(int* out, double) { *out = 4; }
__global__ void braced(int* out, Pair pair, const int* none) { *out = none == nullptr ? pair.x + pair.y : 0; }
__global__ void out(int* out) { *out = 13; }

template <class T, int extra = 0>
__global__ void deduced(int* out, const int* none, T value) {
  *out = none == nullptr ? static_cast<int>(value) + extra : 0;
}

template <class... Values>
__global__ void __launch_bounds__(32) summed(int* out, Values... values) {
  *out = (values + ...);
}

template <class Function>
__global__ void calling(int* out, Function function) {
  *out = function();
}

namespace inner {
template <class T>
struct Box {};
template <class T>
__global__ void nested(int* out) {
  *out = 9;
}
}  // namespace inner

// Each thread has its own copy of the arguments.
__global__ void counting_down(int* out, int left) {
  while (left > 0) left -= 5;
  atomicAdd(out, left + 5);
}

__global__ void placed(int* out) {
  atomicAdd(out, static_cast<int>(blockIdx.z * gridDim.y + threadIdx.y * blockDim.z));
}

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

void show_forms() {
  const Results<int> results(19);
  int* next = results;
  plain<<<1, 1>>>(results);
  plain<<<dim3(1), dim3(1, 1), 0, nullptr>>>(++next, 2.9F > 1 ? 2 : 0);
  overloaded<<<1, 1>>>(++next, 0);
  overloaded<<<(8 >> 3), 1>>>(++next, 0.0);
  braced<<<1, 1>>>(++next, {2, 3}, 0);
  deduced<<<1, 1>>>(++next, NULL, 6.5F);
  deduced<char, 4><<<1, 1>>>(++next, nullptr, 3);
  summed<<<1, 1>>>(++next, 1, 3, 4);
  // clang-format off
  ::inner::nested<inner::Box<inner::Box<int>>>
      <<<1, // ">>>("
         1>>>
      (++next);
  // clang-format on
  LAUNCH(plain, ++next, 10);
  void (*const table[])(int*, int) = {plain, counting_down};
  if (next != nullptr) table[0]<<<1, 1>>>(++next, 11);
  (*table[1])<<<1, 3>>>(++next, 9);
  out<<<1, 1>>>(++next);
  const int captured = 14;
  calling<<<1, 1>>>(++next, [=] __device__() { return captured; });

  int value = 15;
  const int* none = nullptr;
  void* arguments[] = {&++next, &value};
  CHECK(cudaLaunchKernel((void*)plain, 1, 1, arguments, 0, nullptr));
  void* more[] = {&++next, &none, &value};
  CHECK(cudaLaunchKernel((const void*)deduced<int, 1>, 1, 1, more, 0, nullptr));
  placed<<<dim3(1, 2, 2), dim3(1, 2, 3)>>>(++next);
  from_library<<<1, 1>>>(++next);
  plain<<<1, 2048>>>(++next);
  show("too many threads fail", cudaGetLastError() != cudaSuccess);
  results.show("launches");
}

__global__ void count_blocks(int* out, double step) {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  atomicAdd(out, static_cast<int>(step));
}

void show_extended_launch() {
  const Results<int> results(1);
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributePriority;
  attributes[1].id = cudaLaunchAttributeCooperative;
  attributes[1].val.cooperative = 1;
  cudaLaunchConfig_t config{dim3(3), dim3(2), 0, nullptr, attributes, 2};
  CHECK(cudaLaunchKernelEx(&config, count_blocks, results.data(), 7));
  config.gridDim = 1 << 20;
  const cudaError_t error = cudaLaunchKernelEx(&config, count_blocks, results.data(), 1);
  show("an extended launch that is cooperative", cudaGetErrorName(error), cudaGetLastError() == error);
  results.show("and one that fits");
}

__device__ int first = 1, others[2] = {2, 3};
__device__ int* pointer = &others[1];
__constant__ Pair pair;
__device__ int twice(int value) { return 2 * value; }
__device__ int (*function)(int) = twice;

__global__ void read_variables(int* out) {
  static int launches = 0;
  out[0] = first++;
  ++*pointer;
  out[1] = others[1];
  out[2] = function(pair.y);
  out[3] = ++launches;
  out[4] = scaled(calls);
}

void show_variables() {
  const Results<int> results(5);
  const int given = 21;
  CHECK(cudaMemcpyToSymbol(pair, &given, sizeof given, sizeof(int)));
  read_variables<<<1, 1>>>(results);
  read_variables<<<1, 1>>>(results);
  results.show("variables");

  std::size_t bytes = 0;
  CHECK(cudaGetSymbolSize(&bytes, factors));
  int gpus = 0;
  int untouched = 0;
  CHECK(cudaGetDeviceCount(&gpus));
  for (int gpu = gpus - 1; gpu >= 0; --gpu) {
    int value = 0;
    CHECK(cudaSetDevice(gpu));
    CHECK(cudaMemcpyFromSymbol(&value, first, sizeof value));
    untouched += value == 1 ? 1 : 0;
  }
  show("symbol's size, and devices that ran", bytes, gpus - untouched);
}

}  // namespace

void show_launches() {
  show_forms();
  show_extended_launch();
  show_variables();
}
