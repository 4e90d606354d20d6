// Memory that nothing has written, in plain CUDA.
#include <new>

#include "plain_cuda.cuh"

namespace test {
namespace {

constexpr unsigned width = 8;

struct Padded {
  char tag;
  int value;
};

template <void (*kernel)(int*, Form), unsigned threads = width>
void launch(Form form) {
  const Ints values;
  kernel<<<2, threads, threads * sizeof(int)>>>(values, form);
}

__global__ void histogram(int* out, Form form) {
  __shared__ int bins[width];
  if (form == right) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x / 2], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void left_by_the_last_block(int* out, Form form) {
  extern __shared__ int kept[];
  if (form == right || blockIdx.x == 0) kept[threadIdx.x] = 1;
  if (kept[threadIdx.x] == 1 << 30) out[0] = 1;
}

// Thread 0, which stores the sum, reads only what some thread has written.
template <class Element>
__global__ void sum_of_a_short_tile(int* out, Form form) {
  __shared__ Element terms[width];
  if (form == right || threadIdx.x < width - 1) terms[threadIdx.x] = 1;
  for (unsigned stride = width / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) terms[threadIdx.x] = terms[threadIdx.x] + terms[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = terms[0];
}

__global__ void sums_of_warps(int* out, Form form) {
  __shared__ int sums[32];
  if (threadIdx.x < 2) sums[threadIdx.x] = 1;
  __syncthreads();
  int sum = form == wrong || threadIdx.x < 2 ? sums[threadIdx.x] : 0;
  for (int stride = 16; stride > 0; stride /= 2) sum += __shfl_down_sync(0xffffffff, sum, stride);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

// The threads beyond the edge compute with what is not there, and store nothing.
__global__ void tile_at_the_edge(int* out, Form form) {
  __shared__ int rows[width], columns[width];
  int sum = 0;
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x < width / 2) rows[threadIdx.x] = round;
    columns[threadIdx.x] = round;
    __syncthreads();
    sum += rows[threadIdx.x] * columns[width - 1 - threadIdx.x];
    __syncthreads();
  }
  if (threadIdx.x < width / 2 + (form == right ? 0 : 1)) out[blockIdx.x * width + threadIdx.x] = sum;
}

__global__ void load_with_padding(const int* in, int* out, unsigned used) {
  __shared__ int tile[width];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < used) out[threadIdx.x] = tile[used - 1 - threadIdx.x];
}

void tile_with_padding(Form form) {
  const Ints in(Ints::unwritten), out;
  cudaMemset(in, 0, width / 2 * sizeof(int));
  load_with_padding<<<1, width>>>(in, out, width / 2 + (form == right ? 0 : 1));
}

__global__ void copy_padded(Padded* records) {
  __shared__ Padded tile[width];
  records[threadIdx.x].tag = 1;
  records[threadIdx.x].value = 2;
  tile[threadIdx.x] = records[threadIdx.x];
  __syncthreads();
  memcpy(&records[width + threadIdx.x], &tile[width - 1 - threadIdx.x], sizeof(Padded));
}

void structs_with_padding(Form) {
  const Ints first(Ints::unwritten), second(Ints::unwritten);
  copy_padded<<<1, width>>>(reinterpret_cast<Padded*>(+first));
  cudaMemcpy(second, first, size * sizeof(int), cudaMemcpyDeviceToDevice);
  run_body<<<1, width>>>(
      [records = reinterpret_cast<Padded*>(+second)] __device__(int i) { records[i] = records[width + i]; });
}

struct Large {
  int members[8];
};

[[gnu::noinline]] __device__ Large large_of(int value) { return {{value, value}}; }

__global__ void struct_from_a_call(int* out, Form) {
  __shared__ Large made[width];
  new (&made[threadIdx.x]) Large(large_of(out[0]));
  __syncthreads();
  out[1 + blockIdx.x * width + threadIdx.x] = made[width - 1 - threadIdx.x].members[1];
}

/// Copies ints of which the wrong form has not written the last, and reads the copy.
template <void (*copy)(int* to, const int* from)>
void read_a_copy(Form form) {
  const Ints source(Ints::unwritten), target;
  cudaMemset(source, 0, (form == right ? size : size - 1) * sizeof(int));
  copy(target, source);
  read(target);
}

void plainly(int* to, const int* from) { cudaMemcpy(to, from, size * sizeof(int), cudaMemcpyDeviceToDevice); }

void right_half_of_rows(int* to, const int* from) {
  constexpr std::size_t pitch = width * sizeof(int);
  cudaMemcpy2D(to, pitch, from + width / 2, pitch, pitch / 2, size / width, cudaMemcpyDeviceToDevice);
}

void by_way_of_a_peer(int* to, const int* from) {
  cudaSetDevice(1);
  const Ints there;
  cudaSetDevice(0);
  cudaMemcpyPeer(there, 1, from, 0, size * sizeof(int));
  cudaMemcpyPeer(to, 0, there, 1, size * sizeof(int));
  cudaDeviceSynchronize();
}

void by_way_of_pinned_memory(int* to, const int* from) {
  const Ints staging(Ints::pinned);
  cudaMemcpy(staging, from, size * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(to, staging, size * sizeof(int), cudaMemcpyHostToDevice);
}

void in_a_kernel(int* to, const int* from) {
  run_body<<<1, 1>>>([=] __device__(int) { memcpy(to, from, size * sizeof(int)); });
}

}  // namespace

bool read_the_first_result_on_a_peer() {
  const Ints result(Ints::unwritten);
  const Queue here;
  cudaSetDevice(1);
  const Ints copy(Ints::unwritten);
  const Queue there;
  cudaSetDevice(0);
  write(result, here);
  there.wait_for(here);
  cudaSetDevice(1);
  cudaMemcpyPeerAsync(copy, 1, result, 0, size * sizeof(int), there);
  read(copy, there);
  return cudaStreamSynchronize(there) == cudaSuccess && cudaStreamSynchronize(here) != cudaSuccess;
}

std::vector<Case> uninitialized_cases() {
  return {{"a histogram that is not zeroed", uninitialized, launch<histogram>},
          {"what the last block left", uninitialized, launch<left_by_the_last_block>},
          {"a short tile", uninitialized, launch<sum_of_a_short_tile<int>>},
          {"a short volatile tile", uninitialized, launch<sum_of_a_short_tile<volatile int>>},
          {"the sums of warps", uninitialized, launch<sums_of_warps, 32>},
          {"a tile at the edge", uninitialized, launch<tile_at_the_edge>},
          {"a tile with padding", uninitialized, tile_with_padding},
          {"structs with padding", {}, structs_with_padding},
          {"a struct straight from a call", {}, launch<struct_from_a_call>},
          {"a copy", uninitialized, read_a_copy<plainly>},
          {"a copy of rows", uninitialized, read_a_copy<right_half_of_rows>},
          {"a peer copy", uninitialized, read_a_copy<by_way_of_a_peer>},
          {"a copy through pinned memory", uninitialized, read_a_copy<by_way_of_pinned_memory>},
          {"a kernel's memcpy", uninitialized, read_a_copy<in_a_kernel>}};
}

}  // namespace test
