// One product on one device, and the three ways to compute it.
#pragma once

#include <polygpu/gemm.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "seam/split_product.hpp"

namespace polygpu::detail {

/// C = alpha A B + beta C, with a row-major C and matrices that have been checked.
struct DeviceProduct : Product {
  double alpha;
  double beta;

  DeviceProduct(const Product& product, double given_alpha, double given_beta);
};

/// Which kernels multiply on a device. choose_method() has checked that the device can run them.
struct Method {
  bool uses_blas = false;  ///< Or else the portable kernel.
  bool tries_split =
      false;  ///< Each product's depth and values decide whether it really gets split precision.

  [[nodiscard]] std::string_view kernel_name() const noexcept;
};

/// Throws an error that starts with `operation` unless the shapes agree and C overlaps neither A nor B.
void check_product(const char* operation, const Product& product, Precision precision);
Method choose_method(Device device, const Product& product, MatmulKernel kernel, Precision precision);
/// `split_count`, on the device, counts the products that split precision served. It may be null.
void enqueue_product(const StreamAt& stream, const DeviceProduct& product, Method method,
                     unsigned* split_count = nullptr);

/// Why the vendor's BLAS cannot be used for these inputs, if it cannot. Tried once for each GPU.
const std::optional<std::string>& blas_problem(Device device, Scalar input);
/// Whether all sizes fit the `int`s that BLAS takes.
bool fits_blas(const Product& product) noexcept;
void blas_gemm(const StreamAt& stream, const DeviceProduct& product);

/// If `only_if` is not null, the kernel does nothing unless what it points to on the device is not 0.
void portable_gemm(const StreamAt& stream, const DeviceProduct& product, const int* only_if = nullptr);

/// Below this depth, plain float32 makes so few rounding errors that split precision cannot match it.
inline constexpr std::size_t min_split_depth = 1024;
void split_gemm(const StreamAt& stream, const DeviceProduct& product, unsigned* split_count);
void fused_split_gemm(const StreamAt& stream, const backend::SplitProduct& product);
/// The device memory that split_gemm() takes while it runs.
std::size_t split_scratch_bytes(Device device, std::size_t rows, std::size_t columns, std::size_t depth);

}  // namespace polygpu::detail
