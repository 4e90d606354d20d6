#pragma once

#include <polygpu/half.hpp>
#include <polygpu/matrix.hpp>
#include <polygpu/stream.hpp>

#include <cstdint>
#include <type_traits>

namespace polygpu {

/// Whose kernel multiplies the matrices.
enum class MatmulKernel : std::uint8_t {
  /// The vendor's BLAS if it loads and gets a known product right, otherwise the portable kernel.
  automatic,
  vendor,    ///< The vendor's BLAS, such as cuBLAS or hipBLAS.
  portable,  ///< polygpu's own kernel, which needs no library.
};

enum class Precision : std::uint8_t {
  plain,  ///< Ordinary arithmetic in the type of C.
  /// For float32: the same accuracy from float16 tensor cores, by splitting each number in two. Inputs that
  /// this cannot serve take the plain path by themselves.
  split,
};

struct GemmOptions {
  double alpha = 1;
  double beta = 0;  ///< If 0, C is not read.
  MatmulKernel kernel = MatmulKernel::automatic;
  Precision precision = Precision::plain;
};

namespace detail {

template <class T>
inline constexpr Scalar scalar_of = Scalar::float64;
template <>
inline constexpr Scalar scalar_of<float> = Scalar::float32;
template <>
inline constexpr Scalar scalar_of<Half> = Scalar::float16;
template <>
inline constexpr Scalar scalar_of<BFloat16> = Scalar::bfloat16;

/// The matrices of C = A B without their element types. `input` is that of A and B.
struct Product {
  Scalar input;
  RawMatrix a, b, c;
};

template <class A, class B, class C>
Product product_of(const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c) noexcept {
  using Input = std::remove_const_t<A>;
  static_assert(std::is_same_v<Input, std::remove_const_t<B>>, "A and B must have the same element type");
  static_assert(scalar_of<Input> != Scalar::float64 || std::is_same_v<Input, double>,
                "A and B must hold float, double, Half or BFloat16");
  static_assert(std::is_same_v<C, std::conditional_t<std::is_same_v<Input, double>, double, float>>,
                "C must be writable, and hold double for double inputs and float for the others");
  return {scalar_of<Input>, Access::state(a), Access::state(b), Access::state(c)};
}

void gemm(const StreamAt& stream, const Product& product, const GemmOptions& options);

}  // namespace detail

/// Queues C = alpha A B + beta C for matrices in the memory of the stream's device. Transposes and leading
/// dimensions are the views'. A and B hold float, double, Half or BFloat16; the last two are summed in float,
/// and C then holds float. C must not overlap A or B.
template <class A, class B, class C>
void gemm(StreamAt stream, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
          const GemmOptions& options = {}) {
  detail::gemm(stream, detail::product_of(a, b, c), options);
}

}  // namespace polygpu
