// One library's names for "blas.hpp". PG_BLAS(name) and PG_BLAS_CONSTANT(name) add its prefixes, PG_RUNTIME(name)
// its runtime's, and PG_HALF is its 16-bit type.

using PG_BLAS(Handle_t) = polygpu::port::blas::Handle;
using PG_BLAS(Status_t) = polygpu::port::blas::Status;
using PG_BLAS(Operation_t) = polygpu::port::blas::Operation;
using PG_BLAS(ComputeType_t) = polygpu::port::blas::ComputeType;
using PG_BLAS(GemmAlgo_t) = polygpu::port::blas::Algorithm;
using PG_BLAS(Math_t) = polygpu::port::blas::MathMode;
using PG_BLAS(PointerMode_t) = polygpu::port::blas::PointerMode;

#define PG_STATUSES(X) \
  X(STATUS_SUCCESS, success) X(STATUS_NOT_INITIALIZED, not_initialized) X(STATUS_ALLOC_FAILED, alloc_failed) \
  X(STATUS_INVALID_VALUE, invalid_value) X(STATUS_ARCH_MISMATCH, arch_mismatch) X(STATUS_MAPPING_ERROR, mapping_error) \
  X(STATUS_EXECUTION_FAILED, execution_failed) X(STATUS_INTERNAL_ERROR, internal_error) \
  X(STATUS_NOT_SUPPORTED, not_supported) X(STATUS_LICENSE_ERROR, license_error)

#define PG_CONSTANT(name, ours) inline constexpr auto PG_BLAS_CONSTANT(name) = polygpu::port::blas::ours;
PG_STATUSES(PG_CONSTANT)
PG_CONSTANT(OP_N, plain)
PG_CONSTANT(OP_T, transposed)
PG_CONSTANT(OP_C, conjugated)
PG_CONSTANT(COMPUTE_16F, compute_16f)
PG_CONSTANT(COMPUTE_32F, compute_32f)
PG_CONSTANT(COMPUTE_64F, compute_64f)
PG_CONSTANT(COMPUTE_32F_FAST_16F, compute_32f_fast_16f)
PG_CONSTANT(COMPUTE_32F_FAST_16BF, compute_32f_fast_16bf)
PG_CONSTANT(COMPUTE_32F_FAST_TF32, compute_32f_fast_tf32)
PG_CONSTANT(GEMM_DEFAULT, default_algorithm)
PG_CONSTANT(GEMM_DEFAULT_TENSOR_OP, default_tensor_algorithm)
PG_CONSTANT(DEFAULT_MATH, default_math)
PG_CONSTANT(TENSOR_OP_MATH, tensor_math)
PG_CONSTANT(PEDANTIC_MATH, pedantic_math)
PG_CONSTANT(TF32_TENSOR_OP_MATH, tf32_math)
PG_CONSTANT(POINTER_MODE_HOST, scalars_on_host)
#undef PG_CONSTANT

inline const char* PG_BLAS_STATUS_NAME(PG_BLAS(Status_t) status) {
  switch (status) {
#define PG_CASE(name, ours) case polygpu::port::blas::ours: return PG_BLAS_PREFIX #name;
    PG_STATUSES(PG_CASE)
#undef PG_CASE
  }
  return "unrecognized status";
}
#undef PG_STATUSES

inline PG_BLAS(Status_t) PG_BLAS(Create)(PG_BLAS(Handle_t)* handle) { return polygpu::port::blas::create(handle); }
inline PG_BLAS(Status_t) PG_BLAS(Destroy)(PG_BLAS(Handle_t) handle) { return polygpu::port::blas::destroy(handle); }

inline PG_BLAS(Status_t) PG_BLAS(SetStream)(PG_BLAS(Handle_t) handle, PG_RUNTIME(Stream_t) stream) {
  return polygpu::port::blas::set_stream(handle, stream);
}

inline PG_BLAS(Status_t) PG_BLAS(GetStream)(PG_BLAS(Handle_t) handle, PG_RUNTIME(Stream_t)* stream) {
  void* untyped = nullptr;
  const auto status = polygpu::port::blas::get_stream(handle, stream != nullptr ? &untyped : nullptr);
  if (status == polygpu::port::blas::success) *stream = static_cast<PG_RUNTIME(Stream_t)>(untyped);
  return status;
}

inline PG_BLAS(Status_t) PG_BLAS(SetMathMode)(PG_BLAS(Handle_t) handle, PG_BLAS(Math_t)) {
  return handle != nullptr ? polygpu::port::blas::success : polygpu::port::blas::not_initialized;
}

inline PG_BLAS(Status_t) PG_BLAS(SetPointerMode)(PG_BLAS(Handle_t) handle, PG_BLAS(PointerMode_t)) {
  return handle != nullptr ? polygpu::port::blas::success : polygpu::port::blas::not_initialized;
}

#define PG_COPIES(direction, kind) \
  inline PG_BLAS(Status_t) PG_BLAS(direction##Matrix)(int rows, int columns, int element_bytes, const void* from, int from_stride, void* to, int to_stride) { \
    if (rows < 0 || columns < 0 || element_bytes <= 0 || from_stride <= 0 || to_stride <= 0) return polygpu::port::blas::invalid_value; \
    const auto bytes = [&](int count) { return static_cast<std::size_t>(count) * static_cast<std::size_t>(element_bytes); }; \
    const auto error = PG_RUNTIME(Memcpy2D)(to, bytes(to_stride), from, bytes(from_stride), bytes(rows), static_cast<std::size_t>(columns), PG_RUNTIME(kind)); \
    return error == PG_RUNTIME(Success) ? polygpu::port::blas::success : polygpu::port::blas::mapping_error; \
  } \
  inline PG_BLAS(Status_t) PG_BLAS(direction##Vector)(int count, int element_bytes, const void* from, int from_stride, void* to, int to_stride) { \
    if (from_stride == 1 && to_stride == 1 && count > 0) return PG_BLAS(direction##Matrix)(count, 1, element_bytes, from, count, to, count); \
    return PG_BLAS(direction##Matrix)(1, count, element_bytes, from, from_stride, to, to_stride); \
  }
PG_COPIES(Set, MemcpyHostToDevice)
PG_COPIES(Get, MemcpyDeviceToHost)
#undef PG_COPIES

/// `compute` is a ComputeType or, as before CUDA 11 and ROCm 7, a data type.
inline PG_BLAS(Status_t) PG_BLAS(GemmStridedBatchedEx)(
    PG_BLAS(Handle_t) handle, PG_BLAS(Operation_t) a_operation, PG_BLAS(Operation_t) b_operation, int m, int n, int k,
    const void* alpha, const void* a, int a_type, int lda, long long a_stride, const void* b, int b_type, int ldb,
    long long b_stride, const void* beta, void* c, int c_type, int ldc, long long c_stride, int batches, int compute,
    PG_BLAS(GemmAlgo_t)) {
  namespace blas = polygpu::port::blas;
  const int by_data_type[] = {blas::compute_32f, blas::compute_64f, blas::compute_16f};
  const auto type = static_cast<blas::ComputeType>(compute >= blas::real_32f && compute <= blas::real_16f ? by_data_type[compute] : compute);
  return blas::multiply(handle, {a_operation, b_operation, m, n, k, alpha, beta, type, {a, a_type, lda, a_stride},
                                 {b, b_type, ldb, b_stride}, {c, c_type, ldc, c_stride}, batches});
}

inline PG_BLAS(Status_t) PG_BLAS(GemmEx)(
    PG_BLAS(Handle_t) handle, PG_BLAS(Operation_t) a_operation, PG_BLAS(Operation_t) b_operation, int m, int n, int k,
    const void* alpha, const void* a, int a_type, int lda, const void* b, int b_type, int ldb, const void* beta, void* c,
    int c_type, int ldc, int compute, PG_BLAS(GemmAlgo_t) algorithm) {
  return PG_BLAS(GemmStridedBatchedEx)(handle, a_operation, b_operation, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb,
                                       0, beta, c, c_type, ldc, 0, 1, compute, algorithm);
}

#define PG_GEMM(name, Real, data_type) \
  inline PG_BLAS(Status_t) PG_BLAS(name##StridedBatched)( \
      PG_BLAS(Handle_t) handle, PG_BLAS(Operation_t) a_operation, PG_BLAS(Operation_t) b_operation, int m, int n, int k, \
      const Real* alpha, const Real* a, int lda, long long a_stride, const Real* b, int ldb, long long b_stride, \
      const Real* beta, Real* c, int ldc, long long c_stride, int batches) { \
    constexpr int type = polygpu::port::blas::data_type; \
    return PG_BLAS(GemmStridedBatchedEx)(handle, a_operation, b_operation, m, n, k, alpha, a, type, lda, a_stride, b, type, \
                                         ldb, b_stride, beta, c, type, ldc, c_stride, batches, type, PG_BLAS_CONSTANT(GEMM_DEFAULT)); \
  } \
  inline PG_BLAS(Status_t) PG_BLAS(name)( \
      PG_BLAS(Handle_t) handle, PG_BLAS(Operation_t) a_operation, PG_BLAS(Operation_t) b_operation, int m, int n, int k, \
      const Real* alpha, const Real* a, int lda, const Real* b, int ldb, const Real* beta, Real* c, int ldc) { \
    return PG_BLAS(name##StridedBatched)(handle, a_operation, b_operation, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, \
                                         ldc, 0, 1); \
  }
PG_GEMM(Sgemm, float, real_32f)
PG_GEMM(Dgemm, double, real_64f)
PG_GEMM(Hgemm, PG_HALF, real_16f)
#undef PG_GEMM

#undef PG_BLAS
#undef PG_BLAS_CONSTANT
#undef PG_BLAS_PREFIX
#undef PG_BLAS_STATUS_NAME
#undef PG_RUNTIME
#undef PG_HALF
