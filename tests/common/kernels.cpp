#include "kernels.hpp"

#include <polygpu/kernel.hpp>

namespace test {
namespace {

constexpr unsigned threads = 128;

__global__ void add_kernel(pg::DeviceSpan<const int> from, pg::DeviceSpan<int> to, int amount) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < to.size()) to[i] = from[i] + amount;
}

__global__ void mark_kernel(pg::DeviceSpan<int> marks) {
  const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  atomicAdd(&marks[block * blockDim.x * blockDim.y * blockDim.z + thread], 1);
}

__global__ void reverse_kernel(int* values, std::size_t per_block) {
  int* shared = pg::dynamic_shared<int>();
  // It counts towards the 48 KiB that a kernel has without asking.
  __shared__ std::size_t start;
  if (threadIdx.x == 0) start = blockIdx.x * per_block;
  __syncthreads();
  int* own = values + start;
  for (std::size_t i = threadIdx.x; i < per_block; i += blockDim.x) shared[i] = own[i];
  __syncthreads();
  for (std::size_t i = threadIdx.x; i < per_block; i += blockDim.x) own[i] = shared[per_block - 1 - i];
}

__global__ void sum_kernel(pg::DeviceSpan<const int> values, unsigned long long* total) {
  __shared__ unsigned long long partial[threads];
  const std::size_t i = std::size_t{blockIdx.x} * threads + threadIdx.x;
  partial[threadIdx.x] = i < values.size() ? values[i] : 0;
  for (unsigned half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

__global__ void spin_kernel(int* total) {
  __shared__ int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == threads - 1) atomicExch(&flag, 1);
  if (threadIdx.x != 0) return;
  while (atomicAdd(&flag, 0) == 0) {
  }
  atomicAdd(total, 1);
}

__global__ void warp_kernel(int leave_every, pg::DeviceSpan<LaneView> views) {
  const auto thread = static_cast<int>(threadIdx.x + blockDim.x * threadIdx.y);
  if (leave_every != 0 && thread % leave_every == 0) return;
  namespace warp = pg::warp;
  const auto join = [](std::uint64_t left, std::uint64_t right) { return chain(left, right); };
  const double value = thread + 0.5;
  warp::synchronize();
  views[thread] = {warp::size(),
                   warp::lane(),
                   warp::index(),
                   warp::ballot(thread % 2 == 1),
                   warp::any(thread == 3),
                   warp::all(thread < 70),
                   warp::shuffle_down(value, 3),
                   warp::shuffle_up(value, 2),
                   warp::shuffle_xor(value, 1),
                   warp::sum(thread),
                   warp::reduce(thread, [](int one, int other) { return one > other ? one : other; }),
                   warp::inclusive_scan(link_of(thread), join),
                   warp::reduce(link_of(thread), join)};
}

__global__ void fault_kernel([[maybe_unused]] int* nowhere) {
#ifdef POLYGPU_BACKEND_SIM
  pg::sim::fault(polygpuSimErrorIllegalAddress);
#else
  *nowhere = 1;
#endif
}

}  // namespace

void add(const pg::Stream& stream, pg::DeviceSpan<const int> from, pg::DeviceSpan<int> to, int amount) {
  pg::launch(stream, {pg::divide_up(to.size(), threads), threads}, add_kernel, from, to, amount);
}

void add_by_lambda(const pg::Stream& stream, pg::DeviceSpan<const int> from, pg::DeviceSpan<int> to,
                   int amount) {
  pg::parallel_for(stream, to.size(), [=] POLYGPU_DEVICE(std::size_t i) { to[i] = from[i] + amount; });
}

void mark_threads(const pg::Stream& stream, const pg::LaunchShape& shape, pg::DeviceSpan<int> marks) {
  pg::launch(stream, shape, mark_kernel, marks);
}

void reverse_blocks(const pg::Stream& stream, pg::DeviceSpan<int> values, std::size_t per_block) {
  pg::launch(stream, {values.size() / per_block, threads, per_block * sizeof(int)}, reverse_kernel,
             values.data(), per_block);
}

void sum_by_blocks(const pg::Stream& stream, pg::DeviceSpan<const int> values,
                   pg::DeviceSpan<unsigned long long> total) {
  pg::launch(stream, {pg::divide_up(values.size(), threads), threads}, sum_kernel, values, total.data());
}

void sample_indices(const pg::Stream& stream, std::size_t count,
                    pg::DeviceSpan<unsigned long long> count_and_highest) {
  pg::parallel_for(stream, count, [=] POLYGPU_DEVICE(std::size_t i) {
    if (i % (1 << 20) == 0) atomicAdd(&count_and_highest[0], 1ULL);
    if (i + 2 >= count) atomicMax(&count_and_highest[1], static_cast<unsigned long long>(i));
  });
}

void spin_on_flag(const pg::Stream& stream, int blocks, pg::DeviceSpan<int> total) {
  pg::launch(stream, {blocks, threads}, spin_kernel, total.data());
}

void twice_plus(const pg::Stream& stream, pg::DeviceSpan<int> out, pg::DeviceSpan<const int> x,
                pg::DeviceSpan<const int> y) {
  pg::transform(stream, [] POLYGPU_DEVICE(int one, int other) { return 2 * one + other; }, out, x, y);
}

void combine(const pg::Stream& stream, pg::DeviceSpan<std::array<float, 3>> out,
             pg::DeviceSpan<const std::uint8_t> x, pg::DeviceSpan<const double> y) {
  const auto triple = [] POLYGPU_DEVICE(std::uint8_t one, double other) {
    return std::array<float, 3>{static_cast<float>(one), static_cast<float>(other),
                                static_cast<float>(one + other)};
  };
  pg::transform(stream, triple, out, x, y);
}

void widen(const pg::Stream& stream, pg::DeviceSpan<double> out, pg::DeviceSpan<const std::uint8_t> x) {
  pg::transform(stream, [] POLYGPU_DEVICE(std::uint8_t value) { return value + 0.5; }, out, x);
}

void view_warps(const pg::Stream& stream, pg::Extent block, int leave_every, pg::DeviceSpan<LaneView> views) {
  pg::launch(stream, {1, block}, warp_kernel, leave_every, views);
}

void fault(const pg::Stream& stream) { pg::launch(stream, {1, 1}, fault_kernel, nullptr); }

}  // namespace test
