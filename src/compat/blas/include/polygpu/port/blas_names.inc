// One library's names for "blas.hpp" and its routines. The includer defines:
//   PG_BLAS(name) and PG_BLAS_CONSTANT(name), which add the library's prefixes, and PG_RUNTIME(name), its runtime's;
//   PG_BLAS_PREFIX, the constants' as a string, and PG_BLAS_STATUS_NAME, the function that names a status;
//   PG_CUBLAS_ONLY, which keeps its text only for cuBLAS;
//   the types DataType, Half, Complex and DoubleComplex, in the namespace polygpu::port::blas::PG_BLAS(_dialect).

using PG_BLAS(Handle_t) = polygpu::port::blas::Handle;
using PG_BLAS(Status_t) = polygpu::port::blas::Status;
using PG_BLAS(Operation_t) = polygpu::port::blas::Operation;
using PG_BLAS(FillMode_t) = polygpu::port::blas::Fill;
using PG_BLAS(DiagType_t) = polygpu::port::blas::Diagonal;
using PG_BLAS(SideMode_t) = polygpu::port::blas::Side;
using PG_BLAS(ComputeType_t) = polygpu::port::blas::ComputeType;
using PG_BLAS(GemmAlgo_t) = polygpu::port::blas::Algorithm;
using PG_BLAS(Math_t) = polygpu::port::blas::MathMode;
using PG_BLAS(PointerMode_t) = polygpu::port::blas::PointerMode;
using PG_BLAS(AtomicsMode_t) = polygpu::port::blas::AtomicsMode;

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
PG_CONSTANT(FILL_MODE_LOWER, lower)
PG_CONSTANT(FILL_MODE_UPPER, upper)
PG_CONSTANT(FILL_MODE_FULL, full)
PG_CONSTANT(DIAG_NON_UNIT, stored_diagonal)
PG_CONSTANT(DIAG_UNIT, unit_diagonal)
PG_CONSTANT(SIDE_LEFT, on_left)
PG_CONSTANT(SIDE_RIGHT, on_right)
PG_CONSTANT(COMPUTE_16F, compute_16f)
PG_CONSTANT(COMPUTE_16F_PEDANTIC, compute_16f_pedantic)
PG_CONSTANT(COMPUTE_32F, compute_32f)
PG_CONSTANT(COMPUTE_32F_PEDANTIC, compute_32f_pedantic)
PG_CONSTANT(COMPUTE_64F, compute_64f)
PG_CONSTANT(COMPUTE_64F_PEDANTIC, compute_64f_pedantic)
PG_CONSTANT(COMPUTE_32I, compute_32i)
PG_CONSTANT(COMPUTE_32I_PEDANTIC, compute_32i_pedantic)
PG_CONSTANT(COMPUTE_32F_FAST_16F, compute_32f_fast_16f)
PG_CONSTANT(COMPUTE_32F_FAST_16BF, compute_32f_fast_16bf)
PG_CONSTANT(COMPUTE_32F_FAST_TF32, compute_32f_fast_tf32)
PG_CONSTANT(GEMM_DEFAULT, default_algorithm)
PG_CONSTANT(GEMM_DEFAULT_TENSOR_OP, default_tensor_algorithm)
PG_CONSTANT(DEFAULT_MATH, default_math)
PG_CONSTANT(TENSOR_OP_MATH, tensor_math)
PG_CONSTANT(PEDANTIC_MATH, pedantic_math)
PG_CONSTANT(TF32_TENSOR_OP_MATH, tf32_math)
PG_CONSTANT(MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, full_precision_reduction)
PG_CONSTANT(POINTER_MODE_HOST, scalars_on_host)
PG_CONSTANT(POINTER_MODE_DEVICE, scalars_on_device)
PG_CONSTANT(ATOMICS_NOT_ALLOWED, without_atomics)
PG_CONSTANT(ATOMICS_ALLOWED, with_atomics)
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

// ---- The functions of the library. Each is declared where its parameters' types have their meaning.

namespace polygpu::port::blas::PG_BLAS(_dialect) {
using Stream = PG_RUNTIME(Stream_t);
namespace in_half { using Number = Half; }
namespace in_float { using Number = float; using RealPart = float; }
namespace in_double { using Number = double; using RealPart = double; }
namespace in_complex { using Number = Complex; using RealPart = float; }
namespace in_double_complex { using Number = DoubleComplex; using RealPart = double; }
}

#define PG_DECLARE(types, spelling, name, parameters) \
  namespace polygpu::port::blas::PG_BLAS(_dialect)::types { Status PG_BLAS(spelling) parameters POLYGPU_BLAS_SYMBOL(name); } \
  using polygpu::port::blas::PG_BLAS(_dialect)::types::PG_BLAS(spelling);
#define PG_DECLARE_SPELLINGS(types, name, parameters) \
  PG_DECLARE(types, name, name, parameters) PG_CUBLAS_ONLY(PG_IF_CLASSIC(PG_DECLARE(types, name##_v2, name, parameters)))

#define PG_SETTING(name, parameters) PG_DECLARE_SPELLINGS(in_any_type, name, parameters)
#include <polygpu/port/blas_settings.inc>
#define PG_ROUTINE(types, family, name, parameters, arguments) PG_DECLARE_SPELLINGS(types, name, (Handle, POLYGPU_BLAS_UNPACK parameters))
#include <polygpu/port/blas_routines.inc>
#undef PG_DECLARE
#undef PG_DECLARE_SPELLINGS

// ---- Before CUDA 11 and ROCm 7, a product's compute type was a data type.

namespace polygpu::port::blas::PG_BLAS(_dialect) {

inline ComputeType compute_type_for(DataType type) {
  switch (static_cast<int>(type)) {
    case 0: case 4: return compute_32f;  // real, complex
    case 1: case 5: return compute_64f;
    case 2: return compute_16f;
    case 10: return compute_32i;
    default: return static_cast<ComputeType>(type);  // which is none, and is refused
  }
}

inline Status PG_BLAS(GemmEx)(
    Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha, const void* a, DataType a_type, int lda,
    const void* b, DataType b_type, int ldb, const void* beta, void* c, DataType c_type, int ldc, DataType compute, Algorithm algorithm) {
  return in_any_type::PG_BLAS(GemmEx)(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                                      compute_type_for(compute), algorithm);
}

inline Status PG_BLAS(GemmBatchedEx)(
    Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha, const void* const* a, DataType a_type, int lda,
    const void* const* b, DataType b_type, int ldb, const void* beta, void* const* c, DataType c_type, int ldc, int batches,
    DataType compute, Algorithm algorithm) {
  return in_any_type::PG_BLAS(GemmBatchedEx)(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                                             batches, compute_type_for(compute), algorithm);
}

inline Status PG_BLAS(GemmStridedBatchedEx)(
    Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha, const void* a, DataType a_type, int lda,
    long long stride_a, const void* b, DataType b_type, int ldb, long long stride_b, const void* beta, void* c, DataType c_type, int ldc,
    long long stride_c, int batches, DataType compute, Algorithm algorithm) {
  return in_any_type::PG_BLAS(GemmStridedBatchedEx)(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, stride_a, b, b_type, ldb, stride_b,
                                                    beta, c, c_type, ldc, stride_c, batches, compute_type_for(compute), algorithm);
}

/// `copy_rows` is the runtime's two-dimensional copy, and takes all its arguments up to the direction.
template <class CopyRows>
Status copy_matrix(int rows, int columns, int element_bytes, const void* from, int from_stride, void* to, int to_stride, CopyRows copy_rows) {
  if (rows < 0 || columns < 0 || element_bytes <= 0 || from_stride <= 0 || to_stride <= 0) return invalid_value;
  const auto bytes = [&](int count) { return static_cast<std::size_t>(count) * static_cast<std::size_t>(element_bytes); };
  const auto error = copy_rows(to, bytes(to_stride), from, bytes(from_stride), bytes(rows), static_cast<std::size_t>(columns));
  return error == PG_RUNTIME(Success) ? success : mapping_error;
}

template <class CopyRows>
Status copy_vector(int count, int element_bytes, const void* from, int from_stride, void* to, int to_stride, CopyRows copy_rows) {
  if (from_stride == 1 && to_stride == 1 && count > 0) return copy_matrix(count, 1, element_bytes, from, count, to, count, copy_rows);
  return copy_matrix(1, count, element_bytes, from, from_stride, to, to_stride, copy_rows);
}

}  // namespace polygpu::port::blas::PG_BLAS(_dialect)

using polygpu::port::blas::PG_BLAS(_dialect)::PG_BLAS(GemmEx);
using polygpu::port::blas::PG_BLAS(_dialect)::PG_BLAS(GemmBatchedEx);
using polygpu::port::blas::PG_BLAS(_dialect)::PG_BLAS(GemmStridedBatchedEx);

// ---- Copies, which are the runtime's

#define PG_COPY(name, shape, sizes, size_arguments, kind) \
  inline PG_BLAS(Status_t) PG_BLAS(name)(POLYGPU_BLAS_UNPACK sizes, int element_bytes, const void* from, int from_stride, void* to, int to_stride) { \
    return polygpu::port::blas::PG_BLAS(_dialect)::shape(POLYGPU_BLAS_UNPACK size_arguments, element_bytes, from, from_stride, to, to_stride, \
        [](auto... rows) { return PG_RUNTIME(Memcpy2D)(rows..., PG_RUNTIME(kind)); }); \
  } \
  inline PG_BLAS(Status_t) PG_BLAS(name##Async)(POLYGPU_BLAS_UNPACK sizes, int element_bytes, const void* from, int from_stride, void* to, int to_stride, PG_RUNTIME(Stream_t) stream) { \
    return polygpu::port::blas::PG_BLAS(_dialect)::shape(POLYGPU_BLAS_UNPACK size_arguments, element_bytes, from, from_stride, to, to_stride, \
        [stream](auto... rows) { return PG_RUNTIME(Memcpy2DAsync)(rows..., PG_RUNTIME(kind), stream); }); \
  }
PG_COPY(SetMatrix, copy_matrix, (int height, int width), (height, width), MemcpyHostToDevice)
PG_COPY(GetMatrix, copy_matrix, (int height, int width), (height, width), MemcpyDeviceToHost)
PG_COPY(SetVector, copy_vector, (int count), (count), MemcpyHostToDevice)
PG_COPY(GetVector, copy_vector, (int count), (count), MemcpyDeviceToHost)
#undef PG_COPY

#undef PG_BLAS
#undef PG_BLAS_CONSTANT
#undef PG_BLAS_PREFIX
#undef PG_BLAS_STATUS_NAME
#undef PG_CUBLAS_ONLY
#undef PG_RUNTIME
