// Kernels over all the points of NdArrays: element-wise work, stencils and reductions, alone or together.
#pragma once

#include <polygpu/kernel/around.hpp>
#include <polygpu/kernel/detail/point_operands.hpp>

#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace polygpu {

/// The function gets a `const Around<T, N>&`: the point and its neighbours, as far as the halo reaches.
template <class T, int N>
auto around(const NdArray<T, N>& array) {
  return detail::AroundOperand<T, N>(array);
}

/// The function gets a `T&`, which starts as T{} and is stored afterwards. The old value is not read.
template <class T, int N>
auto writing(NdArray<T, N>& array) {
  return detail::PointsOperand<T, N, false, true>(array);
}

/// The function gets a `T&` with the point's value, which is stored afterwards.
template <class T, int N>
auto updating(NdArray<T, N>& array) {
  return detail::PointsOperand<T, N, true, true>(array);
}

/// The function gets a `const Point<N>&`, which says where it is in the whole array.
inline constexpr detail::IndexOperand point_index{};

/// The function gets a `T&`, a running total into which it combines its own term. The scalar then becomes the
/// combination of all totals, on all ranks. `combine` must be associative and commutative.
template <class T, class Combine>
auto reduce_into(DeviceScalar<T>& result, const std::type_identity_t<T>& identity, const Combine& combine) {
  return detail::ReductionOperand<T, Combine>(&result, identity, combine);
}

/// The function gets a `T&` to add to, and the scalar becomes the sum.
template <class T>
auto sum_into(DeviceScalar<T>& result) {
  return reduce_into(result, T{}, std::plus<>{});
}

/// The function gets a `ReproducibleSum<T>&` to add to. The scalar gets the same bits on any number of
/// devices.
template <class T>
auto reproducible_sum_into(DeviceScalar<T>& result) {
  return detail::ReductionOperand<ReproducibleSum<T>, std::plus<>>(&result, {}, {});
}

/// Queues a function for every point of some arrays that are cut alike, in one kernel on each device. The
/// function comes last. It is a POLYGPU_DEVICE lambda that captures by value, with a parameter for each
/// operand. An array or a DeviceScalar as an operand gives it a value, and the functions above make the other
/// operands.
template <class... OperandsAndFunction>
void for_each_point(OperandsAndFunction&&... arguments) {
  constexpr std::size_t operands = sizeof...(arguments) - 1;
  const std::tuple<OperandsAndFunction&...> all(arguments...);
  [&]<std::size_t... number>(std::index_sequence<number...>) {
    detail::run_point_pass("for_each_point", detail::Domain::points, std::get<operands>(all),
                           detail::as_operand(std::get<number>(all))...);
  }(std::make_index_sequence<operands>());
}

namespace detail {
template <class Function>
struct AssignFromPoint {
  template <class T, int N>
  POLYGPU_DEVICE void operator()(const Point<N>& point, T& value) const {
    value = function(point);
  }

  Function function;
};
}  // namespace detail

/// Queues value = function(point) for the halo's points beyond the array's fixed boundaries. The function
/// gets a `const Point<N>&`. The values stay until the next call, so give each of two arrays that you swap
/// its own.
template <class T, int N, class Function>
void fill_boundary(NdArray<T, N>& array, const Function& function) {
  detail::run_point_pass("fill_boundary", detail::Domain::fixed_boundary,
                         detail::AssignFromPoint<Function>{function}, point_index, writing(array));
}

}  // namespace polygpu
