#pragma once

#include <polygpu/annotations.hpp>
#include <polygpu/gemm.hpp>
#include <polygpu/half.hpp>

#include <cmath>
#include <cstddef>

#include "matmul/device_product.hpp"

namespace polygpu::detail {

/// In a kernel: turns sums into the elements of activation(alpha A B + beta C + bias), in a row-major C.
///
/// It takes two steps, so that a thread can have the reads for many elements under way before it writes one.
/// Both ignore places outside C.
template <class Real>
struct Output {
  Real alpha, beta;
  std::byte* c;
  Scalar type;  ///< Of C and of the bias: Real, or a 16-bit type.
  std::size_t rows, columns, leading_dimension;
  std::size_t batch_stride_bytes;
  const std::byte* bias;  ///< May be null.
  bool has_bias_for_rows;
  Activation activation;

  static Output of(const DeviceProduct& product) {
    return {.alpha = static_cast<Real>(product.alpha),
            .beta = static_cast<Real>(product.beta),
            .c = product.c.data,
            .type = product.is_narrow() ? product.input : scalar_of<Real>,
            .rows = product.c.rows,
            .columns = product.c.columns,
            .leading_dimension = product.c.leading_dimension,
            .batch_stride_bytes = product.batches.c_stride * product.c.element_bytes,
            .bias = product.epilogue.bias,
            .has_bias_for_rows = product.epilogue.has_bias_for_rows,
            .activation = product.epilogue.activation};
  }

  [[nodiscard]] POLYGPU_DEVICE Output in_batch(std::size_t index) const {
    Output moved = *this;
    moved.c += index * batch_stride_bytes;
    return moved;
  }

  /// What is added to alpha times the sum.
  [[nodiscard]] POLYGPU_DEVICE Real load(std::size_t row, std::size_t column) const {
    if (row >= rows || column >= columns) return 0;
    const Real old = beta == 0 ? 0 : beta * read(c, row * leading_dimension + column);
    return bias == nullptr ? old : old + read(bias, has_bias_for_rows ? row : column);
  }

  POLYGPU_DEVICE void store(std::size_t row, std::size_t column, Real sum, Real loaded) const {
    if (row < rows && column < columns)
      write(row * leading_dimension + column, activate(alpha * sum + loaded));
  }

 private:
  static constexpr bool may_be_narrow = std::is_same_v<Real, float>;

  [[nodiscard]] POLYGPU_DEVICE Real read(const std::byte* elements, std::size_t index) const {
    if constexpr (may_be_narrow) {
      if (type == Scalar::float16) return static_cast<float>(reinterpret_cast<const Half*>(elements)[index]);
      if (type == Scalar::bfloat16)
        return static_cast<float>(reinterpret_cast<const BFloat16*>(elements)[index]);
    }
    return reinterpret_cast<const Real*>(elements)[index];
  }

  POLYGPU_DEVICE void write(std::size_t index, Real value) const {
    if (may_be_narrow && type == Scalar::float16) {
      reinterpret_cast<Half*>(c)[index] = Half(static_cast<float>(value));
    } else if (may_be_narrow && type == Scalar::bfloat16) {
      reinterpret_cast<BFloat16*>(c)[index] = BFloat16(static_cast<float>(value));
    } else {
      reinterpret_cast<Real*>(c)[index] = value;
    }
  }

  [[nodiscard]] POLYGPU_DEVICE Real activate(Real x) const {
    if (activation == Activation::none) return x;
    if (activation == Activation::relu) return x < 0 ? 0 : x;
    // x (1 + tanh u) / 2, in a form that needs one exponential.
    constexpr auto root_of_2_over_pi = static_cast<Real>(0.7978845608028654);
    constexpr auto cubic_factor = static_cast<Real>(0.044715);
    const Real u = root_of_2_over_pi * (x + cubic_factor * x * x * x);
    return x / (1 + std::exp(-2 * u));
  }
};

}  // namespace polygpu::detail
