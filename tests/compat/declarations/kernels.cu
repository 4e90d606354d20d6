// Declarations of kernels and variables that the vendors' compilers accept.
#include "expect.hpp"

// ---- Attributes among the qualifiers

struct Box {
  __host__ __device__ [[nodiscard]] int width() const { return 3; }
};
__device__ alignas(64) char aligned_bytes[3];
__device__ static __inline_hint__ int misalignment(const void* address, unsigned bytes) {
  return static_cast<int>(reinterpret_cast<size_t>(address) % bytes);
}

__global__ void __maxnreg__(64) attributes(int* out) {
  __shared__ char odd[3];
  __shared__ alignas(128) char tile[40];
  __shared__ alignas(double2) static char quads[40];
  __shared__ struct alignas(32) Padded {
    char letter;
  } padded;
  alignas(16) extern __shared__ char dynamic[];
  odd[0] = 1, tile[0] = 2, quads[0] = 3, padded.letter = 4, dynamic[0] = 5;
  *out = misalignment(tile, 128) + misalignment(quads, alignof(double2)) + misalignment(aligned_bytes, 64) +
         misalignment(dynamic, 16) + odd[0] + tile[0] + quads[0] + padded.letter + dynamic[0] +
         Box{}.width() + static_cast<int>(sizeof padded);
}

// ---- Bodies and parameters

template <class T, int count>
struct Tile {
  static constexpr int size() { return count; }
  T cells[count];
};

template <class T>
struct Holder {
  using Tile = Tile<T, 2>;
  Tile tile;
};

template <class T>
__global__ void aliases(T* __restrict__ out, const Tile<T, 3> given) {
  using Tile = Tile<T, 2>;
  __shared__ Holder<T> holder;
  Tile& tile = holder.tile;
  constexpr int count = given.size();
  const auto [first, second, third] = given.cells;
  tile.cells[0] = first + second + third;
  decltype(out) copy = out;
  *copy = tile.cells[0] + Tile::size() + count;
}

__global__ void add_to(int& total, const int (&terms)[2], int /*unused*/ = 0) {
  total += terms[0] + terms[1];
}

template <class... Totals>
__global__ void increment(Totals&... totals) {
  (++totals, ...);
}

#ifndef __NVCC__  // which refuses such names
__global__ void größe(int* out) {
  const int länge = sizeof "größe";
  *out = länge;
}
#endif

// The function's own, and not that of something that the body has become.
__global__ void signature(int* out) { *out = sizeof __PRETTY_FUNCTION__; }

// ---- Variable templates

template <class T, int count = 2>
__constant__ T taps[count];
template <class T>
__device__ T seed = 1;
template <>
__device__ double seed<double> = 20;
template <class>
__device__ int calls;
template <class T>
__shared__ T scratch[2];

__device__ bool is_small(int seed) { return seed < 2 && 2 > -seed; }

__global__ void templates(int* out) {
  scratch<int>[1] = taps<int>[1];
  scratch<double>[1] = taps<double, 1>[0];
  *out = static_cast<int>(scratch<int>[1] + scratch<double>[1] + seed<int> + seed<double>) + ++calls<char>;
  if (!is_small(seed<int>)) *out = 0;
}

// ---- Addresses in initializers

struct Range {
  int *first, *end;
};
struct Node {
  Node* next;
};
__device__ int cells[4], *second_cell = cells + 1;
namespace tables {
__device__ int rows[4];
}  // namespace tables
__device__ const Range range = {cells, cells + 4};
__constant__ Range other_range = {tables::rows, tables::rows + 4};
__device__ Node tail = {nullptr};
__device__ Node head = {&tail};

__device__ int* remembered() {
  static int* kept = &cells[2];
  return kept;
}

__global__ void addresses(int* out) {
  *out = *second_cell + *remembered() + range.end[-1] + (other_range.end == tables::rows + 4) +
         (head.next == &tail);
}

// ---- The architecture

__global__ void architecture(int* out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__;
#else
  *out = 0;
#endif
}

// CUDA leaves the names of <unistd.h> to programs. AMD's headers do not.
#ifndef __HIP_PLATFORM_AMD__
[[maybe_unused]] static int access, link, pipe, read, sleep, sync, write;
#endif

namespace {

void succeed(cudaError_t error) { expect("a call's status", cudaSuccess, error); }

void try_on(int device, int* out) {
  const auto expect_result = [&](const char* what, int expected) {
    succeed(cudaGetLastError());
    succeed(cudaDeviceSynchronize());
    expect(what, expected, *out);
  };
  attributes<<<1, 1, 16>>>(out);
  expect_result("attributes", 50);
  aliases<<<1, 1>>>(out, {{10, 20, 30}});
  expect_result("aliases", 65);
  out[1] = 1, out[2] = 2;
  add_to<<<1, 1>>>(*out, *reinterpret_cast<int(*)[2]>(out + 1));
  increment<<<1, 1>>>(out[0], out[1]);
  expect_result("references", 69);
#ifndef __NVCC__
  größe<<<1, 1>>>(out);
  expect_result("a name that is not ASCII", 8);
#endif
  signature<<<1, 1>>>(out);
  succeed(cudaDeviceSynchronize());
  expect("__PRETTY_FUNCTION__ is at most its signature", true, *out <= int{sizeof "void signature(int *)"});

  const int wholes[4] = {0, 100 * device, 1000 * device, 10000 * device};
  const double real = 3;
  succeed(cudaMemcpyToSymbol(taps<int>, wholes, 2 * sizeof(int)));
  succeed(cudaMemcpyToSymbol(taps<double, 1>, &real, sizeof real));
  templates<<<1, 1>>>(out);
  expect_result("variable templates", 100 * device + 25);
  succeed(cudaMemcpyToSymbol(cells, wholes, sizeof wholes));
  addresses<<<1, 1>>>(out);
  expect_result("addresses in initializers", 11100 * device + 2);

#ifdef POLYGPU_PORT_ON_SIM
  cudaDeviceProp properties;
  succeed(cudaGetDeviceProperties(&properties, device));
  architecture<<<1, 1>>>(out);
  expect_result("__CUDA_ARCH__", properties.major * 100 + properties.minor * 10);
#endif
}

}  // namespace

void try_kernels() {
  int devices = 0;
  succeed(cudaGetDeviceCount(&devices));
  for (int device = 0; device < devices; ++device) {
    int* out = nullptr;
    succeed(cudaSetDevice(device));
    succeed(cudaMallocManaged(&out, 3 * sizeof(int)));
    try_on(device, out);
    succeed(cudaFree(out));
  }
}
