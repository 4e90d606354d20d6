#include "kernels.hpp"
#include "support.hpp"

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Empties a pool, and lifts any limit again at the end of the test.
struct CleanPool : pg::MemoryPool {
  explicit CleanPool(pg::MemoryPool pool) : pg::MemoryPool(pool) {
    trim();
    reset_peaks();
  }
  CleanPool(const CleanPool&) = delete;
  CleanPool& operator=(const CleanPool&) = delete;
  ~CleanPool() { set_limit(std::nullopt); }  // NOLINT(bugprone-exception-escape)
};

/// Under the checker, a block gets a new address with each buffer.
bool is_reused(const void* address, const void* earlier) {
  return (address == earlier) != pg::checker::is_enabled();
}

}  // namespace

TEST_CASE("buffers own, spans view, and both know their device", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::last_device());
  auto buffer = test::upload(stream, std::vector{1, 2, 3, 4});
  const pg::DeviceSpan<const int> middle = buffer.subspan(1, 2);
  CHECK(middle.device() == stream.device());
  pg::DeviceBuffer<int> moved(stream, 0);
  CHECK(moved.span().device() == stream.device());
  moved = std::move(buffer);
  CHECK(buffer.empty());  // NOLINT(bugprone-use-after-move): that is promised
  CHECK(test::download(stream, middle) == std::vector{2, 3});
  CHECK_FAILS(invalid_argument, "does not lie inside", middle.subspan(1, 2));
  CHECK_FAILS(invalid_argument, "does not lie inside", middle.subspan(3));
  CHECK_FAILS(invalid_argument, "does not lie inside", middle.subspan(1, SIZE_MAX));
  CHECK_FAILS(invalid_argument, "overflow", pg::DeviceBuffer<double>(stream, std::size_t{1} << 61));
  static_assert(!std::is_constructible_v<std::span<int>, pg::DeviceBuffer<int>&>);
  static_assert(std::is_constructible_v<std::span<int>, pg::PinnedBuffer<int>&>);
}

TEMPLATE_TEST_CASE("pools count, reuse and trim", "[runtime][device]", pg::DeviceBuffer<char>,
                   pg::PinnedBuffer<char>) {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::last_device());
  const CleanPool pool(TestType::space == pg::MemorySpace::device ? stream.device().memory_pool()
                                                                  : stream.device().pinned_pool());
  const pg::PoolStatistics before = pool.statistics();
  REQUIRE(before.held_bytes == 0);
  const void* address = TestType(stream, mebibyte).data();
  stream.synchronize();
  {
    const TestType reused(stream, mebibyte - 5);
    const TestType fresh(stream, mebibyte);
    CHECK(is_reused(reused.data(), address));
    CHECK(pool.statistics().used_bytes == 2 * mebibyte - 5);
  }
  const pg::PoolStatistics after = pool.statistics();
  CHECK(after.used_bytes == 0);
  CHECK(after.peak_used_bytes == 2 * mebibyte - 5);
  CHECK(after.allocations - before.allocations == 3);
  CHECK(after.reuses - before.reuses == 1);
  pool.trim(mebibyte);
  CHECK(pool.statistics().held_bytes == mebibyte);
  CHECK(pool.statistics().peak_held_bytes == 2 * mebibyte);
}

TEST_CASE("out of memory trims first, then says what was asked, free and held", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  const CleanPool pool(stream.device().memory_pool());
  pool.set_limit(8 * mebibyte);
  const pg::DeviceBuffer<char> kept(stream, 2 * mebibyte);
  {
    const pg::DeviceBuffer<char> cached(stream, 3 * mebibyte);
  }
  CHECK_NOTHROW(pg::DeviceBuffer<char>(stream, 6 * mebibyte));
  try {
    const pg::DeviceBuffer<char> too_large(stream, 7 * mebibyte);
    FAIL("the limit was passed");
  } catch (const pg::OutOfMemory& error) {
    CHECK(test::contains(error.what(), "7 MiB requested, 6 MiB free, 2 MiB held"));
    CHECK(error.bytes().requested == 7 * mebibyte);
    CHECK(error.device() == 0);
  }
  pool.set_limit(std::nullopt);
  CHECK_FAILS(out_of_memory, "requested",
              pg::DeviceBuffer<char>(stream, stream.device().properties().memory_bytes + 1));
  CHECK(test::download(stream, test::upload(stream, std::vector{1})) == std::vector{1});
}

TEST_CASE("a failed allocation is tried again", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=fail_alloc=2");
  const pg::Stream stream(test::first_device());
  {
    const pg::DeviceBuffer<char> cached(stream, 1000);
  }
  const pg::DeviceBuffer<char> second(stream, mebibyte);
  CHECK(stream.device().memory_pool().statistics().held_bytes == mebibyte);
}

TEST_CASE("memory is not reused while another stream may touch it", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  constexpr std::size_t size = 4096;
  const pg::Stream a(test::first_device());
  const pg::Stream b(test::first_device());
  const CleanPool pool(a.device().memory_pool());
  pg::DeviceBuffer<int> result(b, size);
  // Kernels are loaded, and memory is taken from the driver, before a gate could hold that up.
  pg::fill(b, result, 1);
  test::add(b, result, result, 0);
  test::add_by_lambda(b, result, result, 0);
  {
    const pg::DeviceBuffer<int> spare(a, size), another(a, size);
  }
  std::optional<pg::DeviceBuffer<int>> x(std::in_place, a, size);
  pg::fill(a, *x, 7);
  a.device().synchronize();
  const int* const address = x->data();

  test::Gate gate(b);
  SECTION("through a copy") { pg::copy(b, *x, result); }
  SECTION("through a span argument") { test::add(b, *x, result, 0); }
  SECTION("through used_on") { test::add_by_lambda(b, x->used_on(b), result, 0); }
  x.reset();
  pg::DeviceBuffer<int> next(a, size);
  CHECK(next.data() != address);
  pg::fill(a, next, 9);
  gate.open();
  CHECK(test::same(test::download(b, result), std::vector(size, 7)));
  CHECK(is_reused(pg::DeviceBuffer<int>(a, size).data(), address));
}

TEST_CASE("a block keeps its pending work when it changes hands", "[runtime][device]") {
  NEEDS_DEVICES(1);
  constexpr std::size_t size = 4096;
  const pg::Stream a(test::first_device());
  const pg::Stream c(test::first_device());
  const CleanPool pool(a.device().memory_pool());
  {
    const pg::DeviceBuffer<unsigned char> spare(a, size), another(a, size);
  }
  a.synchronize();

  test::Gate gate(a);
  const void* address = nullptr;
  {
    pg::DeviceBuffer<unsigned char> x(a, size);
    address = x.data();
    pg::fill(a, x, 0xaa);
  }
  // Either another stream allocates, or the same one does and another is the first to use the buffer.
  pg::DeviceBuffer<unsigned char> y(GENERATE(false, true) ? a : c, size);
  if (y.stream() == a) CHECK(is_reused(y.data(), address));
  pg::fill(c, y, 0xcc);
  static_cast<void>(c.is_idle());
  gate.open();
  c.synchronize();
  a.synchronize();
  CHECK(test::same(test::download(c, y), std::vector<unsigned char>(size, 0xcc)));
}

TEST_CASE("pinned memory is not handed to the host while a copy is pending", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  pg::DeviceBuffer<int> target(stream, 100);
  {
    const pg::PinnedBuffer<int> spare(stream, 100), another(stream, 100);
  }
  stream.synchronize();
  test::Gate gate(stream);
  {
    pg::PinnedBuffer<int> source(stream, 100);
    std::ranges::fill(source, 1);
    pg::copy(stream, source, target);
  }
  pg::PinnedBuffer<int> next(stream, 100);
  std::ranges::fill(next, 2);
  gate.open();
  CHECK(test::download(stream, target) == std::vector(100, 1));
}

TEST_CASE("a span that outlives its buffer is refused on another stream", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream a(test::first_device());
  const pg::Stream b(test::first_device());
  const auto stale = pg::DeviceBuffer<int>(a, 10).span();
  CHECK_FAILS(invalid_argument, "destroyed", pg::fill(b, stale, 0));
}
