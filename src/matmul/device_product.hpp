// One product on one device, and the ways to compute it.
#pragma once

#include <polygpu/gemm.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "seam/blas.hpp"
#include "seam/split_product.hpp"

namespace polygpu::detail {

/// How many products there are, and the elements from one's matrices to the next one's.
struct Batches {
  std::size_t count = 1;
  std::size_t a_stride = 0;
  std::size_t b_stride = 0;
  std::size_t c_stride = 0;
};

/// What becomes of alpha A B + beta C before it is written.
struct Epilogue {
  const std::byte* bias = nullptr;  ///< It has C's type.
  bool has_bias_for_rows = false;   ///< Or else for the columns.
  Activation activation = Activation::none;

  [[nodiscard]] bool is_empty() const noexcept { return bias == nullptr && activation == Activation::none; }
};

/// C = alpha A B + beta C, with a row-major C and matrices that have been checked.
struct DeviceProduct : Product {
  double alpha;
  double beta;
  Batches batches;
  Epilogue epilogue;

  DeviceProduct(const Product& product, double given_alpha, double given_beta, Batches given_batches = {},
                Epilogue given_epilogue = {});

  /// Whether C has the inputs' 16-bit type.
  [[nodiscard]] bool is_narrow() const noexcept { return c.element_bytes == sizeof(Half); }
  [[nodiscard]] DeviceProduct some_batches(std::size_t first, std::size_t count) const noexcept;
};

/// What multiplies the halves of split precision.
enum class SplitKernel : std::uint8_t { none, backends_own, portable, blas };

/// Which kernels multiply on a device. choose_method() has checked that the device can run them.
struct Method {
  bool uses_blas = false;  ///< Or else the portable kernel.
  /// Each product's depth and values decide whether it really gets split precision.
  SplitKernel split = SplitKernel::none;
  bool uses_blas_for_epilogue = false;
  const backend::BlasAlgorithm* algorithm = nullptr;  ///< For that, in place of the library's favourite.

  [[nodiscard]] bool tries_split() const noexcept { return split != SplitKernel::none; }
  [[nodiscard]] std::string_view kernel_name() const noexcept;
};

/// Throws an error that starts with `operation` unless the shapes agree.
void check_product_shapes(const char* operation, const Product& product, Precision precision);
/// The same, and C must overlap neither A nor B.
void check_product(const char* operation, const Product& product, Precision precision);
/// For the products of arrays.
void check_array_product(const Product& shapes, bool is_c_an_operand, const GemmOptions& options);
/// How much of a device's memory a product may take.
std::size_t usable_device_bytes(Device device);
/// Blames the caller's limit if that is too small, and otherwise the device's memory.
[[noreturn]] void report_no_room_for_tiles(Device device, std::size_t needed, std::size_t limit,
                                           std::size_t budget);

Method choose_method(Device device, const Product& product, MatmulKernel kernel, Precision precision);
/// `split_count`, on the device, counts the products that split precision served. It may be null.
void enqueue_product(const StreamAt& stream, const DeviceProduct& product, Method method,
                     unsigned* split_count = nullptr);

// ---- The vendor's BLAS

/// Why it cannot be used for these inputs, if it cannot. Tried once for each GPU.
const std::optional<std::string>& blas_problem(Device device, Scalar input);
/// Likewise, whether it gets a bias and an activation right.
bool has_blas_epilogues(Device device, Scalar input);
/// Whether all sizes fit the `int`s that BLAS takes.
bool fits_blas(const Product& product) noexcept;
/// Leaves the epilogue out.
void blas_gemm(const StreamAt& stream, const DeviceProduct& product);
/// The library takes no bias for the rows, and needs all to be aligned.
bool suits_blas_epilogue(const DeviceProduct& product);
/// The kernels that it proposes for such a product, its favourite first. There may be none.
std::vector<backend::BlasAlgorithm> blas_algorithms(const StreamAt& stream, const DeviceProduct& product);
/// Queues nothing, and returns false, if the library has no kernel for this product.
bool blas_gemm_with_epilogue(const StreamAt& stream, const DeviceProduct& product,
                             const backend::BlasAlgorithm* algorithm = nullptr);

// ---- Our own kernels. They take at most max_kernel_batches at a time.

inline constexpr std::size_t max_kernel_batches = 65535;

/// On the matrix cores, which the device must have for these inputs.
void matrix_core_gemm(const StreamAt& stream, const DeviceProduct& product);
/// With ordinary arithmetic, into a C that is not narrow, and without the epilogue. If `only_if` is not null,
/// the kernel does nothing unless what it points to on the device is not 0.
void scalar_gemm(const StreamAt& stream, const DeviceProduct& product, const int* only_if = nullptr);
/// Does all but the multiplying. `sums` has each batch's A B without gaps, or is null if that counts as 0.
void finish_product(const StreamAt& stream, const DeviceProduct& product, const float* sums);

// ---- Split precision, for one batch and without the epilogue

/// Below this depth, plain float32 makes so few rounding errors that split precision cannot match it.
inline constexpr std::size_t min_split_depth = 1024;
void split_gemm(const StreamAt& stream, const DeviceProduct& product, SplitKernel kernel,
                unsigned* split_count);
void fused_split_gemm(const StreamAt& stream, const backend::SplitProduct& product);
/// The device memory that split_gemm() takes while it runs.
std::size_t split_scratch_bytes(SplitKernel kernel, std::size_t rows, std::size_t columns, std::size_t depth);

}  // namespace polygpu::detail
