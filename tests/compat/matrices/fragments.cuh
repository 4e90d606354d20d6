// mma.h. The numbers are small and whole, so that no product is rounded, and a hash can be compared.
#pragma once

#include <mma.h>

#include <climits>
#include <cmath>
#include <random>
#include <type_traits>

#include "common.cuh"

namespace wmma = nvcuda::wmma;

/// Two warps with matrices of their own, since they may share a wavefront.
constexpr unsigned warps = 2;
constexpr unsigned stride = 48, stride_of_fields = 256;

struct alignas(256) Matrices {
  using Matrix = double[32 * stride];
  Matrix a[warps], b[warps], c[warps], d[warps];
  /// Each lane's A, B and C, and its A once that has been filled.
  unsigned char held[warps * 32][4][32];
  int mismatches;
};

enum class Variant : std::uint8_t { plain, by_columns, saturating, and_of_bits };

template <class Fragment>
using Stored = typename Fragment::storage_element_type;

#ifdef POLYGPU_PORT_ON_SIM
/// AMD GPUs multiply in another way, which this tries.
template <int m, int n, int k, class T, class A, class B>
__device__ bool does_amds_way_agree(const A& a, const B& b) {
  namespace port = polygpu::port::fragments;
  using Product = port::Product<m, n, k, port::NumberOf<T>>;
  typename Product::Sum usual[Product::C::elements] = {}, shuffled[Product::C::elements] = {};
  Product::add_to(usual, port::registers_of(a), port::registers_of(b));
  Product::add_as_on_amd(shuffled, port::registers_of(a), port::registers_of(b));
  bool agree = true;
  for (unsigned i = 0; i < Product::C::elements; ++i) agree = agree && usual[i] == shuffled[i];
  return agree;
}
#endif

template <int m, int n, int k, class T, class OrderOfA, class OrderOfB, class C, class D>
__global__ void multiply(Matrices* all, Variant variant) {
  wmma::fragment<wmma::matrix_a, m, n, k, T, OrderOfA> a;
  wmma::fragment<wmma::matrix_b, m, n, k, T, OrderOfB> b;
  wmma::fragment<wmma::accumulator, m, n, k, C> c;
  wmma::fragment<wmma::accumulator, m, n, k, D> d;
  using Element = Stored<decltype(a)>;
  const unsigned warp = threadIdx.x / 32;
  const wmma::layout_t layout = variant == Variant::by_columns ? wmma::mem_col_major : wmma::mem_row_major;
  wmma::load_matrix_sync(a, reinterpret_cast<const Element*>(all->a[warp]),
                         k > 16 ? stride_of_fields : stride);
  wmma::load_matrix_sync(b, reinterpret_cast<const Element*>(all->b[warp]),
                         k > 16 ? stride_of_fields : stride);
  wmma::load_matrix_sync(c, reinterpret_cast<const C*>(all->c[warp]), stride, layout);

  if constexpr (k == 128) {
    using namespace wmma::experimental;
    if (variant == Variant::and_of_bits) {
      wmma::bmma_sync(d, a, b, c, bmmaBitOpAND);
    } else {
      wmma::bmma_sync(d, a, b, c);
    }
  } else if constexpr (std::is_same_v<C, int>) {
    wmma::mma_sync(d, a, b, c, variant == Variant::saturating);
  } else {
    wmma::mma_sync(d, a, b, c);
  }
  wmma::store_matrix_sync(reinterpret_cast<D*>(all->d[warp]), d, stride, layout);
#ifdef POLYGPU_PORT_ON_SIM
  if constexpr (k != 128) {
    if (!does_amds_way_agree<m, n, k, T>(a, b)) atomicAdd(&all->mismatches, 1);
  }
#endif

  auto& held = all->held[threadIdx.x];
  memcpy(held[0], a.x, sizeof a.x);
  memcpy(held[1], b.x, sizeof b.x);
  memcpy(held[2], c.x, sizeof c.x);
  wmma::fill_fragment(a, static_cast<Element>(27.0F));
  memcpy(held[3], a.x, sizeof a.x);
  held[3][31] ^= a.num_elements + 3 * b.num_elements + 5 * c.num_elements + 7 * a.num_storage_elements;
}

/// An integer gets any bits. The tensor cores ignore the lowest 13 of a float, so those are set in an
/// operand.
template <class Number>
void fill_randomly(void* matrices, std::size_t used_bytes, bool is_operand, std::minstd_rand& random) {
  for (unsigned warp = 0; warp < warps; ++warp) {
    auto* numbers = reinterpret_cast<Number*>(static_cast<Matrices::Matrix*>(matrices)[warp]);
    for (std::size_t i = 0; i < used_bytes / sizeof(Number); ++i) {
      const auto bits = static_cast<unsigned>(random());
      const auto small = static_cast<float>(bits % 15) - 7;
      if constexpr (std::is_integral_v<Number>) {
        // Sums are next to the limits, so that some overflow.
        numbers[i] = static_cast<Number>(is_operand ? bits * 2654435761U : INT_MAX + bits % 200 - 100);
      } else {
        numbers[i] =
            static_cast<Number>(std::is_same_v<Number, float> && is_operand ? small * 1.0004F : small);
      }
    }
  }
}

template <int m, int n, int k, class T, class OrderOfA, class OrderOfB, class C, class D = C>
void try_product(const char* types, Matrices& all, Variant variant = Variant::plain) {
  using Element = Stored<wmma::fragment<wmma::matrix_a, m, n, k, T, OrderOfA>>;
  std::minstd_rand random(1);
  std::memset(&all, 0, sizeof all);
  fill_randomly<Element>(all.a, sizeof(Element) * 32 * stride, true, random);
  fill_randomly<Element>(all.b, sizeof(Element) * 32 * stride, true, random);
  fill_randomly<C>(all.c, sizeof(C) * 32 * stride, false, random);
  multiply<m, n, k, T, OrderOfA, OrderOfB, C, D><<<1, warps * 32>>>(&all, variant);
  finish_kernel();
  std::printf("%dx%dx%d, %s: fragments %08x, result %08x\n", m, n, k, types,
              hash_of(all.held, sizeof all.held), hash_of(all.d, sizeof all.d));
  if (all.mismatches != 0) std::printf("AMD's way gives another result in %d lanes\n", all.mismatches);
}

/// With any numbers, each sum is as near to the true one as a float's additions would leave it.
inline void try_rounding(Matrices& all) {
  auto *a = reinterpret_cast<half*>(all.a), *b = reinterpret_cast<half*>(all.b);
  auto *c = reinterpret_cast<float*>(all.c), *d = reinterpret_cast<float*>(all.d);
  std::minstd_rand random(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::memset(&all, 0, sizeof all);
  for (unsigned i = 0; i < 16 * stride; ++i) {
    a[i] = __float2half(uniform(random));
    b[i] = __float2half(uniform(random));
    c[i] = uniform(random);
  }
  multiply<16, 16, 16, half, wmma::row_major, wmma::col_major, float, float><<<1, 32>>>(&all, Variant::plain);
  finish_kernel();
  int near = 0;
  for (unsigned i = 0; i < 256; ++i) {
    const unsigned row = i / 16 * stride, column = i % 16;
    double exact = c[row + column];
    for (unsigned along = 0; along < 16; ++along)
      exact += __half2float(a[row + along]) * __half2float(b[column * stride + along]);
    if (std::abs(d[row + column] - exact) < 2e-6) ++near;
  }
  std::printf("%d of 256 rounded sums are near\n", near);
}

__global__ void round_to_tf32(Data* data) {
  // Steps of a quarter of the last place, so that there are ties.
  const float number = __int_as_float(0x3f800000 + static_cast<int>(threadIdx.x) * 0x800);
  data->results[0][threadIdx.x] = __float_as_int(wmma::__float_to_tf32(threadIdx.x < 32 ? -number : number));
}

inline void try_fragments(Data& data) {
  using Row = wmma::row_major;
  using Column = wmma::col_major;
  namespace fields = wmma::experimental::precision;
  auto& all = managed<Matrices>();
  try_product<16, 16, 16, half, Row, Column, float>("half to float", all);
  try_product<32, 8, 16, half, Column, Row, half>("half to half", all, Variant::by_columns);
  try_product<8, 32, 16, half, Row, Row, half, float>("half and half to float", all);
  try_product<8, 32, 16, __nv_bfloat16, Column, Column, float>("bfloat16", all, Variant::by_columns);
  try_product<16, 16, 8, wmma::precision::tf32, Row, Row, float>("tf32", all);
  try_product<8, 8, 4, double, Column, Row, double>("double", all);
  try_product<16, 16, 16, signed char, Row, Column, int>("s8", all);
  try_product<16, 16, 16, signed char, Row, Column, int>("s8, saturating", all, Variant::saturating);
  try_product<8, 32, 16, unsigned char, Column, Row, int>("u8", all);
  try_product<8, 8, 32, fields::s4, Row, Column, int>("s4, saturating", all, Variant::saturating);
  try_product<8, 8, 32, fields::u4, Row, Column, int>("u4", all);
  try_product<8, 8, 128, fields::b1, Row, Column, int>("b1, xor", all);
  try_product<8, 8, 128, fields::b1, Row, Column, int>("b1, and", all, Variant::and_of_bits);
  try_rounding(all);
  if (cudaFree(&all) != cudaSuccess) std::exit(1);
  run("tf32", round_to_tf32, 64, data, {"rounded"});
}
