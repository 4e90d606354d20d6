// The seam's matrix products. The vendor's BLAS is loaded at run time and may be absent.
#pragma once

#include <polygpu/matrix.hpp>

#include <string_view>

#include "backend.hpp"

namespace polygpu::backend {

using Blas = struct OpaqueBlas*;

/// C = alpha op(A) op(B) + beta C in BLAS's column-major terms. C is float64 for float64 inputs, else
/// float32.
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
};

std::string_view blas_name() noexcept;
/// A handle that works on `stream` for the rest of the process, tuned for that many compute units
/// (0: the whole GPU).
Status create_blas(Stream stream, int compute_units, Blas& blas) noexcept;
Status multiply(Blas blas, const BlasProduct& product) noexcept;

}  // namespace polygpu::backend
