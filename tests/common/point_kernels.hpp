// for_each_point() and kernels of one's own on NdArrays of words, and what they must give.
#pragma once

#include <polygpu/nd_array.hpp>

#include <array>

#include "algorithm_kernels.hpp"

namespace test {

template <int N>
using Field = pg::NdArray<Word, N>;

template <int N>
struct OnPoints {
  /// Each point becomes a sum of all within its halo, with a weight for each offset. The loops run at run
  /// time.
  static void weigh_surroundings(const Field<N>& input, Field<N>& output);
  /// The same from the halos in memory, after exchange_halos(), by a kernel on each shard's view.
  static void weigh_halos(Field<N>& input, Field<N>& output);
  /// Gives the points beyond fixed boundaries values that depend on their coordinates.
  static void mark_boundary(Field<N>& field);
  /// For any of the above: what weighing gives after mark_boundary(), on the host.
  static Words weighed(const pg::NdShape<N>& shape, const Words& points);

  /// With offsets that the compiler sees, several fields, a scalar and a sum: `sum` gains `factor` times the
  /// point before along the first axis, `other` becomes the point after along the last axis plus the point's
  /// index, and `total` the sum of the new `sum`. The halos must be at least 1.
  static void mix_fields(const Field<N>& input, const pg::DeviceScalar<Word>& factor, Field<N>& sum,
                         Field<N>& other, pg::DeviceScalar<Word>& total);
  /// The point at those offsets from each point, after mark_boundary(), on the host.
  static Words shifted(const pg::NdShape<N>& shape, const Words& points, const std::array<int, N>& offsets);
};

/// Reads a point two rows up, and so past a halo of 1.
void read_past_halo(const Field<2>& input, Field<2>& output);

}  // namespace test
