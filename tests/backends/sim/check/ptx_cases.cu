// Ways to synchronize in inline PTX, which the checker must follow as it does C++.
#include "plain_cuda.cuh"

namespace test {
namespace {

template <void (*kernel)(int*, Form), unsigned threads, unsigned blocks = 1>
void launch(Form form) {
  const Ints values;
  kernel<<<blocks, threads>>>(values, form);
}

__device__ unsigned in_shared(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Block 1 reads out[1] once it has acquired the flag out[0].
__device__ void read_after_flag(int* out) {
  for (int flag = 0; flag == 0;)  // NOLINT(bugprone-infinite-loop): the PTX sets it
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(flag) : "l"(out) : "memory");
  asm volatile("{ .reg .u32 t; ld.global.u32 t, [%0+4]; st.global.u32 [%0+8], t; }" : : "l"(out) : "memory");
}

__global__ void order_of_a_flag(int* out, Form form) {
  if (blockIdx.x == 1) return read_after_flag(out);
  out[1] = 1;
  if (form == right) asm volatile("st.release.gpu.u32 [%0], 1;" : : "l"(out) : "memory");
  if (form == wrong) asm volatile("st.relaxed.gpu.u32 [%0], 1;" : : "l"(out) : "memory");
}

__global__ void scope_of_a_fence(int* out, Form form) {
  if (blockIdx.x == 1) return read_after_flag(out);
  out[1] = 1;
  if (form == right) asm volatile("membar.gl;" ::: "memory");
  asm volatile("membar.cta; red.global.add.u32 [%0], 1;" : : "l"(out) : "memory");
}

/// As in CUB's scans, a status and its value travel in one vector.
__global__ void status_with_its_value(int* out, Form form) {
  unsigned long long status = 1, value = 7;
  if (blockIdx.x == 0) {
    if (form == right)
      asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" : : "l"(out), "l"(status), "l"(value) : "memory");
    if (form == wrong)
      asm volatile("st.v2.u64 [%0], {%1, %2};" : : "l"(out), "l"(status), "l"(value) : "memory");
    return;
  }
  // NOLINTNEXTLINE(bugprone-infinite-loop): the PTX sets it
  do asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(status), "=l"(value) : "l"(out) : "memory");
  while (status == 0);
}

/// The first warp hands its values to the second, and the third takes no part.
__global__ void numbered_barrier(int* out, Form form) {
  const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (warp == 0) {
    out[lane] = 1;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  }
  if (warp == 1) asm volatile("bar.sync 1, 64;" ::: "memory");
  if (warp == (form == right ? 1 : 2)) out[32 + lane] = out[31 - lane];
}

__global__ void copy_for_another_thread(int* out, Form form) {
  __shared__ int tile[64];
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;"
               :
               : "r"(in_shared(tile + threadIdx.x)), "l"(out + threadIdx.x));
  if (form == right) asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  asm volatile("cp.async.wait_all;" ::: "memory");
  out[64 + threadIdx.x] = tile[63 - threadIdx.x];
}

__global__ void copy_over_a_tile_in_use(int* out, Form form) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  out[64 + threadIdx.x] = tile[63 - threadIdx.x];
  if (form == right) __syncthreads();
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;"
               :
               : "r"(in_shared(tile + threadIdx.x)), "l"(out + threadIdx.x));
  __syncthreads();
  asm volatile("cp.async.wait_all;" ::: "memory");
}

__global__ void write_after_arriving(int* out, Form form) {
  __shared__ unsigned long long barrier;
  if (threadIdx.x == 0) asm volatile("mbarrier.init.b64 [%0], 64;" : : "l"(&barrier) : "memory");
  __syncthreads();
  if (form == right) out[threadIdx.x] = 1;
  asm volatile("mbarrier.arrive.b64 _, [%0];" : : "l"(&barrier) : "memory");
  if (form == wrong) out[threadIdx.x] = 1;
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.b64 p, [%0], 0; @!p bra again; }"
               :
               : "l"(&barrier)
               : "memory");
  out[64 + threadIdx.x] = out[63 - threadIdx.x];
}

__global__ void matrix_past_its_tile(int* out, Form form) {
  __shared__ int4 rows[8];
  if (threadIdx.x < 8) rows[threadIdx.x] = {};
  __syncwarp();
  const unsigned row = in_shared(rows) + 16 * (threadIdx.x + (form == wrong ? 1 : 0));
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(out[threadIdx.x]) : "r"(row));
}

}  // namespace

std::vector<Case> ptx_cases() {
  return {{"PTX's orders", race, launch<order_of_a_flag, 1, 2>},
          {"PTX's scopes", race, launch<scope_of_a_fence, 1, 2>},
          {"a status with its value", race, launch<status_with_its_value, 1, 2>},
          {"a numbered barrier", race, launch<numbered_barrier, 96>},
          {"an asynchronous copy for another thread", race, launch<copy_for_another_thread, 64>},
          {"an asynchronous copy over a tile in use", race, launch<copy_over_a_tile_in_use, 64>},
          {"a write after an arrival", race, launch<write_after_arriving, 64>},
          {"a matrix past its tile", out_of_bounds, launch<matrix_past_its_tile, 32>}};
}

}  // namespace test
