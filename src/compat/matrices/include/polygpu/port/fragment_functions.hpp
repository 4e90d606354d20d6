// The functions of mma.h. Each is called by 32 lanes, which may be half of a wavefront.
#pragma once

#include <polygpu/port/fragment_products.hpp>
#include <polygpu/port/fragments.hpp>

#include <cstddef>
#include <type_traits>

namespace polygpu::port::fragments {

/// Where the lane's elements are in a matrix in memory, counted in their storage.
template <class Layout, class T>
struct Offsets {
  u32 lane;
  unsigned stride;
  bool is_row_major;

  __device__ std::size_t of(u32 stored) const {
    const Place place = Layout::place_of(lane, stored * in_storage<T>);
    const std::size_t line = is_row_major ? place.row : place.column;
    return (line * stride + (is_row_major ? place.column : place.row)) / in_storage<T>;
  }
};

/// A GPU makes all lanes' accesses in one step, so they meet before and after.
template <class Layout, class T>
POLYGPU_PTX_INLINED Offsets<Layout, T> begin_access([[maybe_unused]] const void* matrix, unsigned stride,
                                                    bool is_row_major) {
  meet_whole_warp();
  const u32 lane = ptx::own_lane();
#ifdef POLYGPU_PORT_ON_SIM
  constexpr std::size_t bits = ptx::width_of<NumberOf<T>>;
  if (lane == 0)
    sim::check_alignment_of({matrix, bits * (is_row_major ? Layout::columns : Layout::rows), bits * stride});
#endif
  return {lane, stride, is_row_major};
}

template <class Use, int m, int n, int k, class T, class Order>
POLYGPU_PTX_INLINED void load_fragment(wmma::fragment<Use, m, n, k, T, Order>& part, const void* matrix,
                                       unsigned stride, bool is_row_major) {
  using Layout = LayoutOf<Use, m, n, k, T>;
  constexpr u32 distinct = Layout::elements / in_storage<T>, all = sizeof part.x / sizeof(StorageOf<T>);
  const auto offsets = begin_access<Layout, T>(matrix, stride, is_row_major);
  for (u32 i = 0; i < distinct; ++i) part.x[i] = static_cast<const StorageOf<T>*>(matrix)[offsets.of(i)];
  for (u32 i = distinct; i < all; ++i) part.x[i] = part.x[i % distinct];
  meet_whole_warp();
}

template <class Use, int m, int n, int k, class T, class Order>
__device__ auto registers_of(const wmma::fragment<Use, m, n, k, T, Order>& part) {
  Registers<LayoutOf<Use, m, n, k, T>> words;
  __builtin_memcpy(words.at, part.x, sizeof words);
  return words;
}

template <class T, class D, class C>
concept SumsOfReals =
    (std::is_same_v<T, __half> && is_one_of<D, __half, float> && is_one_of<C, __half, float>) ||
    (is_one_of<T, __nv_bfloat16, wmma::precision::tf32> && std::is_same_v<D, float> &&
     std::is_same_v<C, float>) ||
    (std::is_same_v<T, double> && std::is_same_v<D, double> && std::is_same_v<C, double>);

}  // namespace polygpu::port::fragments

namespace nvcuda::wmma {

#define PG_PORT polygpu::port::fragments

__device__ inline float __float_to_tf32(float number) {
  namespace ptx = polygpu::port::ptx;
  return __builtin_bit_cast(float, ptx::tf32_from_real<ptx::Rounding::rna, false, false, ptx::tf32>(number));
}

/// Of a value for elements that are smaller than a byte, only the lowest bits count.
template <class Use, int m, int n, int k, class T, class Order>
__device__ void fill_fragment(fragment<Use, m, n, k, T, Order>& part,
                              const typename helper_traits<T>::fill_argument_type& value) {
  PG_PORT::StorageOf<T> stored = value;
  if constexpr (PG_PORT::in_storage<T> != 1) {
    constexpr unsigned field = (1U << 32 / PG_PORT::in_storage<T>)-1;
    stored = static_cast<PG_PORT::StorageOf<T>>((static_cast<unsigned>(value) & field) * (~0U / field));
  }
  for (auto& each : part.x) each = stored;
}

template <class Use, int m, int n, int k, class T, class Order>
  requires(!std::is_same_v<Use, accumulator>)
POLYGPU_PTX_INLINED void load_matrix_sync(
    fragment<Use, m, n, k, T, Order>& part,
    const std::conditional_t<PG_PORT::in_storage<T> == 1, PG_PORT::StorageOf<T>, void>* matrix,
    unsigned stride) {
  PG_PORT::load_fragment(part, matrix, stride, std::is_same_v<Order, row_major>);
}

template <int m, int n, int k, class T>
POLYGPU_PTX_INLINED void load_matrix_sync(fragment<accumulator, m, n, k, T>& part,
                                          const std::type_identity_t<T>* matrix, unsigned stride,
                                          layout_t layout) {
  PG_PORT::load_fragment(part, matrix, stride, layout == mem_row_major);
}

template <int m, int n, int k, class T>
POLYGPU_PTX_INLINED void store_matrix_sync(std::type_identity_t<T>* matrix,
                                           const fragment<accumulator, m, n, k, T>& part, unsigned stride,
                                           layout_t layout) {
  using Layout = PG_PORT::AccumulatorLayout<m, n>;
  const auto offsets = PG_PORT::begin_access<Layout, T>(matrix, stride, layout == mem_row_major);
  for (unsigned i = 0; i < Layout::elements; ++i) matrix[offsets.of(i)] = part.x[i];
  PG_PORT::meet_whole_warp();
}

template <int m, int n, int k, class T, class OrderOfA, class OrderOfB, class D, class C>
  requires PG_PORT::SumsOfReals<T, D, C>
__device__ void mma_sync(fragment<accumulator, m, n, k, D>& d,
                         const fragment<matrix_a, m, n, k, T, OrderOfA>& a,
                         const fragment<matrix_b, m, n, k, T, OrderOfB>& b,
                         const fragment<accumulator, m, n, k, C>& c) {
  namespace ptx = polygpu::port::ptx;
  using Product = PG_PORT::Product<m, n, k, PG_PORT::NumberOf<T>>;
  typename Product::Sum sums[Product::C::elements];
  for (unsigned i = 0; i < Product::C::elements; ++i)
    sums[i] = ptx::widened(__builtin_bit_cast(PG_PORT::NumberOf<C>, c.x[i]));
  Product::add_to(sums, PG_PORT::registers_of(a), PG_PORT::registers_of(b));
  for (unsigned i = 0; i < Product::C::elements; ++i)
    d.x[i] = __builtin_bit_cast(D, ptx::rounded_to<PG_PORT::NumberOf<D>>(sums[i]));
}

template <int m, int n, int k, class T, class OrderOfA, class OrderOfB>
  requires PG_PORT::is_one_of<T, signed char, unsigned char, experimental::precision::s4,
                              experimental::precision::u4>
__device__ void mma_sync(fragment<accumulator, m, n, k, int>& d,
                         const fragment<matrix_a, m, n, k, T, OrderOfA>& a,
                         const fragment<matrix_b, m, n, k, T, OrderOfB>& b,
                         const fragment<accumulator, m, n, k, int>& c, bool saturates = false) {
  namespace ptx = polygpu::port::ptx;
  using Product = PG_PORT::Product<m, n, k, PG_PORT::NumberOf<T>>;
  int sums[Product::C::elements] = {};
  Product::add_to(sums, PG_PORT::registers_of(a), PG_PORT::registers_of(b));
  for (unsigned i = 0; i < Product::C::elements; ++i)
    d.x[i] = saturates ? ptx::integer_sum<ptx::Operation::add, true>(sums[i], c.x[i])
                       : ptx::integer_sum<ptx::Operation::add, false>(sums[i], c.x[i]);
}

template <class = void>
__device__ void bmma_sync(fragment<accumulator, 8, 8, 128, int>& d,
                          const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major>& a,
                          const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major>& b,
                          const fragment<accumulator, 8, 8, 128, int>& c,
                          experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  namespace ptx = polygpu::port::ptx;
  PG_PORT::meet_whole_warp();
  const auto sums = operation == experimental::bmmaBitOpAND
                        ? ptx::bit_product<ptx::Operation::and_>(a.x, b.x, c.x)
                        : ptx::bit_product<ptx::Operation::xor_>(a.x, b.x, c.x);
  d = {{sums.at[0], sums.at[1]}};
}

#undef PG_PORT

}  // namespace nvcuda::wmma
