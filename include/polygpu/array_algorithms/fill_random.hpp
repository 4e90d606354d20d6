// Random elements for a DistributedArray, or an NdArray of any number of dimensions. They are those that a
// span of the whole array would get, however it is divided.
#pragma once

#include <polygpu/algorithms/fill_random.hpp>
#include <polygpu/detail/sequence.hpp>
#include <polygpu/kernel/arrays.hpp>
#include <polygpu/kernel/points.hpp>

#include <cstdint>

namespace polygpu {

namespace detail {

template <class Draw>
struct DrawAtPoint {
  template <class T, int N>
  POLYGPU_DEVICE void operator()(T& element, const Point<N>& point) const {
    draw(element, point.index);
  }

  Draw draw;
};

template <class T, class Draw>
void draw_all(DistributedArray<T>& array, const Draw& draw) {
  polygpu::for_each(array, draw);
}
template <class T, int N, class Draw>
void draw_all(NdArray<T, N>& array, const Draw& draw) {
  for_each_point(writing(array), point_index, DrawAtPoint<Draw>{draw});
}

}  // namespace detail

template <detail::Distributed Array>
void fill_uniform(Array& array, std::uint64_t seed, typename Array::value_type low = 0,
                  typename Array::value_type high = 1) {
  detail::draw_all(array, detail::DrawUniform(seed, low, high));
}

template <detail::Distributed Array>
void fill_normal(Array& array, std::uint64_t seed, typename Array::value_type mean = 0,
                 typename Array::value_type deviation = 1) {
  detail::draw_all(array, detail::DrawNormal(seed, mean, deviation));
}

}  // namespace polygpu
