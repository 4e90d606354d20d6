// What the function of for_each_point() is given to see where it is, and what lies around it.
#pragma once

#include <polygpu/kernel/transform.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace polygpu {

/// A point's place in the whole array.
template <int N>
struct Point {
  /// Its coordinate along an axis. In a boundary it may be negative.
  POLYGPU_HOST_DEVICE std::int64_t operator[](int axis) const { return coordinates[axis]; }

  std::int64_t coordinates[N];
  std::size_t index;  ///< It counts through all points, with the last axis fastest.
};

namespace detail {

/// A coordinate within a shard. Only an array of one dimension can have an axis too long for 32 bits.
template <int N>
using Coordinate = std::conditional_t<N == 1, std::int64_t, int>;

template <int N>
struct LocalPoint {
  Coordinate<N> at[N];
};

/// The distance of a point from a shard's first one, in elements.
template <int N>
struct Strides {
  POLYGPU_DEVICE std::int64_t operator()(const LocalPoint<N>& point) const {
    std::int64_t offset = point.at[N - 1];
    POLYGPU_UNROLL
    for (int axis = 0; axis < N - 1; ++axis) offset += point.at[axis] * of[axis];
    return offset;
  }

  std::int64_t of[N];
};

constexpr int directions_in(int dimensions) {
  return dimensions == 0 ? 1 : 3 * directions_in(dimensions - 1);
}

/// A shard and its Surroundings, as a kernel gets them.
template <class T, int N>
struct ShardAndNeighbours {
  struct End {
    Coordinate<N> shift, scale;
  };

  const T* origins[directions_in(N)];
  Strides<N> strides;
  Coordinate<N> extents[N], halos[N];
  End before[N], after[N];
};

template <std::size_t bytes>
using IntegerOfSize =
    std::conditional_t<(bytes > 4), std::conditional_t<bytes == 8, std::uint64_t, __uint128_t>,
                       std::conditional_t<bytes == 2, std::uint16_t, std::uint32_t>>;

/// Reads one lane of an aligned pack, so that all of a thread's reads of that pack become one wide load. It
/// loads an integer, since nvcc would take a struct apart before it sees that the loads are the same.
template <int most, class T>
POLYGPU_DEVICE T read_lane(const T* pack, int width, int lane) {
  if constexpr (most > 1 && most <= pack_width<T>) {
    if (width == most) {
      const auto bits = *reinterpret_cast<const IntegerOfSize<sizeof(T) * most>*>(pack);
      Pack<T, most> loaded;
      __builtin_memcpy(&loaded, &bits, sizeof loaded);
      return loaded.values[lane];
    }
  }
  if constexpr (most > 1) return read_lane<most / 2>(pack, width, lane);
  return pack[lane];
}

}  // namespace detail

/// A point of an array and those around it, for an operand around(array).
template <class T, int N>
class Around {
 public:
  /// The point so many steps away along each axis, on whichever device or beyond whichever boundary. Each
  /// offset must be within the halo's width. The simulator checks that, and a GPU does not.
  template <std::integral... Offsets>
    requires(sizeof...(Offsets) == N)
  POLYGPU_DEVICE T operator()(Offsets... offsets) const {
    return read({static_cast<int>(offsets)...});
  }
  /// The point itself.
  [[nodiscard]] POLYGPU_DEVICE T centre() const { return read({}); }

  /// @cond
  // A thread takes a tile of points. Its extents and the point's place in it are constants once this is
  // inlined, so only a read that leaves the tile has to ask whether it leaves the shard.
  const detail::ShardAndNeighbours<T, N>& field;
  detail::LocalPoint<N> tile_start;
  int tile_extents[N];
  int place_in_tile[N];
  /// @endcond

 private:
  [[nodiscard]] POLYGPU_DEVICE T read(const int (&offsets)[N]) const {
    detail::LocalPoint<N> point{};
    int direction = 0;
    POLYGPU_UNROLL
    for (int axis = 0; axis < N; ++axis) {
      detail::check_on_simulator(offsets[axis] >= -field.halos[axis] && offsets[axis] <= field.halos[axis],
                                 "a stencil stays within the halo's width");
      const int in_tile = place_in_tile[axis] + offsets[axis];
      const auto own = tile_start.at[axis] + in_tile;
      const bool is_before = in_tile < 0 && own < 0;
      const bool is_after = in_tile >= tile_extents[axis] && own >= field.extents[axis];
      point.at[axis] = is_before ? field.before[axis].shift + field.before[axis].scale * own : own;
      point.at[axis] = is_after ? field.after[axis].shift + field.after[axis].scale * own : point.at[axis];
      direction = 3 * direction + 1 + (is_after ? 1 : 0) - (is_before ? 1 : 0);
    }
    const int lane = place_in_tile[N - 1] + offsets[N - 1];
    if (lane < 0 || lane >= tile_extents[N - 1]) return field.origins[direction][field.strides(point)];
    point.at[N - 1] = tile_start.at[N - 1];
    return detail::read_lane<4>(field.origins[direction] + field.strides(point), tile_extents[N - 1], lane);
  }
};

}  // namespace polygpu
