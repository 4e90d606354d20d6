// Device code, and the checker's findings about it.
#include <polygpu/kernel.hpp>

#include <algorithm>
#include <cstddef>

#include "release.hpp"

namespace release {
namespace {

POLYGPU_HOST_DEVICE int twice(int value) { return 2 * value; }

struct Sum {
  POLYGPU_HOST_DEVICE long long operator()(long long left, long long right) const { return left + right; }
};

/// One block, with an int of dynamic shared memory for each thread.
__global__ void reverse_and_add(pg::DeviceSpan<const int> from, pg::DeviceSpan<int> to, int* threads,
                                int amount) {
  int* const shared = pg::dynamic_shared<int>();
  shared[threadIdx.x] = from[threadIdx.x];
  __syncthreads();
  to[threadIdx.x] = shared[from.size() - 1 - threadIdx.x] + amount;
  atomicAdd(threads, 1);
}

/// Counts the threads for which every warp operation gives what it should.
__global__ void count_right_lanes(int expected_size, int* right_lanes) {
  namespace warp = pg::warp;
  const int size = warp::size(), lane = warp::lane();
  const auto add = [](int left, int right) { return left + right; };
  const auto larger = [](int left, int right) { return left > right ? left : right; };
  warp::synchronize();
  const warp::LaneMask low_lanes = warp::ballot(lane < 3);
  // Every lane must make every call, so nothing here may be cut short.
  const bool holds[] = {size == expected_size,
                        warp::index() * size + lane == static_cast<int>(threadIdx.x),
                        low_lanes == 7,
                        warp::count(low_lanes) == 3,
                        warp::any(lane == 1),
                        !warp::all(lane == 1),
                        warp::shuffle(lane + 0.5, 2) == 2.5,
                        warp::shuffle_down(lane, 2) == (lane + 2 < size ? lane + 2 : lane),
                        warp::shuffle_up(lane, 2) == (lane >= 2 ? lane - 2 : lane),
                        warp::shuffle_xor(lane, 1) == (lane ^ 1),
                        warp::inclusive_scan(1, add) == lane + 1,
                        warp::reduce(lane, larger) == size - 1,
                        warp::sum(2) == 2 * size};
  for (const bool one : holds) {
    if (!one) return;
  }
  atomicAdd(right_lanes, 1);
}

void use_launches(const pg::Stream& stream) {
  const auto from = upload(stream, Ints{1, 2, 3});
  auto count = upload(stream, Ints{0});
  pg::DeviceBuffer<int> to(stream, 3);
  pg::launch(stream, {1, 3, 3 * sizeof(int)}, reverse_and_add, from, to, count.data(), short{10});
  EXPECT(download(to) == Ints{13, 12, 11} && download(count) == Ints{3});

  const pg::DeviceSpan<int> values = to;
  pg::parallel_for(stream, values.size(), [=] POLYGPU_DEVICE(std::size_t i) {
    values[i] = twice(static_cast<int>(static_cast<float>(pg::Half(static_cast<float>(i)))));
  });
  EXPECT(download(to) == Ints{0, 2, twice(2)});
  pg::transform(stream, [] POLYGPU_DEVICE(int left, int right) { return left - right; }, to, values, from);
  EXPECT(download(to) == Ints{-1, 0, 1});

  pg::fill(stream, count, 0);
  pg::launch(stream, {1, 128}, count_right_lanes, stream.device().properties().warp_size, count.data());
  EXPECT(download(count) == Ints{128});
}

void use_array_kernels(const pg::DeviceGroup& group) {
  const pg::ArrayShape shape{3, 2, 1};
  pg::DistributedArray<int> input(group, shape), output(group, shape);
  pg::for_each(input, [] POLYGPU_DEVICE(int& value, std::size_t index) { value = static_cast<int>(index); });
  pg::transform([] POLYGPU_DEVICE(int left, int right) { return left * right; }, output, input, input);
  EXPECT(gathered(output) == Ints{0, 1, 4, 9, 16, 25});
  EXPECT(pg::transform_reduce(input, 0LL, Sum{}, [] POLYGPU_DEVICE(int value) { return value + 1LL; }) == 21);

  pg::stencil(input, output, pg::Boundary::periodic, [] POLYGPU_DEVICE(const pg::Neighbourhood<int>& around) {
    const bool is_placed = *around.centre == static_cast<int>(around.row * around.columns + around.column);
    return is_placed ? 10 * around(1) + around(0, around.column == 0 ? 1 : -1) : -1;
  });
  EXPECT(gathered(output) == Ints{21, 30, 43, 52, 5, 14});
}

void use_checker(const pg::DeviceGroup& group) {
  namespace checker = pg::checker;
  using enum checker::Kind;
  std::string names;
  for (const checker::Kind kind :
       {race, use_after_free, out_of_bounds, uninitialized, no_peer_access, wrong_space, barrier})
    names += std::string(checker::name_of(kind)) + ' ';
  EXPECT(names == "race use-after-free out-of-bounds uninitialized no-peer-access wrong-space barrier ");

  group.synchronize();
  EXPECT(checker::take_reports().empty());
  const pg::Stream stream(group[0]);
  const pg::DeviceBuffer<int> never_written(stream, 77);
  const std::vector<checker::Leak> leaks = checker::leaks();
  EXPECT(checker::is_enabled() == std::ranges::any_of(leaks, [&](const checker::Leak& leak) {
           return leak.bytes == never_written.size_bytes() && !leak.text.empty();
         }));
  if (!checker::is_enabled()) return;

  // This fault is on purpose, and its report goes to stderr.
  pg::DeviceBuffer<int> result(stream, 1);
  pg::transform(stream, [] POLYGPU_DEVICE(int value) { return value; }, result, never_written.subspan(0, 1));
  group.synchronize();
  const checker::Report report = checker::take_reports().at(0);
  EXPECT(report.kind == uninitialized && !report.text.empty() && report.occurrences >= 1);
}

}  // namespace

void use_kernels(const pg::DeviceGroup& group) {
  use_launches(pg::Stream(last_of(group)));
  use_array_kernels(group);
  use_checker(group);
}

}  // namespace release
