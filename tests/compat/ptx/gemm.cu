// A matrix product as programs for Ampere write it: two tiles in flight by cp.async, ldmatrix, and mma.sync.
// It runs on random numbers, and says whether the result is as near to the true one as a float's sums allow.
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <random>

namespace {

// C = A B', where B is stored by rows of k as A is. Each of a block's two warps makes 16 by 16 elements.
constexpr int m = 64, n = 48, k = 160;
constexpr int tile = 16, warps = 2;

struct Tiles {
  alignas(16) __half a[warps * tile][tile];
  alignas(16) __half b[tile][tile];
};

__device__ unsigned in_shared(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__device__ void start_copy(void* to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" : : "r"(in_shared(to)), "l"(from), "n"(16));
}

__device__ void fetch(Tiles& tiles, const __half* a, const __half* b, int depth) {
  const unsigned row = threadIdx.x / 2, column = threadIdx.x % 2 * 8;
  if (depth < k)
    start_copy(&tiles.a[row][column], &a[(blockIdx.y * warps * tile + row) * k + depth + column]);
  if (depth < k && row < tile)
    start_copy(&tiles.b[row][column], &b[(blockIdx.x * tile + row) * k + depth + column]);
  asm volatile("cp.async.commit_group;");
}

/// The four quarters of 16 by 16 elements: first down, then across.
__device__ void load_quarters(unsigned (&quarters)[4], const __half (*rows)[tile], unsigned lane) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(quarters[0]), "=r"(quarters[1]), "=r"(quarters[2]), "=r"(quarters[3])
               : "r"(in_shared(&rows[lane % 16][lane / 16 * std::size_t{8}])));
}

__global__ void multiply(const __half* a, const __half* b, float* c) {
  __shared__ Tiles tiles[2];
  const unsigned warp = threadIdx.x / 32;
  unsigned lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  float sums[2][4] = {};
  fetch(tiles[0], a, b, 0);
  for (int step = 0; step < k / tile; ++step) {
    fetch(tiles[(step + 1) % 2], a, b, (step + 1) * tile);
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    unsigned of_a[4], of_b[4];
    load_quarters(of_a, &tiles[step % 2].a[warp * std::size_t{tile}], lane);
    load_quarters(of_b, tiles[step % 2].b, lane);
    for (int side = 0; side < 2; ++side)
      asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
          "{%0,%1,%2,%3};"
          : "+f"(sums[side][0]), "+f"(sums[side][1]), "+f"(sums[side][2]), "+f"(sums[side][3])
          : "r"(of_a[0]), "r"(of_a[1]), "r"(of_a[2]), "r"(of_a[3]), "r"(of_b[side]), "r"(of_b[side + 2]));
    __syncthreads();
  }
  for (unsigned i = 0; i < 8; ++i) {
    const unsigned row = (blockIdx.y * warps + warp) * tile + lane / 4 + i / 2 % 2 * 8;
    const unsigned column = blockIdx.x * tile + i / 4 * 8 + lane % 4 * 2 + i % 2;
    c[row * n + column] = sums[i / 4][i % 4];
  }
}

}  // namespace

int main() {
#ifdef __NVCC__
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  if (major < 8) {
    std::puts("skipped: compat/ported-ptx-gemm: it needs compute capability 8.0");
    return 77;
  }
#endif
  __half* a = nullptr;
  float* c = nullptr;
  if (cudaMallocManaged(&a, sizeof(__half) * (m + n) * k) != cudaSuccess ||
      cudaMallocManaged(&c, sizeof(float) * m * n) != cudaSuccess)
    return 1;
  const __half* b = &a[std::size_t{m} * k];
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (int i = 0; i < (m + n) * k; ++i) a[i] = __float2half(uniform(random));

  multiply<<<dim3(n / tile, m / (warps * tile)), warps * 32>>>(a, b, c);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  int near = 0;
  for (int i = 0; i < m * n; ++i) {
    double exact = 0;
    for (int depth = 0; depth < k; ++depth)
      exact += __half2float(a[i / n * k + depth]) * __half2float(b[i % n * k + depth]);
    if (std::abs(c[i] - exact) < 1e-4) ++near;
  }
  std::printf("%d of %d elements are right\n", near, m * n);
  return cudaFree(a) == cudaSuccess && cudaFree(c) == cudaSuccess ? 0 : 1;
}
