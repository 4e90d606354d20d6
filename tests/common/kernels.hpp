// The tests' device code, apart from the tests so that device compilers need not compile Catch2.
#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/launch_shape.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace test {

namespace pg = polygpu;

/// to[i] = from[i] + amount, by a __global__ function that takes spans.
void add(const pg::Stream& stream, pg::DeviceSpan<const int> from, pg::DeviceSpan<int> to, int amount);
/// The same by a lambda, which declares nothing.
void add_by_lambda(const pg::Stream& stream, pg::DeviceSpan<const int> from, pg::DeviceSpan<int> to,
                   int amount);

/// Every thread adds 1 at its place in the grid.
void mark_threads(const pg::Stream& stream, const pg::LaunchShape& shape, pg::DeviceSpan<int> marks);
/// Reverses each block's part through dynamic shared memory.
void reverse_blocks(const pg::Stream& stream, pg::DeviceSpan<int> values, std::size_t per_block);
/// A tree in static shared memory, with threads that return early, and then an atomic.
void sum_by_blocks(const pg::Stream& stream, pg::DeviceSpan<const int> values,
                   pg::DeviceSpan<unsigned long long> total);
/// Counts the indices below `count` that are multiples of 2^20, and keeps the highest index.
void sample_indices(const pg::Stream& stream, std::size_t count,
                    pg::DeviceSpan<unsigned long long> count_and_highest);
/// Thread 0 of each block spins until its last thread has set a flag, and then adds 1.
void spin_on_flag(const pg::Stream& stream, int blocks, pg::DeviceSpan<int> total);

/// out = 2 x + y, by transform.
void twice_plus(const pg::Stream& stream, pg::DeviceSpan<int> out, pg::DeviceSpan<const int> x,
                pg::DeviceSpan<const int> y);
/// out = (x, y, x + y), by transform over types of different and awkward sizes.
void combine(const pg::Stream& stream, pg::DeviceSpan<std::array<float, 3>> out,
             pg::DeviceSpan<const std::uint8_t> x, pg::DeviceSpan<const double> y);
void widen(const pg::Stream& stream, pg::DeviceSpan<double> out, pg::DeviceSpan<const std::uint8_t> x);

struct LaneView {
  int size, lane, index;
  std::uint64_t odd_lanes;
  bool any_is_third, all_are_low;
  double from_above, from_below, from_neighbour;
  int sum, largest;
  std::uint64_t ordered_scan, ordered_total;
};
/// Concatenation of hashes: associative, but not commutative. The upper half is a multiplier.
POLYGPU_HOST_DEVICE inline std::uint64_t chain(std::uint64_t left, std::uint64_t right) {
  const auto multiplier = static_cast<std::uint32_t>(right >> 32);
  return std::uint64_t{static_cast<std::uint32_t>(left >> 32) * multiplier} << 32 |
         (static_cast<std::uint32_t>(left) * multiplier + static_cast<std::uint32_t>(right));
}
POLYGPU_HOST_DEVICE inline std::uint64_t link_of(int thread) {
  return std::uint64_t{31} << 32 | static_cast<std::uint32_t>(thread);
}
/// One block; threads whose number is a multiple of `leave_every`, if that is not 0, return at once.
void view_warps(const pg::Stream& stream, pg::Extent block, int leave_every, pg::DeviceSpan<LaneView> views);

/// Ends with a fault, which loses the device.
void fault(const pg::Stream& stream);

}  // namespace test
