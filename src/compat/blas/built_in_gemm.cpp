// The real products where the library is missing or too old. They are matmul's, which has a portable kernel
// and can also call the hipBLAS of ROCm 5.
#include <algorithm>
#include <memory>

#include "compat/blas/gemm.hpp"
#include "compat/blas/library.hpp"
#include "matmul/device_product.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "seam/blas.hpp"

namespace polygpu::port::blas {
namespace {

detail::Scalar input_scalar_of(DataType type) {
  switch (type) {
    case CUDA_R_16F: return detail::Scalar::float16;
    case CUDA_R_16BF: return detail::Scalar::bfloat16;
    case CUDA_R_32F: return detail::Scalar::float32;
    case CUDA_R_64F: return detail::Scalar::float64;
    default: refuse_without_library();
  }
}

double read_host_scalar(const Array& scalar) {
  if (scalar.type == CUDA_R_16F) return static_cast<float>(*static_cast<const Half*>(scalar.data));
  if (scalar.type == CUDA_R_64F) return *static_cast<const double*>(scalar.data);
  return *static_cast<const float*>(scalar.data);
}

/// A column-major matrix's transpose is the same memory as a row-major one.
detail::RawMatrix matrix_of_batch(const Gemm::Matrix& matrix, Operation op, int rows, int columns,
                                  int batch) {
  const std::size_t element_bytes = bytes_of(matrix.array.type);
  const std::int64_t offset = batch * matrix.array.batch_stride * static_cast<std::int64_t>(element_bytes);
  return {static_cast<std::byte*>(const_cast<void*>(matrix.array.data)) + offset,
          element_bytes,
          static_cast<std::size_t>(rows),
          static_cast<std::size_t>(columns),
          static_cast<std::size_t>(matrix.leading_dimension),
          op == plain ? Layout::column_major : Layout::row_major,
          MemorySpace::device};
}

}  // namespace

// No pool knows the wrapper, since a plain product takes no memory.
void prepare_built_in_gemm(Context& context) {
  using detail::state_of;
  backend::Ordinal current{};
  const auto& devices = discover().devices;
  if (devices.empty() || !backend::current_device(current).ok())
    refuse(not_initialized, "there is no device");
  const Device device =
      *std::ranges::find(devices, current, [](Device one) { return state_of(one).gpu.ordinal; });
  // The first use of the vendor's BLAS is a self-test, which allocates. It runs now, since later it could
  // invalidate a capture of the program's.
  for (const auto input : {detail::Scalar::float32, detail::Scalar::float64})
    detail::blas_problem(device, input);
  context.wrapper = detail::Access::make<polygpu::Stream>(
      std::make_shared<detail::StreamState>(state_of(device), nullptr, Priority::normal));
}

void finish_built_in_gemm(Context& context) {
  if (!context.wrapper) return;
  detail::StreamState& stream = detail::state_of(*context.wrapper);
  const detail::Call call("destroying a BLAS handle", stream.device);
  if (stream.blas != nullptr) backend::destroy(stream.blas);
}

void built_in_gemm(Context& context, const Gemm& gemm) {
  check_gemm(gemm);
  const auto& [op_a, op_b, m, n, k, alpha, beta, a, b, c, batches] = gemm;
  const detail::Scalar input = input_scalar_of(a.array.type);
  if (!context.wrapper || a.array.is_list || context.pointer_mode != scalars_on_host)
    refuse_without_library();
  if (m == 0 || n == 0 || batches == 0) return;

  detail::state_of(*context.wrapper).handle = context.stream;
  const StreamAt stream(*context.wrapper, {});
  const detail::Method method{.uses_blas = !detail::blas_problem(context.wrapper->device(), input)};
  // Without matrix cores, the portable kernel would need memory for a 16-bit result.
  const bool is_c_narrow = bytes_of(c.array.type) == sizeof(Half);
  if (is_c_narrow && !method.uses_blas) refuse_without_library();
  for (int batch = 0; batch < batches; ++batch) {
    const detail::DeviceProduct product(
        {input, matrix_of_batch(a, op_a, m, k, batch), matrix_of_batch(b, op_b, k, n, batch),
         matrix_of_batch(c, plain, m, n, batch)},
        read_host_scalar(alpha), read_host_scalar(beta));
    detail::enqueue_product(stream, product, method);
  }
}

}  // namespace polygpu::port::blas
