// The kernel language. Nothing here depends on the width of a warp.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "byte_floats.cuh"
#include "modern_cpp.cuh"
#include "show.hpp"

namespace cg = cooperative_groups;

namespace {

constexpr unsigned everyone = 0xffffffff;

__global__ void integers(long long* out, int one) {
  const unsigned word = 0x80f01234U * one;
  const long long values[] = {__popc(word),
                              __clz(one),
                              __ffs(8 * one),
                              __brev(word),
                              __byte_perm(word, 0xaabbccdd, 0x4073),
                              __mul24(-3 * one, 5),
                              __umulhi(word, word),
                              __mul64hi(-(1LL << 62) * one, 8),
                              __funnelshift_l(word, 1, 4),
                              __sad(-3, 4 * one, 1),
                              __rhadd(one, 4),
                              min(one, -2),
                              max(2U, word),
                              __float2int_rn(2.5F * one),
                              __float2int_rd(-0.5F * one),
                              __float2uint_rz(-7.0F * one),
                              __float2int_rz(3e10F * one),
                              __float_as_int(1.0F * one),
                              __double2hiint(2.0 * one),
                              sizeof(float3),
                              alignof(int4),
                              make_uchar4(1, 2, 3, 4).z};
  for (const long long value : values) *out++ = value;
}

__global__ void reals(float* out, float half_) {
  float sine = 0, cosine = 0;
  sincospif(half_, &sine, &cosine);
  const float values[] = {rsqrtf(half_ / 2),
                          __saturatef(3 * half_),
                          __fdividef(1, half_),
                          sine,
                          __expf(half_),
                          __logf(half_),
                          erfinvf(half_),
                          normcdff(half_),
                          __half2float(__float2half(2049 * 2 * half_)),
                          __half2float(__hfma(__float2half(half_), __float2half(3), __float2half(1))),
                          __high2float(__hadd2(__floats2half2_rn(1, half_), __float2half2_rn(2))),
                          __bfloat162float(__float2bfloat16(514 * half_))};
  for (const float value : values) *out++ = rintf(value * 1000) / 1000;
}

__global__ void atomics(unsigned* out) {
  const unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&out[0], own);
  atomicMax(&out[1], own);
  atomicInc(&out[2], 9);
  atomicDec(&out[3], 9);
  atomicOr(&out[4], 1U << own % 5);
  for (unsigned seen = 0, expected = 1; seen != expected;)
    seen = atomicCAS(&out[5], expected = seen, seen + 2);
}

// The last thread of the last block goes first, and the first waits for it.
__global__ void spinning(int* out) {
  if (threadIdx.x == 0 && blockIdx.x == 0) {
    while (atomicAdd(&out[0], 0) == 0) {
    }
    __threadfence();
    out[2] = out[1];
  } else if (threadIdx.x == blockDim.x - 1 && blockIdx.x == gridDim.x - 1) {
    out[1] = 42;
    __threadfence();
    atomicExch(&out[0], 1);
  }
}

template <class T>
__global__ void reversed(T* out) {
  extern __shared__ __align__(8) unsigned char bytes[];
  T* values = reinterpret_cast<T*>(bytes);
  values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = values[blockDim.x - 1 - threadIdx.x];
}

/// On a GPU these arrays lie one after the other from address 0.
__global__ void read_as_vectors(float* out) {
  __shared__ float first[4], second[4];
  first[threadIdx.x] = second[threadIdx.x] = 2;
  __syncthreads();
  const auto addresses = reinterpret_cast<std::uintptr_t>(first) | reinterpret_cast<std::uintptr_t>(second);
  const float4 one = *reinterpret_cast<float4*>(first), other = *reinterpret_cast<float4*>(second);
  out[threadIdx.x] = one.w + other.x + static_cast<float>(addresses % sizeof(float4));
}

__global__ void lanes(int* out) {
  const int own = threadIdx.x;
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<8>(block);
  const int values[] = {__shfl_sync(everyone, own, 3, 16),
                        __shfl_up_sync(everyone, own, 2, 8),
                        __shfl_down_sync(everyone, own, 4, 8),
                        __shfl_xor_sync(everyone, own, 1),
                        __any_sync(everyone, own == 70),
                        __all_sync(everyone, own != 70),
                        static_cast<int>(__popcll(__ballot_sync(everyone, own % 2))) * 2 / warpSize,
                        __syncthreads_count(own < 5),
                        __syncthreads_and(own < 5),
                        __syncthreads_or(own == 127),
                        static_cast<int>(tile.thread_rank()),
                        static_cast<int>(tile.meta_group_rank()),
                        static_cast<int>(tile.ballot(own % 4 == 0)),
                        cg::reduce(tile, own, cg::plus<int>())};
  for (const int value : values) {
    if (own == 77) *out++ = value;
  }
}

__global__ void whole_grid(int* out) {
  const cg::grid_group grid = cg::this_grid();
  atomicAdd(&out[0], 1);
  grid.sync();
  if (grid.thread_rank() == 0) out[1] = out[0];
}

#if __CUDA_ARCH__ >= 600
__device__ int for_the_device_alone() { return 5; }
#endif

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return for_the_device_alone();
#else
  return 2;
#endif
}

__global__ void passes(int* out) {
  out[0] = side();
#if __CUDA_ARCH__ >= 700 && defined(__CUDACC__) && CUDART_VERSION >= 12000
  out[1] = 1;
#endif
  printf("%s prints when the host waits\n", __func__);
}

template <class T, class... Parameters, class... Arguments>
void show_kernel(const char* title, int count, void (*kernel)(T*, Parameters...), dim3 grid, dim3 block,
                 Arguments... arguments) {
  const Results<T> results(count);
  kernel<<<grid, block, 64>>>(results, arguments...);
  results.show(title);
}

}  // namespace

void show_language() {
  show_kernel("integers", 22, integers, 1, 1, 1);
  show_kernel("reals", 12, reals, 1, 1, 0.5F);
  show_kernel("atomics", 6, atomics, 3, 37);
  show_kernel("spinning", 3, spinning, 3, 128);
  show_kernel("dynamic shared memory", 4, reversed<double>, 1, 4);
  show_kernel("shared arrays as vectors", 4, read_as_vectors, 1, 4);
  show_kernel("lanes", 14, lanes, 1, 128);

  const Results<int> results(2);
  int* out = results;
  void* arguments[] = {&out};
  CHECK(cudaLaunchCooperativeKernel((void*)whole_grid, 5, 64, arguments));
  results.show("the grid's barrier");
  passes<<<1, 1>>>(results);
  show("on the host", side());
  CHECK(cudaDeviceSynchronize());
  results.show("on the device");
  modern_cpp::show_all();
  byte_floats::show_all();
}
