// cuBLAS's and hipBLAS's products for ported programs, on the program's own stream.
#include <polygpu/port/blas.hpp>

#include <algorithm>
#include <memory>
#include <optional>

#include "matmul/device_product.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "seam/blas.hpp"
#include "support/log.hpp"

/// What a handle owns: a Stream that wraps the program's current stream, and through it the backend's BLAS
/// handle. No pool knows that stream, since a plain product takes no memory. It has no lock: a handle is for
/// one thread at a time.
struct polygpuBlasContext {
  polygpu::Stream stream;
};

namespace polygpu::port::blas {

using namespace detail;

namespace {

template <class Body>
Status catch_as_status(Body body) noexcept {
  try {
    return body();
  } catch (const OutOfMemory&) {
    return alloc_failed;
  } catch (const std::exception& error) {
    log(LogLevel::info, "a BLAS call failed: ", error.what());
    return execution_failed;
  }
}

long long element_bytes_of(const Matrix& matrix) {
  if (matrix.type == real_64f) return sizeof(double);
  if (matrix.type == real_32f) return sizeof(float);
  return sizeof(Half);
}

/// The type of A and B, if the three matrices' types and the compute type are a combination that we have.
std::optional<Scalar> input_scalar_of(const Gemm& gemm) {
  const bool sums_in_float = gemm.compute == compute_32f ||
                             (gemm.compute >= compute_32f_fast_16f && gemm.compute <= compute_32f_fast_tf32);
  const auto has = [&](DataType input, DataType output) {
    return gemm.a.type == input && gemm.b.type == input && gemm.c.type == output;
  };
  if (gemm.compute == compute_64f && has(real_64f, real_64f)) return Scalar::float64;
  if (gemm.compute == compute_16f && has(real_16f, real_16f)) return Scalar::float16;
  if (!sums_in_float) return std::nullopt;
  if (has(real_32f, real_32f)) return Scalar::float32;
  if (has(real_16f, real_32f) || has(real_16f, real_16f)) return Scalar::float16;
  if (has(real_16bf, real_32f) || has(real_16bf, real_16bf)) return Scalar::bfloat16;
  return std::nullopt;
}

double read_scalar(const void* scalar, ComputeType type) {
  if (type == compute_16f) return static_cast<float>(*static_cast<const Half*>(scalar));
  return type == compute_64f ? *static_cast<const double*>(scalar) : *static_cast<const float*>(scalar);
}

bool is_valid_matrix(const Matrix& matrix, Operation operation, int rows, int columns) {
  return rows >= 0 && columns >= 0 && operation >= plain && operation <= conjugated &&
         matrix.leading_dimension >= std::max(1, operation == plain ? rows : columns);
}

/// A column-major matrix's transpose is the same memory as a row-major one.
RawMatrix matrix_of_batch(const Matrix& matrix, Operation operation, int rows, int columns, int batch) {
  const long long element_bytes = element_bytes_of(matrix);
  return {
      static_cast<std::byte*>(const_cast<void*>(matrix.data)) + batch * matrix.batch_stride * element_bytes,
      static_cast<std::size_t>(element_bytes),
      static_cast<std::size_t>(rows),
      static_cast<std::size_t>(columns),
      static_cast<std::size_t>(matrix.leading_dimension),
      operation == plain ? Layout::column_major : Layout::row_major,
      MemorySpace::device};
}

}  // namespace

Status create(Handle* handle) {
  if (handle == nullptr) return invalid_value;
  return catch_as_status([&] {
    backend::Ordinal current{};
    const auto& devices = discover().devices;
    if (devices.empty() || !backend::current_device(current).ok()) return not_initialized;
    const Device device =
        *std::ranges::find(devices, current, [](Device one) { return state_of(one).gpu.ordinal; });
    // The first use of the vendor's BLAS is a self-test, which allocates. It runs now, since later it could
    // invalidate a capture of the program's.
    for (const Scalar input : {Scalar::float32, Scalar::float64}) blas_problem(device, input);
    *handle = new polygpuBlasContext{
        Access::make<Stream>(std::make_shared<StreamState>(state_of(device), nullptr, Priority::normal))};
    return success;
  });
}

Status destroy(Handle handle) {
  if (handle == nullptr) return not_initialized;
  const std::unique_ptr<polygpuBlasContext> context(handle);
  return catch_as_status([&] {
    StreamState& stream = state_of(context->stream);
    const Call call("destroying a BLAS handle", stream.device);
    if (stream.blas != nullptr) backend::destroy(stream.blas);
    return success;
  });
}

Status set_stream(Handle handle, void* stream) {
  if (handle == nullptr) return not_initialized;
  state_of(handle->stream).handle = static_cast<backend::Stream>(stream);
  return success;
}

Status get_stream(Handle handle, void** stream) {
  if (handle == nullptr) return not_initialized;
  if (stream == nullptr) return invalid_value;
  *stream = state_of(handle->stream).handle;
  return success;
}

Status multiply(Handle handle, const Gemm& gemm) {
  const auto& [a_operation, b_operation, m, n, k, alpha, beta, compute, a, b, c, batches] = gemm;
  if (handle == nullptr) return not_initialized;
  if (!is_valid_matrix(a, a_operation, m, k) || !is_valid_matrix(b, b_operation, k, n) ||
      !is_valid_matrix(c, plain, m, n) || batches < 0)
    return invalid_value;
  const auto input = input_scalar_of(gemm);
  if (!input) return not_supported;
  if (m == 0 || n == 0 || batches == 0) return success;
  if (alpha == nullptr || beta == nullptr || c.data == nullptr) return invalid_value;

  return catch_as_status([&] {
    const StreamAt stream(handle->stream, {});
    const Method method{.uses_blas = !blas_problem(handle->stream.device(), *input)};
    // The portable kernel writes no 16-bit numbers.
    const bool is_c_narrow = gemm.c.type == real_16f || gemm.c.type == real_16bf;
    if (is_c_narrow && !method.uses_blas) return not_supported;
    for (int batch = 0; batch < gemm.batches; ++batch) {
      const DeviceProduct product({*input, matrix_of_batch(gemm.a, gemm.a_operation, gemm.m, gemm.k, batch),
                                   matrix_of_batch(gemm.b, gemm.b_operation, gemm.k, gemm.n, batch),
                                   matrix_of_batch(gemm.c, plain, gemm.m, gemm.n, batch)},
                                  read_scalar(gemm.alpha, gemm.compute),
                                  read_scalar(gemm.beta, gemm.compute));
      if (is_c_narrow) {
        blas_gemm(stream, product);
      } else {
        enqueue_product(stream, product, method);
      }
    }
    return success;
  });
}

}  // namespace polygpu::port::blas
