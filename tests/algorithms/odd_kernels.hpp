// The algorithms on floats, bytes and a struct of an awkward size.
#pragma once

#include <polygpu/launch_shape.hpp>
#include <polygpu/nd_array.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace test::odd {

namespace pg = polygpu;

/// Seven bytes, with no alignment.
struct Tag {
  std::uint8_t bytes[7];

  friend bool operator==(const Tag&, const Tag&) = default;
};

/// By the first byte alone, so that stability shows.
void sort_tags(pg::NdArray<Tag>& tags);
void sort_descending(pg::NdArray<float>& keys, pg::NdArray<Tag>& values);
/// Adds byte by byte.
Tag sum_of_tags(const pg::NdArray<Tag, 2>& tags);
void scan_tags(pg::NdArray<Tag>& tags);
/// Each point becomes its neighbour to the lower right.
void shift_tags(const pg::NdArray<Tag, 2>& from, pg::NdArray<Tag, 2>& to);

float reproducible_sum(const pg::DeviceBuffer<float>& values);
double reproducible_sum(const pg::NdArray<double, 2>& values);
std::pair<double, std::size_t> smallest(const pg::NdArray<double, 2>& values);
void fill_normal(pg::NdArray<double, 2>& values, std::uint64_t seed, double mean, double deviation);
std::vector<std::size_t> even_histogram(const pg::NdArray<double, 2>& values, double low, double high,
                                        std::size_t bins);

/// What one thread sees of the scans and reductions of its block and its warp, of test::link_of() by
/// test::chain().
struct BlockView {
  std::uint64_t inclusive, exclusive, total, exclusive_in_warp;
  int sum;
};
void view_block(const pg::Stream& stream, pg::Extent block, pg::DeviceSpan<BlockView> views);

/// Merges the two halves of `runs`, as a sort does with what it receives.
void merge_halves(pg::DeviceBuffer<std::uint32_t>& runs, pg::DeviceBuffer<std::uint32_t>& merged);

/// For sizes past 2^32. Element i becomes i % 251.
void number_bytes(pg::NdArray<std::uint8_t>& bytes);
std::uint64_t sum_of_bytes(const pg::NdArray<std::uint8_t>& bytes);
std::size_t index_of_largest(const pg::NdArray<std::uint8_t>& bytes);
std::vector<std::size_t> count_bytes(const pg::NdArray<std::uint8_t>& bytes);
void scan_bytes(pg::NdArray<std::uint8_t>& bytes);
void sort_bytes(pg::NdArray<std::uint8_t>& bytes);
pg::NdArray<std::uint8_t> nonzero_bytes(const pg::NdArray<std::uint8_t>& bytes);

}  // namespace test::odd
