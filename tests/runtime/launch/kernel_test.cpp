#include <polygpu/detail/index_launches.hpp>
#include <polygpu/native.hpp>

#include "kernels.hpp"
#include "support.hpp"

TEST_CASE("every thread of a three-dimensional launch runs once", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::last_device());
  std::vector<int> expected(3 * 2 * 4 * 5 * 7 * 3 + 1, 1);
  expected.back() = 0;
  auto marks = test::upload(stream, std::vector<int>(expected.size()));
  test::mark_threads(stream, {{3, 2, 4}, {5, 7, 3}}, marks);
  test::mark_threads(stream, {0, 32}, marks);
  CHECK(test::same(test::download(stream, marks), expected));
}

TEST_CASE("a launch's shape can be given as dim3", "[runtime]") {
  const pg::LaunchShape shape{dim3(3, 2, 4), dim3(128), 16};
  CHECK(shape.grid == pg::Extent(3, 2, 4));
  CHECK(shape.block == pg::Extent(128));
  CHECK(shape.shared_bytes == 16);
}

TEST_CASE("impossible launches are refused with the limit", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  CHECK_FAILS(invalid_argument, "from 1 to 1024", test::mark_threads(stream, {1, {64, 32}}, {}));
  CHECK_FAILS(invalid_argument, "a block of 0 x 1 x 1", test::mark_threads(stream, {1, 0}, {}));
  CHECK_FAILS(invalid_argument, "exceeds the limit", test::mark_threads(stream, {-1, 1}, {}));
  CHECK_FAILS(invalid_argument, "2^32", test::mark_threads(stream, {1 << 23, 512}, {}));
  CHECK_FAILS(invalid_argument, "shared memory", test::mark_threads(stream, {1, 1, 1 << 20}, {}));
}

TEST_CASE("shared memory, barriers and atomics", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::last_device());
  const std::size_t most =
      std::min<std::size_t>(stream.device().properties().max_shared_bytes, 64 << 10) / sizeof(int) - 4;
  for (const std::size_t per_block : {std::size_t{77}, (48 << 10) / sizeof(int), most}) {
    std::vector<int> values = test::random_ints(3 * per_block);
    auto buffer = test::upload(stream, values);
    auto total = test::upload(stream, std::vector{0ULL});
    test::reverse_blocks(stream, buffer, per_block);
    test::sum_by_blocks(stream, buffer, total);
    for (std::size_t block = 0; block < 3; ++block)
      std::ranges::reverse(std::span(values).subspan(block * per_block, per_block));
    CHECK(test::same(test::download(stream, buffer), values));
    CHECK(test::download(stream, total)[0] == std::accumulate(values.begin(), values.end(), 0ULL));
  }
}

TEST_CASE("a thread may spin until a later one writes", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::first_device());
  auto total = test::upload(stream, std::vector{0});
  test::spin_on_flag(stream, 5, total);
  CHECK(test::download(stream, total)[0] == 5);
}

TEST_CASE("index launches cover any count within both vendors' limits", "[runtime]") {
  for (const std::size_t count : {0ULL, 1ULL, (1ULL << 31) + 1, 4294966785ULL, (1ULL << 32) + 1}) {
    std::size_t covered = 0;
    pg::detail::for_each_index_launch(count,
                                      [&](const pg::LaunchShape& shape, std::size_t first, unsigned size) {
                                        CHECK(first == covered);
                                        CHECK(size != 0);
                                        CHECK(shape.grid.x * shape.block.x >= size);
                                        CHECK(shape.grid.x * shape.block.x < 1ULL << 32);
                                        covered += size;
                                      });
    CHECK(covered == count);
  }
}

TEST_CASE("parallel_for reaches indices past 2^32", "[runtime][device]") {
  NEEDS_REAL_GPU();
  NEEDS_KERNELS();
  const pg::Stream stream(test::first_device());
  auto found = test::upload(stream, std::vector{0ULL, 0ULL});
  test::sample_indices(stream, (1ULL << 32) + 1, found);
  CHECK(test::download(stream, found) == std::vector{4097ULL, 1ULL << 32});
}

TEST_CASE("transform is right at any size and alignment, and in place", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::last_device());
  const std::size_t size = GENERATE(0, 1, 3, 4, 1027);
  const std::size_t offset = GENERATE(0, 1);
  std::vector<int> x = test::random_ints(size + 2, 1);
  const std::vector<int> y = test::random_ints(size, 2);
  auto in_place = test::upload(stream, x);
  test::twice_plus(stream, in_place.subspan(offset, size), in_place.subspan(offset, size),
                   test::upload(stream, y));
  for (std::size_t i = 0; i < size; ++i) x[offset + i] = 2 * x[offset + i] + y[i];
  CHECK(test::same(test::download(stream, in_place), x));
}

TEST_CASE("transform mixes element types, and checks its arguments", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::first_device());
  const auto bytes = test::upload(stream, std::vector<std::uint8_t>{1, 2, 3});
  pg::DeviceBuffer<double> wide(stream, 3);
  pg::DeviceBuffer<std::array<float, 3>> triples(stream, 3);
  test::widen(stream, wide, bytes);
  test::combine(stream, triples, bytes, wide);
  CHECK(test::download(stream, triples) ==
        std::vector<std::array<float, 3>>{{1, 1.5, 2.5}, {2, 2.5, 4.5}, {3, 3.5, 6.5}});

  pg::DeviceBuffer<int> ints(stream, 8);
  CHECK_FAILS(invalid_argument, "input 2 has 3 elements",
              test::twice_plus(stream, ints, ints, ints.subspan(0, 3)));
  CHECK_FAILS(invalid_argument, "input 1 partly overlaps",
              test::twice_plus(stream, ints.subspan(0, 4), ints.subspan(1, 4), ints.subspan(4, 4)));
}

TEST_CASE("warp operations are right in whole, partial and thinned warps", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const int threads = GENERATE(128, 90);
  const int leave_every = GENERATE(0, 5);
  const auto is_live = [&](int thread) {
    return thread < threads && (leave_every == 0 || thread % leave_every != 0);
  };
  for (const pg::Device device :
       std::span(pg::discover().devices).first(std::min<std::size_t>(2, pg::discover().devices.size()))) {
    const pg::Stream stream(device);
    pg::DeviceBuffer<test::LaneView> buffer(stream, threads);
    pg::fill(stream, buffer, {});
    test::view_warps(stream, {threads / 2, 2}, leave_every, buffer);
    const auto views = test::download(stream, buffer);
    const int size = device.properties().warp_size;

    for (int thread = 0; thread < threads; ++thread) {
      if (!is_live(thread)) continue;
      const int lane = thread % size;
      test::LaneView expected{};
      expected.all_are_low = true;
      expected.ordered_total = std::uint64_t{1} << 32;
      for (int other = thread - lane; other < thread - lane + size; ++other) {
        if (!is_live(other)) continue;
        expected.odd_lanes |= static_cast<std::uint64_t>(other % 2) << other % size;
        expected.all_are_low = expected.all_are_low && other < 70;
        expected.sum += expected.largest = other;
        expected.ordered_total = test::chain(expected.ordered_total, test::link_of(other));
        if (other == thread) expected.ordered_scan = expected.ordered_total;
      }
      const test::LaneView& view = views[thread];
      CAPTURE(threads, leave_every, thread);
      REQUIRE(std::tuple(view.size, view.lane, view.index) == std::tuple(size, lane, thread / size));
      REQUIRE(std::tuple(view.odd_lanes, view.any_is_third, view.all_are_low) ==
              std::tuple(expected.odd_lanes, thread < size, expected.all_are_low));
      REQUIRE(std::tuple(view.sum, view.largest) == std::tuple(expected.sum, expected.largest));
      REQUIRE(std::tuple(view.ordered_scan, view.ordered_total) ==
              std::tuple(expected.ordered_scan, expected.ordered_total));
      const auto is_from = [&](double value, int source) {
        return !is_live(source) || value == source + 0.5;
      };
      REQUIRE(is_from(view.from_above, lane + 3 < size ? thread + 3 : thread));
      REQUIRE(is_from(view.from_below, lane >= 2 ? thread - 2 : thread));
      REQUIRE(is_from(view.from_neighbour, thread ^ 1));
    }
  }
}

TEST_CASE("a kernel reads a peer's memory, or is told why it cannot", "[runtime][device]") {
  NEEDS_DEVICES(2);
  NEEDS_KERNELS();
  const pg::Stream owner(pg::Device::at(0));
  const pg::Stream reader(pg::Device::at(1));
  const auto source = test::upload(owner, std::vector{1, 2, 3});
  pg::DeviceBuffer<int> target(reader, 3);
  reader.wait(owner);
  if (pg::probe_link(owner.device(), reader.device()).route == pg::Route::direct) {
    test::add(reader, source, target, 10);
    CHECK(test::download(reader, target) == std::vector{11, 12, 13});
  } else {
    CHECK_FAILS(unsupported, "no direct link from device 0 to device 1",
                test::add(reader, source, target, 10));
  }
}
