// Gives a product to the kernels that its method names, and makes up for what those cannot do.
#include "matmul/device_product.hpp"

#include <polygpu/buffer.hpp>

#include <algorithm>
#include <utility>

#include "runtime/device/device_state.hpp"
#include "runtime/trace/trace.hpp"
#include "seam/blas.hpp"

namespace polygpu::detail {
namespace {

void multiply_without_epilogue(const StreamAt& stream, const DeviceProduct& product, Method method,
                               unsigned* split_count) {
  if (method.tries_split()) {
    for (std::size_t batch = 0; batch < product.batches.count; ++batch)
      split_gemm(stream, product.some_batches(batch, 1), method.split, split_count);
  } else if (method.uses_blas) {
    blas_gemm(stream, product);
  } else {
    scalar_gemm(stream, product);
  }
}

/// A narrow C is rounded once, at the end, so the sums wait in memory of their own.
void multiply_by_way_of_floats(const StreamAt& stream, const DeviceProduct& product, Method method) {
  const std::size_t elements = product.c.rows * product.c.columns;
  DeviceBuffer<float> sums(stream, product.batches.count * elements);
  Batches batches = product.batches;
  batches.c_stride = elements;
  const RawMatrix first = Access::state(MatrixView(sums, product.c.rows, product.c.columns));
  multiply_without_epilogue(stream, {{product.input, product.a, product.b, first}, 1, 0, batches}, method,
                            nullptr);
  finish_product(stream, product, sums.data());
}

void enqueue_batches(const StreamAt& stream, const DeviceProduct& product, Method method,
                     unsigned* split_count) {
  // As in BLAS, A and B are then not read.
  if (product.alpha == 0 || product.a.columns == 0) return finish_product(stream, product, nullptr);
  if (!method.uses_blas && backend::has_matrix_cores(stream.stream.device().properties(), product.input))
    return matrix_core_gemm(stream, product);

  const bool has_epilogue = !product.epilogue.is_empty();
  if (has_epilogue && method.uses_blas_for_epilogue && !method.tries_split() &&
      blas_gemm_with_epilogue(stream, product, method.algorithm))
    return;
  if (product.is_narrow() && (has_epilogue || !method.uses_blas))
    return multiply_by_way_of_floats(stream, product, method);
  multiply_without_epilogue(stream, product, method, split_count);
  if (has_epilogue) finish_product(stream, {product, 0, 1, product.batches, product.epilogue}, nullptr);
}

}  // namespace

// A column-major C is the row-major transpose of B^T A^T.
DeviceProduct::DeviceProduct(const Product& product, double given_alpha, double given_beta,
                             Batches given_batches, Epilogue given_epilogue)
    : Product(product),
      alpha(given_alpha),
      beta(given_beta),
      batches(given_batches),
      epilogue(given_epilogue) {
  if (c.is_row_major()) return;
  a = product.b.transposed();
  b = product.a.transposed();
  c = product.c.transposed();
  std::swap(batches.a_stride, batches.b_stride);
  epilogue.has_bias_for_rows = !epilogue.has_bias_for_rows;
}

DeviceProduct DeviceProduct::some_batches(std::size_t first, std::size_t count) const noexcept {
  DeviceProduct some = *this;
  some.a.data += first * batches.a_stride * a.element_bytes;
  some.b.data += first * batches.b_stride * b.element_bytes;
  some.c.data += first * batches.c_stride * c.element_bytes;
  some.batches.count = std::min(count, batches.count - first);
  return some;
}

std::string_view Method::kernel_name() const noexcept {
  return uses_blas ? backend::blas_name() : "portable";
}

void enqueue_product(const StreamAt& stream, const DeviceProduct& product, Method method,
                     unsigned* split_count) {
  if (product.c.rows == 0 || product.c.columns == 0) return;
  if (!fits_blas(product)) method = {};
  if (product.a.columns < min_split_depth) method.split = SplitKernel::none;
  for (std::size_t first = 0; first < product.batches.count; first += max_kernel_batches)
    enqueue_batches(stream, product.some_batches(first, max_kernel_batches), method, split_count);
}

void fused_split_gemm(const StreamAt& stream, const backend::SplitProduct& product) {
  const trace::Work traced(state_of(stream.stream),
                           [] { return trace::Label{Trace::Kind::compute, "split product"}; });
  // The vendor may give a partition fewer than its share.
  const Device device = stream.stream.device();
  std::optional<int> compute_units;
  if (state_of(device).gpu.partition_count == 1) compute_units = device.properties().compute_units;
  Call("multiplying", stream)
      .check(backend::multiply_split(product, compute_units, state_of(stream.stream).handle));
}

}  // namespace polygpu::detail
