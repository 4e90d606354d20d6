// The simulator's vendor BLAS is OpenBLAS, where that is installed.
#include "seam/blas.hpp"

#include <polygpu/half.hpp>
#include <polygpu/sim/tensor_cores.hpp>

#include <algorithm>
#include <mutex>
#include <vector>

#include "common/runtime.hpp"
#include "sim/check/runtime.hpp"
#include "sim/machine/machine.hpp"
#include "sim/open_blas.hpp"

namespace polygpu::backend {

struct OpaqueBlas {
  polygpuSimStream_t stream = nullptr;
};

namespace {

using sim::cblas_column_major, sim::cblas_no_transpose, sim::cblas_transpose, sim::CblasGemm, sim::open_blas;

template <class Real>
void call_gemm(CblasGemm<Real>* gemm, const BlasProduct& product) {
  const auto& [input, m, n, k, alpha, beta, a, b, c, ldc, is_c_narrow, c_stride, batches] = product;
  const std::scoped_lock lock(open_blas().mutex);
  gemm(cblas_column_major, a.transposed ? cblas_transpose : cblas_no_transpose,
       b.transposed ? cblas_transpose : cblas_no_transpose, m, n, k, static_cast<Real>(alpha),
       static_cast<const Real*>(a.data), a.leading_dimension, static_cast<const Real*>(b.data),
       b.leading_dimension, static_cast<Real>(beta), static_cast<Real*>(c), ldc);
}

/// Points `operand`, which op() makes rows by columns, at a float32 copy of itself.
template <class Narrow>
std::vector<float> widen_operand(BlasProduct::Operand& operand, int rows, int columns) {
  const auto length = static_cast<std::size_t>(operand.transposed ? columns : rows);
  const auto lines = static_cast<std::size_t>(operand.transposed ? rows : columns);
  std::vector<float> wide(length * lines);
  for (std::size_t line = 0; line < lines; ++line) {
    const Narrow* narrow =
        static_cast<const Narrow*>(operand.data) + line * static_cast<std::size_t>(operand.leading_dimension);
    for (std::size_t i = 0; i < length; ++i) wide[line * length + i] = static_cast<float>(narrow[i]);
  }
  operand = {wide.data(), static_cast<int>(length), operand.transposed};
  return wide;
}

template <class Narrow>
void call_gemm_widened(BlasProduct product) {
  const std::vector<float> a = widen_operand<Narrow>(product.a, product.m, product.k);
  const std::vector<float> b = widen_operand<Narrow>(product.b, product.k, product.n);
  if (!product.is_c_narrow) return call_gemm(open_blas().sgemm, product);

  const BlasProduct narrow = product;
  BlasProduct::Operand wide_c{narrow.c, narrow.c_leading_dimension, false};
  std::vector<float> c = widen_operand<Narrow>(wide_c, product.m, product.n);
  product.c = c.data();
  product.c_leading_dimension = product.m;
  call_gemm(open_blas().sgemm, product);
  const auto rows = static_cast<std::size_t>(product.m);
  const auto stride = static_cast<std::size_t>(narrow.c_leading_dimension);
  auto* narrow_c = static_cast<Narrow*>(narrow.c);
  for (std::size_t i = 0; i < c.size(); ++i) narrow_c[i / rows * stride + i % rows] = Narrow(c[i]);
}

std::size_t blas_scalar_bytes(detail::Scalar scalar) {
  if (scalar == detail::Scalar::float64) return sizeof(double);
  if (scalar == detail::Scalar::float32) return sizeof(float);
  return sizeof(Half);
}

std::size_t blas_output_bytes(const BlasProduct& product) {
  return product.is_c_narrow ? sizeof(Half) : std::max(blas_scalar_bytes(product.input), sizeof(float));
}

/// Tells the checker what the product reads and writes, since OpenBLAS is not compiled with its hooks.
[[maybe_unused]] void note_matrix_accesses(const BlasProduct& product) {
  using sim::check::AccessKind;
  const auto note_matrix = [](BlasProduct::Operand operand, int rows, int columns, std::size_t element_bytes,
                              AccessKind how) {
    if (operand.transposed) std::swap(rows, columns);
    const auto bytes_of = [&](int count) { return static_cast<std::size_t>(count) * element_bytes; };
    for (std::size_t column = 0; column < static_cast<std::size_t>(columns) && rows != 0; ++column) {
      if constexpr (is_checking)
        sim::check::note_access(
            static_cast<const std::byte*>(operand.data) + column * bytes_of(operand.leading_dimension),
            bytes_of(rows), how);
    }
  };
  const std::size_t input_bytes = blas_scalar_bytes(product.input);
  const std::size_t output_bytes = blas_output_bytes(product);
  const BlasProduct::Operand c{product.c, product.c_leading_dimension, false};
  note_matrix(product.a, product.m, product.k, input_bytes, AccessKind::read);
  note_matrix(product.b, product.k, product.n, input_bytes, AccessKind::read);
  if (product.beta != 0) note_matrix(c, product.m, product.n, output_bytes, AccessKind::read);
  note_matrix(c, product.m, product.n, output_bytes, AccessKind::write);
}

void run_blas_product(const BlasProduct& product) {
  if constexpr (is_checking) note_matrix_accesses(product);
  switch (product.input) {
    case detail::Scalar::float32: call_gemm(open_blas().sgemm, product); break;
    case detail::Scalar::float64: call_gemm(open_blas().dgemm, product); break;
    case detail::Scalar::float16: call_gemm_widened<Half>(product); break;
    case detail::Scalar::bfloat16: call_gemm_widened<BFloat16>(product); break;
  }
}

sim::Error run_blas_batches(const BlasProduct& product) {
  const auto input_bytes = static_cast<std::int64_t>(blas_scalar_bytes(product.input));
  const auto output_bytes = static_cast<std::int64_t>(blas_output_bytes(product));
  for (int batch = 0; batch < product.batches; ++batch) {
    BlasProduct one = product;
    for (BlasProduct::Operand* operand : {&one.a, &one.b})
      operand->data =
          static_cast<const std::byte*>(operand->data) + batch * operand->batch_stride * input_bytes;
    one.c = static_cast<std::byte*>(one.c) + batch * one.c_batch_stride * output_bytes;
    run_blas_product(one);
  }
  return polygpuSimSuccess;
}

}  // namespace

bool has_matrix_cores(const DeviceProperties& device, detail::Scalar input) noexcept {
  return input != detail::Scalar::float32 &&
         sim::cores_of_device(device.warp_size, input == detail::Scalar::float64) !=
             detail::tiles::Cores::none;
}

std::string_view blas_name() noexcept { return "OpenBLAS"; }

std::size_t elements_to_fill(const DeviceProperties&) noexcept { return 0; }

bool has_blas() noexcept { return open_blas().sgemm != nullptr && open_blas().dgemm != nullptr; }

Status create_blas(Blas& blas) noexcept {
  if (!open_blas().has_room) return unsupported("ulimit leaves it too little memory");
  if (!has_blas()) return unsupported("its shared library was not found");
  blas = new (std::nothrow) OpaqueBlas;
  return status_of(blas != nullptr ? polygpuSimSuccess : polygpuSimErrorMemoryAllocation);
}

Status set_stream(Blas blas, Stream stream) noexcept {
  blas->stream = native(stream);
  return {};
}

void destroy(Blas blas) noexcept { delete blas; }

Status multiply(Blas blas, const BlasProduct& product) noexcept {
  return status_of(sim::api([&](sim::Call& call) {
    call.enqueue(
        *call.stream(blas->stream),
        {sim::Work::Kind::compute, [product] { return run_blas_batches(product); }, "matrix product"});
  }));
}

bool has_blas_lt() noexcept { return false; }

Status create_blas_lt(BlasLt&) noexcept { return unsupported("OpenBLAS has no Lt form"); }

std::vector<BlasAlgorithm> propose_algorithms(BlasLt, const BlasProduct&, const BlasEpilogue&, std::size_t) {
  return {};
}

Status multiply(BlasLt, const BlasProduct&, const BlasEpilogue&, const BlasAlgorithm&, Stream) noexcept {
  return unsupported("OpenBLAS has no Lt form");
}

}  // namespace polygpu::backend
