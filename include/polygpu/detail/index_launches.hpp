#pragma once

#include <polygpu/launch_shape.hpp>

#include <cstddef>

namespace polygpu::detail {

/// The block size of parallel_for() and transform(): a whole number of warps on every GPU.
inline constexpr unsigned index_block_threads = 256;
/// The most indices in one launch, since AMD refuses 2^32 threads in one dimension.
inline constexpr std::size_t max_launch_indices = std::size_t{1} << 31;

/// Covers the indices below `count` with one thread each, calling launch(shape, first, size) as often as it
/// takes.
template <class Launch>
void for_each_index_launch(std::size_t count, Launch launch) {
  for (std::size_t first = 0; first < count;) {
    const std::size_t size = count - first < max_launch_indices ? count - first : max_launch_indices;
    launch(LaunchShape{divide_up(size, index_block_threads), index_block_threads}, first,
           static_cast<unsigned>(size));
    first += size;
  }
}

}  // namespace polygpu::detail
