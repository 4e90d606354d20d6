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
  bool is_c_narrow =
      false;  ///< C has the inputs' 16-bit type. Otherwise it is float32, or float64 like them.
};

std::string_view blas_name() noexcept;
bool has_blas() noexcept;
/// About how large C must be before the library keeps the device busy without dividing the sums.
std::size_t elements_to_fill(const DeviceProperties& device) noexcept;
Status create_blas(Blas& blas) noexcept;
Status set_stream(Blas blas, Stream stream) noexcept;
void destroy(Blas blas) noexcept;
Status multiply(Blas blas, const BlasProduct& product) noexcept;

}  // namespace polygpu::backend
