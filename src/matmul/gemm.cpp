// Checks the arguments of gemm(), and what the other products have in common with those.
#include <polygpu/gemm.hpp>

#include <utility>

#include "matmul/device_product.hpp"
#include "matmul/timings.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {
namespace {

void check_overlap(const char* operation, const Region& a, const Region& b, const Region& c) {
  if (overlap(c, a) || overlap(c, b)) reject(operation, ": C overlaps A or B");
}

void check_batches(const RawBatch& a, const RawBatch& b, const RawBatch& c) {
  if (a.count != c.count || b.count != c.count)
    reject("gemm: the batches of A, B and C have ", a.count, ", ", b.count, " and ", c.count, " matrices");
  if (!c.are_apart()) {
    reject("gemm: with a stride of ", c.stride,
           ", the matrices of C neither follow one another nor lie side by side");
  }
  check_overlap("gemm", a.region(), b.region(), c.region());
}

/// Returns its memory.
Region check_bias(const Bias& bias, Scalar input, const RawBatch& c) {
  const auto& [memory, type] = Access::state(bias);
  const bool is_widened = input != Scalar::float64 && c.first.element_bytes == sizeof(float);
  if (type != (is_widened ? Scalar::float32 : input)) reject("gemm: the bias must have C's element type");
  const std::size_t size = memory.bytes() / c.first.element_bytes;
  if (size != c.first.columns)
    reject("gemm: the bias has ", size, " elements, but C has ", c.first.columns, " columns");
  if (overlap(c.region(), memory)) reject("gemm: C overlaps the bias");
  return memory;
}

}  // namespace

void check_product_shapes(const char* operation, const Product& product, Precision precision) {
  const auto& [input, a, b, c] = product;
  if (a.columns != b.rows) {
    reject(operation, ": A is ", a.rows, " x ", a.columns, " and B is ", b.rows, " x ", b.columns,
           ", but A needs as many columns as B has rows");
  }
  if (c.rows != a.rows || c.columns != b.columns) {
    reject(operation, ": the product is ", a.rows, " x ", b.columns, " but C is ", c.rows, " x ", c.columns);
  }
  if (precision == Precision::split && input != Scalar::float32)
    reject(operation, ": split precision is for float32 alone");
}

void check_product(const char* operation, const Product& product, Precision precision) {
  check_product_shapes(operation, product, precision);
  check_overlap(operation, product.a.region(), product.b.region(), product.c.region());
}

void gemm(const StreamAt& stream, Scalar input, const RawBatch& a, const RawBatch& b, const RawBatch& c,
          const GemmOptions& options) {
  const Operation operation("gemm", stream);
  state_of(stream.stream).require_recorded_if_due(operation);
  const Product first{input, a.first, b.first, c.first};
  check_product_shapes("gemm", first, options.precision);
  check_batches(a, b, c);
  const Region bias = options.bias ? check_bias(*options.bias, input, c) : Region{};
  for (const auto& [name, memory] :
       {std::pair{"a", a.region()}, {"b", b.region()}, {"c", c.region()}, {"bias", bias}}) {
    if (memory.bytes() == 0) continue;
    if (memory.space != MemorySpace::device)
      operation.reject('\'', name, "' is in host memory; use matmul() for that");
    require_same_device("gemm", {{name, memory.origin.device->handle()}, {"stream", stream.stream}});
    note_use(operation, memory.origin.block, state_of(stream.stream));
  }
  if (options.kernel == MatmulKernel::vendor && !fits_blas(first))
    operation.reject("the vendor's BLAS takes sizes below 2^31");

  const Device device = stream.stream.device();
  const Epilogue epilogue{.bias = bias.data, .activation = options.activation};
  Method method = choose_method(device, first, options.kernel, options.precision);
  method.uses_blas_for_epilogue =
      method.uses_blas && !epilogue.is_empty() && has_blas_epilogues(device, input);
  const DeviceProduct product(first, options.alpha, options.beta, {c.count, a.stride, b.stride, c.stride},
                              epilogue);
  if (options.tunes && method.uses_blas_for_epilogue && !method.tries_split())
    method.algorithm = quickest_algorithm(device, product);
  enqueue_product(stream, product, method);
}

}  // namespace polygpu::detail
