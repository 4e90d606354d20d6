// The fragments of mma.h: the parts of a matrix that 32 lanes hold together.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <polygpu/port/fragment_layouts.hpp>

#include <type_traits>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

}  // namespace nvcuda::wmma

namespace polygpu::port::fragments {

namespace wmma = nvcuda::wmma;

template <class T, class... Choices>
inline constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

/// What is known of a type of elements. It has no products unless it is one of those below.
template <class T>
struct Element {
  using Number = T;            ///< PTX's type for it.
  using Storage = T;           ///< What holds one, or several if they are smaller than a byte.
  static constexpr int k = 0;  ///< Of its products.
};

#define POLYGPU_ELEMENT(T, PtxType, StorageType, depth) \
  template <>                                           \
  struct Element<T> {                                   \
    using Number = PtxType;                             \
    using Storage = StorageType;                        \
    static constexpr int k = depth;                     \
  };
using Bit = ptx::Field<1, false>;
POLYGPU_ELEMENT(__half, ptx::f16, __half, 16)
POLYGPU_ELEMENT(__nv_bfloat16, ptx::bf16, __nv_bfloat16, 16)
POLYGPU_ELEMENT(signed char, ptx::s8, signed char, 16)
POLYGPU_ELEMENT(unsigned char, ptx::u8, unsigned char, 16)
POLYGPU_ELEMENT(wmma::precision::tf32, ptx::tf32, float, 8)
POLYGPU_ELEMENT(double, ptx::f64, double, 4)
POLYGPU_ELEMENT(wmma::experimental::precision::s4, ptx::s4, int, 32)
POLYGPU_ELEMENT(wmma::experimental::precision::u4, ptx::u4, unsigned, 32)
POLYGPU_ELEMENT(wmma::experimental::precision::b1, Bit, unsigned, 128)
#undef POLYGPU_ELEMENT

template <class T>
using NumberOf = typename Element<T>::Number;
template <class T>
using StorageOf = typename Element<T>::Storage;
template <class T>
inline constexpr u32 in_storage = ptx::width_of<StorageOf<T>> / ptx::width_of<NumberOf<T>>;

constexpr bool is_shape(int m, int n, int k) {
  if (k == 16) return (m == 16 && n == 16) || (m == 32 && n == 8) || (m == 8 && n == 32);
  return m == n && (k == 8 ? m == 16 : m == 8);
}

/// Whether the products with that k have sums of that type.
template <class Sum>
constexpr bool is_sum_for(int k) {
  if (std::is_same_v<Sum, __half>) return k == 16;
  if (std::is_same_v<Sum, float>) return k == 16 || k == 8;
  if (std::is_same_v<Sum, int>) return k == 16 || k == 32 || k == 128;
  return std::is_same_v<Sum, double> && k == 4;
}

template <class Use, int m, int n, int k, class T, class Order>
constexpr bool is_fragment() {
  if (!is_shape(m, n, k)) return false;
  if (std::is_same_v<Use, wmma::accumulator>) return std::is_void_v<Order> && is_sum_for<T>(k);
  // Elements that share a word must be neighbours along k.
  const bool runs_along_k = std::is_same_v<Use, wmma::matrix_a> == std::is_same_v<Order, wmma::row_major>;
  return is_one_of<Use, wmma::matrix_a, wmma::matrix_b> &&
         is_one_of<Order, wmma::row_major, wmma::col_major> && k == Element<T>::k &&
         (in_storage<T> == 1 || runs_along_k);
}

template <class Use, int m, int n, int k, class T>
using LayoutOf = std::conditional_t<std::is_same_v<Use, wmma::accumulator>, AccumulatorLayout<m, n>,
                                    OperandLayout<std::is_same_v<Use, wmma::matrix_a>, m, n, k, NumberOf<T>>>;

}  // namespace polygpu::port::fragments

namespace nvcuda::wmma {

template <class T>
struct helper_traits {
  using element_type = T;
  using storage_element_type = polygpu::port::fragments::StorageOf<T>;
  using fill_argument_type = storage_element_type;
};

template <class Use, int m, int n, int k, class T, class Order = void>
class alignas(8) fragment {
  static_assert(polygpu::port::fragments::is_fragment<Use, m, n, k, T, Order>(),
                "mma.h has no fragment of that shape, type and layout");
  /// Volta needed so many. Since then, a lane repeats its elements, and a product ignores the copies.
  static constexpr bool has_16 = std::is_same_v<T, __half> && !std::is_same_v<Use, accumulator>;

 public:
  enum { num_elements = has_16 ? 16 : polygpu::port::fragments::LayoutOf<Use, m, n, k, T>::elements };
  enum { num_storage_elements = num_elements / polygpu::port::fragments::in_storage<T> };
  using element_type = T;
  using storage_element_type = typename helper_traits<T>::storage_element_type;

  storage_element_type x[num_storage_elements];
};

}  // namespace nvcuda::wmma
