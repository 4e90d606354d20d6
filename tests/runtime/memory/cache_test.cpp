// What a pool's cache costs, in memory and in time.
#include <polygpu/native.hpp>

#include <limits>

#include "runtime/device/device_state.hpp"
#include "runtime/memory/freed_blocks.hpp"
#include "support.hpp"

namespace {

constexpr std::size_t one_mib = std::size_t{1} << 20;

/// Makes buffers of growing size, one at a time, and returns the most that the pool held meanwhile.
template <class Buffer>
std::size_t held_for_growing_buffers(const pg::MemoryPool& pool, std::size_t largest, std::size_t step) {
  const pg::Stream stream(test::first_device());
  pool.trim();
  pool.reset_peaks();
  for (std::size_t bytes = step; bytes <= largest; bytes += step) {
    const Buffer buffer(stream, bytes);
    stream.synchronize();
  }
  return pool.statistics().peak_held_bytes;
}

/// So many that a cost which grew with their square would outlast a test::Gate. Instrumented builds are too
/// slow for that in any case.
std::size_t buffers_to_drop() { return pg::checker::is_enabled() || test::is_sanitized() ? 1000 : 80000; }

}  // namespace

TEST_CASE("a pool's cache is bounded by twice the peak in use", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Device device = test::first_device();
  constexpr std::size_t largest = 80 * one_mib;
  CHECK(held_for_growing_buffers<pg::PinnedBuffer<char>>(device.pinned_pool(), largest, 8 * one_mib) <=
        3 * largest);
  const std::size_t least = device.memory_pool().cache_limit().least_bytes;
  CHECK(least == device.properties().memory_bytes / 16);
  const std::size_t large = std::max(least / 2, 16 * one_mib) / (16 * one_mib) * (16 * one_mib);
  CHECK(held_for_growing_buffers<pg::DeviceBuffer<char>>(device.memory_pool(), large, large / 16) <=
        large + std::max(least, 2 * large));
}

TEST_CASE("the limit on a pool's cache can be set", "[runtime]") {
  ON_SIMULATED("");
  const pg::MemoryPool pool = test::first_device().pinned_pool();
  const auto held_with = [&](pg::CacheLimit limit) {
    pool.set_cache_limit(limit);
    return held_for_growing_buffers<pg::PinnedBuffer<char>>(pool, 4 * one_mib, one_mib) / one_mib;
  };
  CHECK(held_with({.times_peak = 0}) == 4);
  CHECK(held_with({.times_peak = 0, .least_bytes = 3 * one_mib}) == 3 + 4);
  CHECK(held_with({.times_peak = 1.25}) == 2 + 3 + 4);
  CHECK(held_with({.times_peak = std::numeric_limits<double>::infinity()}) == 1 + 2 + 3 + 4);

  pool.set_cache_limit({.times_peak = 1});
  CHECK(pool.cache_limit().times_peak == 1);
  CHECK(pool.statistics().held_bytes == 4 * one_mib);
  CHECK_FAILS(invalid_argument, "times_peak", pool.set_cache_limit({.times_peak = -1}));
  CHECK_FAILS(invalid_argument, "times_peak", pool.set_cache_limit({.times_peak = std::nan("")}));
}

TEST_CASE("keeping the cache's limit holds up no callback and spoils no capture", "[runtime]") {
  ON_SIMULATED("");
  const pg::Stream stream(test::first_device());
  const pg::Stream other(test::first_device());
  const pg::MemoryPool pool = stream.device().memory_pool();
  pool.set_cache_limit({.times_peak = 0});
  const auto grow_to = [&](std::size_t mebibytes) {
    static_cast<void>(pg::DeviceBuffer<char>(stream, mebibytes * one_mib));
    return pool.statistics().held_bytes / one_mib;
  };
  CHECK(grow_to(1) == 1);
  {
    const test::Gate gate(other);
    CHECK(grow_to(2) == 1 + 2);
  }
  other.synchronize();
  pg::Graph::capture(other, [&] { CHECK(grow_to(4) == 1 + 2 + 4); });
  CHECK(grow_to(8) == 8);
}

TEST_CASE("a search among freed blocks does not look at each that a busy stream holds up", "[runtime]") {
  NEEDS_DEVICES(1);
  namespace detail = pg::detail;
  const pg::Stream busy(test::first_device());
  const pg::Stream idle(test::first_device());
  std::deque<detail::Block> blocks;
  detail::FreedBlocks freed;
  const auto free_block_of = [&](const pg::Stream& stream) {
    detail::Block& block = blocks.emplace_back(detail::state_of(stream.device()).pinned);
    block.uses.push_back({&detail::state_of(stream), {}});
    freed.add(block);
    return &block;
  };
  for (int turn = 0; turn < 500; ++turn) free_block_of(busy);
  const detail::Block* ready = free_block_of(idle);
  for (int turn = 0; turn < 500; ++turn) free_block_of(busy);

  int looks = 0;
  const auto is_ready = [&](const detail::Block& block) {
    ++looks;
    return block.uses[0].stream == &detail::state_of(idle);
  };
  CHECK(freed.find_old(is_ready) == ready);
  CHECK(freed.find_recent(is_ready) == ready);
  freed.remove(*ready);
  CHECK(freed.find_old(is_ready) == nullptr);
  CHECK(looks <= 5);
}

TEST_CASE("many buffers can be dropped on a busy stream, and all are released after it", "[runtime]") {
  ON_SIMULATED("");
  const std::size_t count = buffers_to_drop();
  const pg::Stream stream(test::first_device());
  pg::DeviceBuffer<int> memory(stream, 1);
  std::size_t released = 0;
  {
    const test::Gate gate(stream);
    for (std::size_t turn = 0; turn < count; ++turn)
      pg::DeviceBuffer<int>::adopt(stream, memory.data(), 1, [&] { ++released; });
    CHECK(released == 0);
  }
  stream.device().synchronize();
  CHECK(released == count);
}

TEST_CASE("many pinned buffers can be dropped on a busy stream, and are reused after it", "[runtime]") {
  ON_SIMULATED("");
  const std::size_t count = buffers_to_drop();
  const pg::Stream stream(test::first_device());
  {
    const test::Gate gate(stream);
    for (std::size_t turn = 0; turn < count; ++turn) static_cast<void>(pg::PinnedBuffer<int>(stream, 1));
  }
  stream.synchronize();
  const pg::PinnedBuffer<int> last(stream, 1);
  CHECK(stream.device().pinned_pool().statistics().reuses == 1);
}
