// The seam's matrix products. The vendor's BLAS is loaded at run time and may be absent.
#pragma once

#include <polygpu/matrix.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "seam/backend.hpp"

namespace polygpu::backend {

using Blas = struct OpaqueBlas*;
using BlasLt = struct OpaqueBlasLt*;

/// C = alpha op(A) op(B) + beta C in BLAS's column-major terms.
struct BlasProduct {
  struct Operand {
    const void* data;
    int leading_dimension;
    bool transposed;
    std::int64_t batch_stride = 0;
  };
  detail::Scalar input;
  int m, n, k;
  double alpha, beta;
  Operand a, b;
  void* c;
  int c_leading_dimension;
  /// C has the inputs' 16-bit type. Otherwise it is float64 for float64 inputs, and float32 for the rest.
  bool is_c_narrow = false;
  std::int64_t c_batch_stride = 0;
  int batches = 1;
};

/// What the library's Lt form does to C before it writes it. It has a bias, an activation or both.
struct BlasEpilogue {
  const void* bias;  ///< An element of C's type for each of its m rows, or null.
  bool applies_relu, applies_gelu;
  std::span<std::byte> workspace;
};

/// One of the Lt form's kernels, as its search describes it.
struct BlasAlgorithm {
  std::array<std::uint64_t, 12> words;
};

/// With an epilogue, the bias and each matrix must begin at a multiple of so many bytes.
inline constexpr std::size_t epilogue_alignment = 16;

/// Whether <polygpu/kernel/tile.hpp> has instructions for these inputs on that device.
bool has_matrix_cores(const DeviceProperties& device, detail::Scalar input) noexcept;

std::string_view blas_name() noexcept;
bool has_blas() noexcept;
/// About how many elements C must have before the library keeps the device busy without splitting the sum
/// over k.
std::size_t elements_to_fill(const DeviceProperties& device) noexcept;
Status create_blas(Blas& blas) noexcept;
Status set_stream(Blas blas, Stream stream) noexcept;
void destroy(Blas blas) noexcept;
Status multiply(Blas blas, const BlasProduct& product) noexcept;

bool has_blas_lt() noexcept;
Status create_blas_lt(BlasLt& handle) noexcept;
/// Up to `wanted` kernels for the product, which is not of float64. The library's favourite comes first.
std::vector<BlasAlgorithm> propose_algorithms(BlasLt handle, const BlasProduct& product,
                                              const BlasEpilogue& epilogue, std::size_t wanted);
Status multiply(BlasLt handle, const BlasProduct& product, const BlasEpilogue& epilogue,
                const BlasAlgorithm& algorithm, Stream stream) noexcept;

}  // namespace polygpu::backend
