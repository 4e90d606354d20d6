#include <polygpu/gemm.hpp>

#include <utility>

#include "matmul/device_product.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"
#include "runtime/trace/trace.hpp"
#include "seam/blas.hpp"

namespace polygpu::detail {

// A column-major C is the row-major transpose of B^T A^T.
DeviceProduct::DeviceProduct(const Product& product, double given_alpha, double given_beta)
    : Product(product.c.is_row_major() ? product
                                       : Product{product.input, product.b.transposed(),
                                                 product.a.transposed(), product.c.transposed()}),
      alpha(given_alpha),
      beta(given_beta) {}

std::string_view Method::kernel_name() const noexcept {
  return uses_blas ? backend::blas_name() : "portable";
}

void check_product(const char* operation, const Product& product, Precision precision) {
  const auto& [input, a, b, c] = product;
  if (a.columns != b.rows) {
    reject(operation, ": A is ", a.rows, " x ", a.columns, " and B is ", b.rows, " x ", b.columns,
           ", but A needs as many columns as B has rows");
  }
  if (c.rows != a.rows || c.columns != b.columns) {
    reject(operation, ": the product is ", a.rows, " x ", b.columns, " but C is ", c.rows, " x ", c.columns);
  }
  if (overlap(c.region(), a.region()) || overlap(c.region(), b.region()))
    reject(operation, ": C overlaps A or B");
  if (precision == Precision::split && input != Scalar::float32)
    reject(operation, ": split precision is for float32 alone");
}

Method choose_method(Device device, const Product& product, MatmulKernel kernel, Precision precision) {
  Method method;
  if (kernel != MatmulKernel::portable) {
    const auto& problem = blas_problem(device, product.input);
    if (problem && kernel == MatmulKernel::vendor) {
      Operation("choosing a matmul kernel", state_of(device))
          .fail(ErrorKind::unsupported, *problem + "; choose the portable kernel");
    }
    method.uses_blas = !problem;
  }
  if (precision != Precision::split) return method;
  // On a small C the vendor divides each sum, and so is both quicker and more accurate than usual. The fused
  // kernel, with its shorter sums, matches that from a smaller size than the form on BLAS does.
  const bool is_fused = backend::has_fused_split(device.properties());
  constexpr std::size_t gpu_fills_without_fused_kernel = 4;
  const std::size_t elements_to_fill_gpu = backend::elements_to_fill(device.properties()) *
                                           static_cast<std::size_t>(state_of(device).gpu.partition_count);
  const std::size_t least_elements = elements_to_fill_gpu * (is_fused ? 1 : gpu_fills_without_fused_kernel);
  if (product.c.rows * product.c.columns < least_elements) return method;
  method.tries_split = is_fused || (method.uses_blas && !blas_problem(device, Scalar::float16));
  return method;
}

void enqueue_product(const StreamAt& stream, const DeviceProduct& product, Method method,
                     unsigned* split_count) {
  if (product.c.rows == 0 || product.c.columns == 0) return;
  if (product.alpha == 0 || product.a.columns == 0) {
    // As in BLAS, A and B are then not read.
    const Product without_depth{product.input, product.a.block(0, 0, product.a.rows, 0),
                                product.b.block(0, 0, 0, product.b.columns), product.c};
    return portable_gemm(stream, {without_depth, 0, product.beta});
  }
  if (!fits_blas(product)) return portable_gemm(stream, product);
  if (method.tries_split && product.a.columns >= min_split_depth)
    return split_gemm(stream, product, split_count);
  if (method.uses_blas) return blas_gemm(stream, product);
  portable_gemm(stream, product);
}

void fused_split_gemm(const StreamAt& stream, const backend::SplitProduct& product) {
  const trace::Work traced(state_of(stream.stream),
                           [] { return trace::Label{Trace::Kind::compute, "split product"}; });
  Call("multiplying", stream).check(backend::multiply_split(product, state_of(stream.stream).handle));
}

void gemm(const StreamAt& stream, const Product& product, const GemmOptions& options) {
  const Operation operation("gemm", stream);
  state_of(stream.stream).require_recorded_if_due(operation);
  check_product("gemm", product, options.precision);
  for (const auto& [name, matrix] : {std::pair{"a", &product.a}, {"b", &product.b}, {"c", &product.c}}) {
    if (matrix->region().bytes() == 0) continue;
    if (matrix->space != MemorySpace::device)
      operation.reject('\'', name, "' is in host memory; use matmul() for that");
    require_same_device("gemm", {{name, matrix->origin.device->handle()}, {"stream", stream.stream}});
    note_use(operation, matrix->origin.block, state_of(stream.stream));
  }
  if (options.kernel == MatmulKernel::vendor && !fits_blas(product))
    operation.reject("the vendor's BLAS takes sizes below 2^31");
  enqueue_product(stream, {product, options.alpha, options.beta},
                  choose_method(stream.stream.device(), product, options.kernel, options.precision));
}

}  // namespace polygpu::detail
