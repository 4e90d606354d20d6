// How a warp multiplies the fragments of mma.h. An AMD GPU uses its matrix cores where it can. Otherwise its
// lanes pass their registers round, as they do for PTX's mma.sync. Those of the simulator meet only once, and
// one of them makes the whole product.
#pragma once

#include <polygpu/port/fragment_layouts.hpp>
#include <polygpu/port/fragments_on_tiles.hpp>

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/sim/tensor_cores.hpp>
#endif

#include <type_traits>

namespace polygpu::port::fragments {

__device__ inline void meet_whole_warp() {
#ifdef POLYGPU_PORT_ON_SIM
  if (ptx::lanes_where(true, ptx::whole_warp) != ptx::whole_warp)
    sim::refuse_call("a function of mma.h is called by only some of a warp's 32 lanes");
#else
  ptx::warp_barrier(ptx::whole_warp);
#endif
}

/// One lane's part of A or B.
template <class Layout>
using Registers = ptx::Vector<typename Layout::Word, Layout::words>;

/// Adds this lane's part of a product to `sums`. dot(x, y) multiplies the elements in two registers, and must
/// not mind their order.
template <class Left, class Right, class Sum, class Dot>
__device__ void add_products_by_shuffles(Sum* sums, const Registers<Left>& left,
                                         const Registers<Right>& right, Dot dot) {
  if constexpr (!Left::is_left) {
    add_products_by_shuffles<Right, Left>(sums, right, left, dot);
  } else {
    typename Left::Word by_step[Left::words];
    for (u32 word = 0; word < Left::words; ++word)
      by_step[Left::step_of(word) * Left::bands + Left::band_of(word)] = left.at[word];
    for (u32 band = 0; band < Right::bands; ++band) {
      typename Right::Word of_band[Right::steps];
      for (u32 step = 0; step < Right::steps; ++step) of_band[step] = right.at[band * Right::steps + step];
      ptx::add_products(&sums[2 * Left::bands * band], by_step, of_band, dot);
    }
  }
}

/// A product of two matrices of `Number`, which is a type of PTX's.
template <u32 m, u32 n, u32 k, class Number>
struct Product {
  using A = OperandLayout<true, m, n, k, Number>;
  using B = OperandLayout<false, m, n, k, Number>;
  using C = AccumulatorLayout<m, n>;
  static constexpr bool is_whole = ptx::width_of<Number> <= 8;
  using Sum = std::conditional_t<is_whole, ptx::s32, ptx::Accumulator<Number>>;

  __device__ static void add_by_shuffles(Sum* sums, const Registers<A>& a, const Registers<B>& b) {
    add_products_by_shuffles<A, B>(sums, a, b, [](typename A::Word x, typename B::Word y) {
      if constexpr (is_whole) {
        return ptx::integer_dot<Number, Number>(x, y);
      } else {
        return ptx::real_dot<Sum, Number, Number>(x, y);
      }
    });
  }

  __device__ static void add_as_on_amd(Sum* sums, const Registers<A>& a, const Registers<B>& b) {
    using T = std::conditional_t<std::is_same_v<Number, ptx::f16>, Half, BFloat16>;
    if constexpr (m == n && ptx::width_of<Number> == 16 && tiles::may_have_cores<T>) {
      if (TileProduct<T>::is_possible()) return TileProduct<T>::add_to(sums, a.at, b.at);
    }
    add_by_shuffles(sums, a, b);
  }

#ifdef POLYGPU_PORT_ON_SIM
  static void add_to(Sum* sums, const Registers<A>& a, const Registers<B>& b) {
    const u32 lane = ptx::own_lane();
    sim::WarpMatrices& whole = sim::matrices_of_warp(ptx::own_warp());
    for (u32 i = 0; i < A::elements; ++i) sim::put(whole.a[index_of<A>(lane, i)], element_of<A>(a, i));
    for (u32 i = 0; i < B::elements; ++i) sim::put(whole.b[index_of<B>(lane, i)], element_of<B>(b, i));
    for (u32 i = 0; i < C::elements; ++i) sim::put(whole.c[index_of<C>(lane, i)], sums[i]);
    meet_whole_warp();
    // Lanes go on in their order, so the others find the result.
    if (lane == 0) sim::multiply(whole, m, n, k);
    for (u32 i = 0; i < C::elements; ++i) sums[i] = static_cast<Sum>(sim::get(whole.d[index_of<C>(lane, i)]));
  }

 private:
  template <class Layout>
  static u32 index_of(u32 lane, u32 element) {
    const Place place = Layout::place_of(lane, element);
    return place.row * Layout::columns + place.column;
  }

  template <class Layout>
  static double element_of(const Registers<Layout>& words, u32 element) {
    if constexpr (is_whole) {
      return static_cast<double>(
          ptx::field_of<Number>(words.at[element / Layout::in_word], element % Layout::in_word));
    } else {
      return ptx::element_of<Number>(words.at, element);
    }
  }
#else
  __device__ static void add_to(Sum* sums, const Registers<A>& a, const Registers<B>& b) {
    add_as_on_amd(sums, a, b);
  }
#endif
};

}  // namespace polygpu::port::fragments
