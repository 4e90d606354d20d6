#include "point_kernels.hpp"

#include <polygpu/kernel.hpp>

#include <algorithm>
#include <utility>

namespace test {
namespace {

template <int N>
struct Offsets {
  int along[N];
};

/// Numbers the points of a box that reaches `halos` to each side of its centre.
template <int N>
struct Reach {
  explicit Reach(const pg::NdShape<N>& shape) {
    for (int axis = 0; axis < N; ++axis) {
      halos[axis] = static_cast<int>(shape.halo(axis));
      size *= 2 * halos[axis] + 1;
    }
  }
  POLYGPU_HOST_DEVICE Offsets<N> operator[](int number) const {
    Offsets<N> offsets{};
    for (int axis = 0; axis < N; ++axis) {
      offsets.along[axis] = number % (2 * halos[axis] + 1) - halos[axis];
      number /= 2 * halos[axis] + 1;
    }
    return offsets;
  }
  POLYGPU_HOST_DEVICE static Word weight(int number) { return static_cast<Word>(2 * number + 1); }

  int halos[N] = {};
  int size = 1;
};

template <class Reader, int N, int... axes>
POLYGPU_DEVICE decltype(auto) call_with(const Reader& reader, const Offsets<N>& offsets,
                                        std::integer_sequence<int, axes...> /*all*/) {
  return reader(offsets.along[axes]...);
}

template <class Reader, int N>
POLYGPU_DEVICE decltype(auto) call_with(const Reader& reader, const Offsets<N>& offsets) {
  return call_with(reader, offsets, std::make_integer_sequence<int, N>());
}

template <int N>
POLYGPU_HOST_DEVICE Word mark_of(const pg::Point<N>& point) {
  Word mark = 12345;
  for (int axis = 0; axis < N; ++axis) mark = mark * 31 + static_cast<Word>(point[axis]);
  return mark;
}

std::int64_t image_of(std::int64_t coordinate, std::int64_t extent, pg::Boundary boundary) {
  if (boundary == pg::Boundary::periodic) return (coordinate + extent) % extent;
  if (boundary == pg::Boundary::clamped) return std::clamp<std::int64_t>(coordinate, 0, extent - 1);
  if (boundary == pg::Boundary::fixed || (coordinate >= 0 && coordinate < extent)) return coordinate;
  return coordinate < 0 ? -coordinate : 2 * (extent - 1) - coordinate;
}

}  // namespace

template <int N>
void OnPoints<N>::weigh_surroundings(const Field<N>& input, Field<N>& output) {
  const Reach<N> reach(input.shape());
  pg::for_each_point(pg::around(input), pg::writing(output),
                     [reach] POLYGPU_DEVICE(const pg::Around<Word, N>& at, Word& sum) {
                       POLYGPU_DO_NOT_UNROLL
                       for (int number = 0; number < reach.size; ++number)
                         sum += reach.weight(number) * call_with(at, reach[number]);
                     });
}

template <int N>
void OnPoints<N>::weigh_halos(Field<N>& input, Field<N>& output) {
  const Reach<N> reach(input.shape());
  input.exchange_halos();
  for (std::size_t place = 0; const auto& shard : input.shards()) {
    const pg::NdView<Word, N> from = shard.view();
    const pg::NdView<Word, N> to = output.shards()[place++].view();
    pg::parallel_for(shard.stream(), shard.size(), [reach, from, to] POLYGPU_DEVICE(std::size_t index) {
      Offsets<N> point{};
      for (int axis = 0; axis < N; ++axis) {
        point.along[axis] = static_cast<int>(index % from.extents[axis]);
        index /= from.extents[axis];
      }
      Word sum = 0;
      for (int number = 0; number < reach.size; ++number) {
        Offsets<N> other = reach[number];
        for (int axis = 0; axis < N; ++axis) other.along[axis] += point.along[axis];
        sum += reach.weight(number) * call_with(from, other);
      }
      call_with(to, point) = sum;
    });
  }
}

template <int N>
void OnPoints<N>::mark_boundary(Field<N>& field) {
  pg::fill_boundary(field, [] POLYGPU_DEVICE(const pg::Point<N>& point) { return mark_of(point); });
}

template <int N>
void OnPoints<N>::mix_fields(const Field<N>& input, const pg::DeviceScalar<Word>& factor, Field<N>& sum,
                             Field<N>& other, pg::DeviceScalar<Word>& total) {
  pg::for_each_point(pg::around(input), factor, pg::point_index, pg::updating(sum), pg::writing(other),
                     pg::sum_into(total),
                     [] POLYGPU_DEVICE(const pg::Around<Word, N>& at, Word times, const pg::Point<N>& point,
                                       Word& sum_i, Word& other_i, Word& all) {
                       Offsets<N> before{};
                       Offsets<N> after{};
                       before.along[0] = -1;
                       after.along[N - 1] = 1;
                       sum_i += times * call_with(at, before);
                       other_i = call_with(at, after) + static_cast<Word>(point.index);
                       all += sum_i;
                     });
}

template <int N>
Words OnPoints<N>::shifted(const pg::NdShape<N>& shape, const Words& points,
                           const std::array<int, N>& offsets) {
  Words found(points.size());
  for (std::size_t index = 0; index < points.size(); ++index) {
    pg::Point<N> image{};
    bool is_inside = true;
    std::size_t stride = 1;
    for (int axis = N - 1; axis >= 0; --axis) {
      const auto extent = static_cast<std::int64_t>(shape.extent(axis));
      const auto own = static_cast<std::int64_t>(index / stride) % extent;
      image.coordinates[axis] = image_of(own + offsets[axis], extent, shape.boundary(axis));
      is_inside = is_inside && image[axis] >= 0 && image[axis] < extent;
      image.index += static_cast<std::size_t>(image[axis]) * stride;
      stride *= shape.extent(axis);
    }
    found[index] = is_inside ? points[image.index] : mark_of(image);
  }
  return found;
}

template <int N>
Words OnPoints<N>::weighed(const pg::NdShape<N>& shape, const Words& points) {
  const Reach<N> reach(shape);
  Words sums(points.size());
  for (int number = 0; number < reach.size; ++number) {
    const Offsets<N> offsets = reach[number];
    const Words terms = shifted(shape, points, std::to_array(offsets.along));
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += reach.weight(number) * terms[i];
  }
  return sums;
}

template struct OnPoints<1>;
template struct OnPoints<2>;
template struct OnPoints<3>;
template struct OnPoints<4>;

void read_past_halo(const Field<2>& input, Field<2>& output) {
  pg::for_each_point(pg::around(input), pg::writing(output),
                     [] POLYGPU_DEVICE(const pg::Around<Word, 2>& at, Word& out) { out = at(-2, 0); });
}

}  // namespace test
