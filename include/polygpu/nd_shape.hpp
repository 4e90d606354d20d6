#pragma once

#include <polygpu/detail/grid.hpp>
#include <polygpu/detail/region.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>

namespace polygpu {

/// The extents of an NdArray, its halo, its boundaries and how it is cut among the devices:
/// `NdShape(nz, ny, nx).with_halo(1).with_boundary(Boundary::periodic).cut_along({0, 1})`. The last axis is
/// the contiguous one, as in C and NumPy. At first there is no halo, all boundaries are fixed, and the first
/// axis is cut.
template <int N>
class NdShape {
  static_assert(N >= 1 && N <= detail::max_axes, "an array has from 1 to 4 dimensions");

 public:
  explicit NdShape(const std::array<std::size_t, N>& extents) {
    state_.dimensions = N;
    assign(state_.extents, extents);
    state_.is_cut[state_.slot_of(0)] = true;
  }
  template <std::integral... Extents>
    requires(sizeof...(Extents) == N)
  explicit NdShape(Extents... extents) : NdShape(std::array{static_cast<std::size_t>(extents)...}) {}

  /// Returns this shape with a halo of so many points on both sides of every axis, corners included.
  [[nodiscard]] NdShape with_halo(std::size_t width) const { return with_halos(on_every_axis(width)); }
  /// The same with a width for each axis.
  [[nodiscard]] NdShape with_halos(const std::array<std::size_t, N>& widths) const {
    NdShape changed = *this;
    assign(changed.state_.halos, widths);
    return changed;
  }

  /// Returns this shape with that boundary on every axis.
  [[nodiscard]] NdShape with_boundary(Boundary boundary) const {
    return with_boundaries(on_every_axis(boundary));
  }
  /// The same with a boundary for each axis.
  [[nodiscard]] NdShape with_boundaries(const std::array<Boundary, N>& boundaries) const {
    NdShape changed = *this;
    assign(changed.state_.boundaries, boundaries);
    return changed;
  }

  /// Returns this shape cut along those axes, into blocks that are as near to cubes as the number of ranks
  /// allows.
  [[nodiscard]] NdShape cut_along(std::initializer_list<int> axes) const {
    NdShape changed = *this;
    changed.state_.is_cut = {};
    changed.state_.blocks = {};
    for (const int axis : axes) changed.state_.is_cut[state_.slot_of(axis)] = true;
    return changed;
  }
  /// Returns this shape cut into so many blocks along each axis. Their product must be the number of ranks.
  [[nodiscard]] NdShape cut_into(const std::array<std::size_t, N>& blocks) const {
    NdShape changed = *this;
    assign(changed.state_.blocks.emplace(detail::Axes<std::size_t>{1, 1, 1, 1}), blocks);
    return changed;
  }

  /// These three throw if there is no such axis.
  [[nodiscard]] std::size_t extent(int axis) const { return state_.extents[state_.slot_of(axis)]; }
  [[nodiscard]] std::size_t halo(int axis) const { return state_.halos[state_.slot_of(axis)]; }
  [[nodiscard]] Boundary boundary(int axis) const { return state_.boundaries[state_.slot_of(axis)]; }
  /// The number of points, without halos.
  [[nodiscard]] std::size_t size() const noexcept { return state_.size(); }

 private:
  friend detail::Access;
  explicit NdShape(const detail::GridShape& state) : state_(state) {}

  template <class T>
  static void assign(detail::Axes<T>& slots, const std::array<T, N>& values) {
    for (std::size_t axis = 0; axis < N; ++axis) slots[detail::max_axes - N + axis] = values[axis];
  }
  template <class T>
  static std::array<T, N> on_every_axis(T value) {
    std::array<T, N> values{};
    values.fill(value);
    return values;
  }

  detail::GridShape state_;
};

template <std::integral... Extents>
NdShape(Extents...) -> NdShape<sizeof...(Extents)>;

}  // namespace polygpu
