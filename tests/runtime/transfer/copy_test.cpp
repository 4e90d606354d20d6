#include "runtime/transfer/host_copy.hpp"
#include "support.hpp"

TEST_CASE("copy works in every direction", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const std::size_t size = GENERATE(0, 1, 16385, 700001);
  const std::vector<int> values = test::random_ints(size);
  test::for_each_direction(
      [&](const pg::Stream& stream, auto from, const pg::Stream& here, auto to, const pg::Stream& there) {
        test::Anywhere source(from, here, values);
        test::Anywhere target(to, there, std::vector<int>(size));
        source.visit([&](auto one) { target.visit([&](auto other) { pg::copy(stream, one, other); }); });
        stream.synchronize();
        CHECK(test::same(target.read(), values));
      });
}

TEST_CASE("pitched copies touch their block alone", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const auto [rows, columns] =
      GENERATE(std::pair<std::size_t, std::size_t>(3, 5), std::pair<std::size_t, std::size_t>(601, 499),
               std::pair<std::size_t, std::size_t>(2, 300001));
  const std::size_t height = rows, width = columns;
  const std::vector<int> values = test::random_ints((height + 1) * (width + 3));
  const std::vector<int> background(height * (width + 2), -7);
  std::vector<int> expected = background;
  for (std::size_t row = 0; row < height; ++row)
    std::copy_n(&values[(row + 1) * (width + 3) + 2], width, &expected[row * (width + 2)]);

  test::for_each_direction(
      [&](const pg::Stream& stream, auto from, const pg::Stream& here, auto to, const pg::Stream& there) {
        test::Anywhere source(from, here, values);
        test::Anywhere target(to, there, background);
        source.visit([&](auto one) {
          target.visit([&](auto other) {
            pg::copy(stream, pg::MatrixView(one, height + 1, width + 3).block(1, 2, height, width),
                     pg::MatrixView(other, height, width, pg::Layout::row_major, width + 2));
          });
        });
        stream.synchronize();
        CHECK(test::same(target.read(), expected));
      });
}

TEST_CASE("copies larger than all the staging slots arrive whole", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const std::vector<int> values = test::random_ints((std::size_t{70} << 18) + 3);
  const pg::Stream here(test::first_device());
  const pg::Stream there(test::last_device());
  const auto source = test::upload(here, values);
  pg::DeviceBuffer<int> target(there, values.size());
  pg::copy(here, source, target);
  there.wait(here);
  CHECK(test::same(test::download(there, target), values));
}

TEST_CASE("the host's own copies are right at any size and alignment", "[runtime]") {
  using namespace pg::detail;
  std::mt19937 random(1);
  std::vector<int> source = test::random_ints(40000);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<std::byte> copied(160000), expected(160000);
    std::byte* from = reinterpret_cast<std::byte*>(source.data()) + random() % 100;
    const std::size_t offset = random() % 100, bytes = random() % 150000;
    std::copy_n(from, bytes, &expected[offset]);
    copy_on_host({{.data = from, .row_bytes = bytes, .rows = 1},
                  {.data = &copied[offset], .row_bytes = bytes, .rows = 1}},
                 trial % 2 == 0 ? Stores::cached : Stores::past_cache);
    CAPTURE(trial);
    REQUIRE(test::same(copied, expected));
  }
}

TEST_CASE("a host range is read in the stream's order, and before copy returns", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const std::size_t size = GENERATE(10, 2200000);
  const pg::Stream stream(test::first_device());
  pg::DeviceBuffer<int> target(stream, size);
  std::vector<int> pageable(size);
  pg::PinnedBuffer<int> pinned(stream, size);
  for (const std::span<int> host : {std::span<int>(pageable), std::span<int>(pinned)}) {
    stream.add_callback([host] {
      std::this_thread::sleep_for(5ms);
      std::ranges::fill(host, 1);
    });
    pg::copy(stream, host, target);
    std::ranges::fill(host, 2);
    CHECK(test::same(test::download(stream, target), std::vector(size, 1)));
  }
}

TEST_CASE("a copy within pinned memory is in the stream's order, in a graph too", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  const std::vector<int> values = test::random_ints(1000);
  const auto on_device = test::upload(stream, values);
  pg::PinnedBuffer<int> source(stream, values.size());
  pg::PinnedBuffer<int> target(stream, values.size());
  const auto enqueue = [&] {
    pg::copy(stream, on_device, source);
    pg::copy(stream, source, target);
  };
  SECTION("at once") { enqueue(); }
  SECTION("captured") { pg::Graph::capture(stream, enqueue).launch(stream); }
  stream.synchronize();
  CHECK(std::ranges::equal(target, values));
}

TEST_CASE("copies that make no sense are refused", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  pg::DeviceBuffer<int> buffer(stream, 12);
  std::vector<int> host(11);
  CHECK_FAILS(invalid_argument, "the source has 44 bytes but the destination has 48",
              pg::copy(stream, host, buffer));
  CHECK_FAILS(invalid_argument, "copy on device 0 at copy_test.cpp:", pg::copy(stream, host, buffer));
  CHECK_FAILS(invalid_argument, "overlap", pg::copy(stream, buffer.subspan(0, 6), buffer.subspan(5, 6)));
  const pg::MatrixView matrix(buffer, 3, 4);
  CHECK_NOTHROW(pg::copy(stream, matrix.block(0, 0, 3, 2), matrix.block(0, 2, 3, 2)));
  CHECK_FAILS(invalid_argument, "is 3 x 4 but the destination is 2 x 5",
              pg::copy(stream, matrix, pg::MatrixView(host, 2, 5)));
  CHECK_FAILS(invalid_argument, "column-major",
              pg::copy(stream, matrix.block(0, 0, 3, 3), pg::MatrixView(host, 3, 3).transposed()));
}

TEMPLATE_TEST_CASE("fill sets its span alone", "[runtime][device]", char, short, int, double,
                   (std::array<char, 3>), (std::array<int, 4>), (std::array<int, 5>)) {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::first_device());
  TestType value{};
  std::iota(reinterpret_cast<unsigned char*>(&value), reinterpret_cast<unsigned char*>(&value + 1), 1);
  pg::DeviceBuffer<TestType> elsewhere(pg::Stream(test::last_device()), 1000);
  pg::PinnedBuffer<TestType> pinned(stream, 1000);
  for (const std::size_t count : {0, 1, 997}) {
    std::vector<TestType> expected(1000);
    std::fill_n(expected.begin() + 1, count, value);
    const auto filled = [&](auto& buffer) {
      pg::fill(stream, buffer, TestType{});
      pg::fill(stream, buffer.subspan(1, count), value);
      return test::download(stream, buffer);
    };
    CHECK(test::same(filled(elsewhere), expected));
    CHECK(test::same(filled(pinned), expected));
  }
}

TEST_CASE("chunks cover a transfer once, and overlap is exact", "[runtime]") {
  using namespace pg::detail;
  std::mt19937 random(1);
  std::vector<std::byte> memory(400);
  const auto random_region = [&] {
    const std::size_t row_bytes = random() % 20;
    return Region{memory.data() + random() % 100, row_bytes, random() % 8, row_bytes + random() % 12};
  };
  const auto mark = [&](std::vector<int>& marks, const Region& region) {
    for (std::size_t byte = 0; byte < region.bytes(); ++byte)
      ++marks[region.data - memory.data() + byte / region.row_bytes * region.pitch + byte % region.row_bytes];
  };
  for (int trial = 0; trial < 1000; ++trial) {
    const Region one = random_region();
    const std::size_t limit = 1 + random() % 50;
    std::vector<int> whole(memory.size());
    std::vector<int> in_chunks(memory.size());
    mark(whole, one);
    const Chunks chunks(Transfer{one, one}.flattened(), limit);
    for (std::size_t index = 0; index < chunks.size(); ++index) {
      REQUIRE(chunks[index].bytes() <= limit);
      mark(in_chunks, chunks[index].to);
    }
    REQUIRE(in_chunks == whole);

    const Region other = random_region();
    mark(whole, other);
    REQUIRE(overlap(one, other) == (std::ranges::count(whole, 2) != 0));
  }
}
