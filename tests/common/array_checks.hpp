// NdArrays and the algorithms on them against the host, for a communicator of any kind.
#pragma once

#include "algorithm_model.hpp"
#include "point_kernels.hpp"
#include "support.hpp"

namespace test {

/// Whether this process's shards hold their parts of `whole`.
template <class T, int N>
bool holds(const pg::NdArray<T, N>& array, const std::vector<T>& whole) {
  const pg::NdShape<N> shape = array.shape();
  const auto is_right = [&](const pg::NdShard<T, N>& shard) {
    std::vector<T> points(shard.size());
    shard.download(points);
    for (std::size_t place = 0; place < points.size(); ++place) {
      std::size_t index = 0;
      for (std::size_t axis = N, rest = place, stride = 1; axis-- > 0;) {
        const auto number = static_cast<int>(axis);
        index += (shard.first(number) + rest % shard.extent(number)) * stride;
        rest /= shard.extent(number);
        stride *= shape.extent(number);
      }
      if (!(points[place] == whole[index])) return false;
    }
    return true;
  };
  return array.size() == whole.size() && std::ranges::all_of(array.shards(), is_right);
}

/// Every algorithm on arrays with so many elements on each rank, of which there are `distinct` different
/// ones.
void check_array_algorithms(const pg::Communicator& ranks, const std::vector<std::size_t>& sizes,
                            Word distinct);
/// The same for several ways to fill the ranks, empty ones among them.
void check_array_algorithms(const pg::Communicator& ranks);

/// Stencils, halos and redistribution on shapes of 1 to 4 dimensions that the seeds below `seeds` choose.
void check_random_shapes(const pg::Communicator& ranks, unsigned seeds);

/// A recorded step that turns two buffers and reads a scalar. Returns whether it was a graph.
bool check_recorded_steps(const pg::Communicator& ranks, std::size_t steps_per_graph);

}  // namespace test
