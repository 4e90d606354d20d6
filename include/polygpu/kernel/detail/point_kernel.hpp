// The kernel of for_each_point(). A thread takes a tile of points. It reads all that they need, calls the
// function for each, and only then stores, so that the compiler can share loads among the points and make
// them wide.
//
// Each operand reaches the kernel as a view. A view's start() gives what a thread keeps for all its tiles,
// that one's open<Tile>() gives a cursor for one tile, and the cursor's at() gives the function's argument.
#pragma once

#include <polygpu/detail/point_pass.hpp>
#include <polygpu/kernel/around.hpp>
#include <polygpu/kernel/detail/reduce.hpp>

#include <cstddef>
#include <cstdint>

namespace polygpu::detail {

/// The points of a tile are numbered with the last axis fastest.
template <int N, int planes, int rows, int lanes>
struct Tile {
  static constexpr int width = lanes;
  static constexpr int size = planes * rows * lanes;

  POLYGPU_HOST_DEVICE static constexpr int extent(int axis) {
    if (axis == N - 1) return lanes;
    if (axis == N - 2) return rows;
    return axis == N - 3 ? planes : 1;
  }
  POLYGPU_DEVICE static constexpr int place(int number, int axis) {
    if (axis == N - 1) return number % lanes;
    if (axis == N - 2) return number / lanes % rows;
    return axis == N - 3 ? number / (lanes * rows) : 0;
  }
  POLYGPU_DEVICE static LocalPoint<N> point(LocalPoint<N> start, int number) {
    POLYGPU_UNROLL
    for (int axis = 0; axis < N; ++axis) start.at[axis] += place(number, axis);
    return start;
  }
};

/// For a view that a thread keeps as it is.
template <class View>
struct Stateless {
  template <class Tile, int N>
  POLYGPU_DEVICE auto open(const LocalPoint<N>& start) const {
    return typename View::template Cursor<Tile>(view, start);
  }
  POLYGPU_DEVICE void finish() const {}

  const View& view;
};

/// An array's own points, which go through registers.
template <class T, int N, bool is_read, bool is_written>
struct PointsView {
  template <class Tile>
  struct Cursor {
    using Row = std::conditional_t<(Tile::width > 1), Pack<T, Tile::width>, T>;
    static constexpr int rows = Tile::size / Tile::width;

    POLYGPU_DEVICE Cursor(const PointsView& its_view, const LocalPoint<N>& its_start)
        : view(its_view), start(its_start) {
      POLYGPU_UNROLL
      for (int row = 0; row < rows; ++row) {
        if constexpr (is_read) held[row] = *row_at(row);
      }
    }
    POLYGPU_DEVICE std::conditional_t<is_written, T&, const T&> at(int number) {
      if constexpr (Tile::width > 1) {
        return held[number / Tile::width].values[number % Tile::width];
      } else {
        return held[number];
      }
    }
    POLYGPU_DEVICE void close() const {
      POLYGPU_UNROLL
      for (int row = 0; row < rows; ++row) {
        if constexpr (is_written) *row_at(row) = held[row];
      }
    }
    [[nodiscard]] POLYGPU_DEVICE Row* row_at(int row) const {
      return reinterpret_cast<Row*>(view.origin + view.strides(Tile::point(start, row * Tile::width)));
    }

    const PointsView& view;
    LocalPoint<N> start;
    Row held[rows] = {};
  };

  [[nodiscard]] POLYGPU_DEVICE Stateless<PointsView> start() const { return {*this}; }

  T* origin;
  Strides<N> strides;
};

template <class T, int N>
struct AroundView {
  template <class Tile>
  struct Cursor {
    POLYGPU_DEVICE Cursor(const AroundView& its_view, const LocalPoint<N>& its_start)
        : view(its_view), start(its_start) {}
    [[nodiscard]] POLYGPU_DEVICE Around<T, N> at(int number) const {
      Around<T, N> around{view.field, start, {}, {}};
      POLYGPU_UNROLL
      for (int axis = 0; axis < N; ++axis) {
        around.tile_extents[axis] = Tile::extent(axis);
        around.place_in_tile[axis] = Tile::place(number, axis);
      }
      return around;
    }
    POLYGPU_DEVICE void close() const {}

    const AroundView& view;
    LocalPoint<N> start;
  };

  [[nodiscard]] POLYGPU_DEVICE Stateless<AroundView> start() const { return {*this}; }

  ShardAndNeighbours<T, N> field;
};

template <int N>
struct IndexView {
  template <class Tile>
  struct Cursor {
    POLYGPU_DEVICE Cursor(const IndexView& its_view, const LocalPoint<N>& its_start)
        : view(its_view), start(its_start) {}
    [[nodiscard]] POLYGPU_DEVICE Point<N> at(int number) const {
      const LocalPoint<N> local = Tile::point(start, number);
      Point<N> point = view.first;
      POLYGPU_UNROLL
      for (int axis = 0; axis < N; ++axis) point.coordinates[axis] += local.at[axis];
      point.index += static_cast<std::size_t>(view.strides_of_whole(local));
      return point;
    }
    POLYGPU_DEVICE void close() const {}

    const IndexView& view;
    LocalPoint<N> start;
  };

  [[nodiscard]] POLYGPU_DEVICE Stateless<IndexView> start() const { return {*this}; }

  Point<N> first;
  Strides<N> strides_of_whole;
};

/// A cursor that gives every point the same variable.
template <class T>
struct SameForAll {
  [[nodiscard]] POLYGPU_DEVICE T& at(int /*number*/) const { return variable; }
  POLYGPU_DEVICE void close() const {}

  T& variable;
};

template <class T>
struct ScalarView {
  struct Loaded {
    template <class Tile, int N>
    [[nodiscard]] POLYGPU_DEVICE SameForAll<const T> open(const LocalPoint<N>& /*start*/) const {
      return {value};
    }
    POLYGPU_DEVICE void finish() const {}

    T value;
  };

  [[nodiscard]] POLYGPU_DEVICE Loaded start() const { return {*address}; }

  const T* address;
};

/// Leaves a partial result for each block.
template <class Partial, class Combine>
struct ReductionView {
  template <class Tile, int N>
  POLYGPU_DEVICE SameForAll<Partial> open(const LocalPoint<N>& /*start*/) {
    return {total};
  }
  POLYGPU_DEVICE void finish() const {
    const Partial of_block = block::reduce(total, combine);
    if (block::thread() == 0)
      partials[blockIdx.x + gridDim.x * (blockIdx.y + std::size_t{gridDim.y} * blockIdx.z)] = of_block;
  }
  [[nodiscard]] POLYGPU_DEVICE ReductionView start() const { return *this; }

  Partial* partials;
  Partial total;
  Returning<Partial, Combine> combine;
};

/// The box of one launch.
template <int N>
struct Frame {
  /// The first point of the calling thread's tile.
  template <class Tile>
  [[nodiscard]] POLYGPU_DEVICE LocalPoint<N> tile_start() const {
    const unsigned deep = blockIdx.z * blockDim.z + threadIdx.z;
    const unsigned outer = N == max_axes ? deep / second_tiles : 0;
    const unsigned tiles[max_axes] = {outer, deep - outer * second_tiles,
                                      blockIdx.y * blockDim.y + threadIdx.y,
                                      blockIdx.x * blockDim.x + threadIdx.x};
    LocalPoint<N> start = begin;
    POLYGPU_UNROLL
    for (int axis = 0; axis < N; ++axis)
      start.at[axis] += static_cast<int>(tiles[max_axes - N + axis]) * Tile::extent(axis);
    return start;
  }

  [[nodiscard]] POLYGPU_DEVICE bool contains(const LocalPoint<N>& point) const {
    bool is_inside = true;
    POLYGPU_UNROLL
    for (int axis = 0; axis < N; ++axis) is_inside = is_inside && point.at[axis] < end.at[axis];
    return is_inside;
  }

  LocalPoint<N> begin, end;
  unsigned second_tiles;  ///< With four axes: how many tiles lie along the second.
  bool is_packed;
};

template <class Tile, class Function, class... Cursors>
POLYGPU_DEVICE void visit_tile(const Function& function, Cursors&&... cursors) {
  POLYGPU_UNROLL
  for (int number = 0; number < Tile::size; ++number) function(cursors.at(number)...);
  (cursors.close(), ...);
}

template <class WholeTile, int N, class Function, class... Operands>
POLYGPU_DEVICE void visit_own_points(const Frame<N>& frame, const Function& function,
                                     Operands&&... operands) {
  const LocalPoint<N> start = frame.template tile_start<WholeTile>();
  if (frame.is_packed && frame.contains(WholeTile::point(start, WholeTile::size - 1))) {
    visit_tile<WholeTile>(function, operands.template open<WholeTile>(start)...);
  } else if (frame.contains(start)) {
    using OnePoint = Tile<N, 1, 1, 1>;
    POLYGPU_DO_NOT_UNROLL
    for (int number = 0; number < WholeTile::size; ++number) {
      const LocalPoint<N> point = WholeTile::point(start, number);
      if (frame.contains(point)) visit_tile<OnePoint>(function, operands.template open<OnePoint>(point)...);
    }
  }
  (operands.finish(), ...);
}

/// Unless told that one block for each compute unit will do, nvcc saves registers by loading a tile in
/// several rounds, each of which waits for memory.
template <class WholeTile, int N, class Function, class... Views>
__global__ void __launch_bounds__(point_block_threads, 1)
    visit_points(Frame<N> frame, Function function, Views... views) {
  visit_own_points<WholeTile>(frame, function, views.start()...);
}

}  // namespace polygpu::detail
