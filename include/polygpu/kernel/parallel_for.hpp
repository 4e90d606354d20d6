#pragma once

#include <polygpu/detail/index_launches.hpp>
#include <polygpu/kernel/launch.hpp>

#include <cstddef>

namespace polygpu {

namespace detail {

template <class Function>
__global__ void __launch_bounds__(index_block_threads)
    for_each_index(Function function, std::size_t first, int last) {
  // In this form the simulator can vectorise it.
  const auto index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index <= last) function(first + static_cast<unsigned>(index));
}

}  // namespace detail

/// Queues function(index) for every std::size_t index below `count`, in no particular order. `function` is a
/// POLYGPU_DEVICE lambda that captures by value; for memory of other streams, see BasicSpan::used_on().
template <class Function>
void parallel_for(StreamAt stream, std::size_t count, const Function& function) {
  detail::for_each_index_launch(count, [&](const LaunchShape& shape, std::size_t first, unsigned size) {
    launch(stream, shape, detail::for_each_index<Function>, function, first, static_cast<int>(size - 1));
  });
}

}  // namespace polygpu
