#pragma once

#include <polygpu/half.hpp>
#include <polygpu/matrix.hpp>
#include <polygpu/matrix_batch.hpp>
#include <polygpu/stream.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>

namespace polygpu {

/// Whose kernel multiplies the matrices.
enum class MatmulKernel : std::uint8_t {
  /// The vendor's BLAS if it loads and gets a known product right, otherwise the portable kernel. For a large
  /// product on matrix cores, the one that a short timing on this GPU finds quicker.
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

/// A function that gemm() applies to each element of C, last of all.
enum class Activation : std::uint8_t {
  none,
  relu,  ///< max(x, 0)
  gelu,  ///< In its tanh form: x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2.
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

template <class T>
concept Multipliable = scalar_of<T> != Scalar::float64 || std::is_same_v<T, double>;

}  // namespace detail

/// What gemm() adds to every row of C: a device buffer or span with an element of C's type for each column.
class Bias {
 public:
  template <detail::OnDevice Memory>
    requires detail::Multipliable<detail::ValueOf<const Memory>>
  Bias(const Memory& values) noexcept
      : state_{detail::region_of(values), detail::scalar_of<detail::ValueOf<const Memory>>} {}

 private:
  friend detail::Access;

  struct {
    detail::Region memory;
    detail::Scalar type;
  } state_;
};

struct GemmOptions {
  double alpha = 1;
  double beta = 0;  ///< If 0, C is not read.
  MatmulKernel kernel = MatmulKernel::automatic;
  Precision precision = Precision::plain;
  std::optional<Bias> bias{};  ///< For gemm() alone, like the activation.
  Activation activation = Activation::none;
  /// For a product with a bias or an activation that runs many times. The first call with each shape waits
  /// while the kernels that the vendor's library proposes are timed, and all calls take the quickest.
  bool tunes = false;
};

namespace detail {

/// The matrices of C = A B without their element types. `input` is that of A and B.
struct Product {
  Scalar input;
  RawMatrix a, b, c;
};

template <class A, class B>
constexpr Scalar input_of() noexcept {
  using Input = std::remove_const_t<A>;
  static_assert(std::is_same_v<Input, std::remove_const_t<B>>, "A and B must have the same element type");
  static_assert(Multipliable<Input>, "A and B must hold float, double, Half or BFloat16");
  return scalar_of<Input>;
}

/// What products of T are summed in.
template <class T>
using SumOf = std::conditional_t<std::is_same_v<const T, const double>, double, float>;

template <class A, class B, class C>
Product product_of(const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c) noexcept {
  static_assert(std::is_same_v<C, SumOf<A>>,
                "C must be writable, and hold double for double inputs and float for the others");
  return {input_of<A, B>(), Access::state(a), Access::state(b), Access::state(c)};
}

/// A matrix is a batch that repeats it.
template <class T>
RawBatch batch_of(const MatrixView<T>& matrix, std::size_t count) noexcept {
  return {Access::state(matrix), count, 0};
}
template <class T>
RawBatch batch_of(const MatrixBatch<T>& batch, std::size_t /*count*/) noexcept {
  return Access::state(batch);
}

void gemm(const StreamAt& stream, Scalar input, const RawBatch& a, const RawBatch& b, const RawBatch& c,
          const GemmOptions& options);

template <class A, class B, class C>
void gemm_of_types(const StreamAt& stream, const RawBatch& a, const RawBatch& b, const RawBatch& c,
                   const GemmOptions& options) {
  static_assert(std::is_same_v<C, SumOf<A>> || std::is_same_v<C, std::remove_const_t<A>>,
                "C must be writable, and hold the type of A and B, or float if that has 16 bits");
  gemm(stream, input_of<A, B>(), a, b, c, options);
}

}  // namespace detail

/// Queues C = activation(alpha A B + beta C + bias) for matrices in the memory of the stream's device.
/// Transposes and leading dimensions are the views'. All three hold float, double, Half or BFloat16. The last
/// two are summed in float, and C may then hold float too. C must not overlap A, B or the bias.
template <class A, class B, class C>
void gemm(StreamAt stream, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
          const GemmOptions& options = {}) {
  detail::gemm_of_types<A, B, C>(stream, detail::batch_of(a, 1), detail::batch_of(b, 1),
                                 detail::batch_of(c, 1), options);
}

/// The same for each matrix of a batch. A and B are each a MatrixBatch of C's size, or one MatrixView that
/// serves for all, as the bias does.
template <template <class> class Left, template <class> class Right, class A, class B, class C>
void gemm(StreamAt stream, const Left<A>& a, const Right<B>& b, const MatrixBatch<C>& c,
          const GemmOptions& options = {}) {
  detail::gemm_of_types<A, B, C>(stream, detail::batch_of(a, c.size()), detail::batch_of(b, c.size()),
                                 detail::Access::state(c), options);
}

}  // namespace polygpu
