// The seam's matrix products. The vendor's BLAS is loaded at run time and may be absent.
#pragma once

#include <polygpu/matrix.hpp>

#include <string_view>

#include "seam/backend.hpp"

namespace polygpu::backend {

using Blas = struct OpaqueBlas*;

/// C = alpha op(A) op(B) + beta C in BLAS's column-major terms.
struct BlasProduct {
  struct Operand {
    const void* data;
    int leading_dimension;
    bool transposed;
  };
  detail::Scalar input;
  int m, n, k;
  double alpha, beta;
  Operand a, b;
  void* c;
  int c_leading_dimension;
  /// C has the inputs' 16-bit type. Otherwise it is float64 for float64 inputs, and float32 for the rest.
  bool is_c_narrow = false;
};

std::string_view blas_name() noexcept;
bool has_blas() noexcept;
/// About how many elements C must have before the library keeps the device busy without splitting the sum
/// over k.
std::size_t elements_to_fill(const DeviceProperties& device) noexcept;
Status create_blas(Blas& blas) noexcept;
Status set_stream(Blas blas, Stream stream) noexcept;
void destroy(Blas blas) noexcept;
Status multiply(Blas blas, const BlasProduct& product) noexcept;

}  // namespace polygpu::backend
