// Our calls into the vendor's BLAS against its own headers. It only has to compile.
#ifdef POLYGPU_PORT_ON_HIP
#define HIPBLAS_V2
#include <hipblas/hipblas.h>
#define THEIRS(name) hipblas##name
#define THEIR(name) HIPBLAS_##name
#define THEIR_LT(name) HIPBLASLT_##name
#if __has_include(<hipblaslt/hipblaslt-version.h>)
#include <hipblaslt/hipblaslt.h>
#define HAS_LT
#endif
#else
#include <cublasLt.h>
#include <cublas_v2.h>
#define THEIRS(name) cublas##name
#define THEIR(name) CUBLAS_##name
#define THEIR_LT(name) CUBLASLT_##name
#define HAS_LT
#endif

#include "calling_convention.hpp"
#include "compat/blas/signatures.hpp"
#include "compat/blas/vendor/lt_numbers.hpp"
#include "compat/blas/vendor/numbers.hpp"

namespace polygpu::port::blas {

/// The vendor's type for one of our parameters. A pointer keeps its levels and their constness.
template <class Ours>
struct Theirs {
  using Type = Ours;
};
template <class Ours>
struct Theirs<Ours*> {
  using Type = typename Theirs<Ours>::Type*;
};
template <class Ours>
struct Theirs<const Ours> {
  using Type = const typename Theirs<Ours>::Type;
};

// clang-format off
#define SAME(Ours, Vendors) template <> struct Theirs<Ours> { using Type = Vendors; };
SAME(Handle, THEIRS(Handle_t)) SAME(Operation, THEIRS(Operation_t)) SAME(Fill, THEIRS(FillMode_t)) SAME(Diagonal, THEIRS(DiagType_t))
SAME(Side, THEIRS(SideMode_t)) SAME(ComputeType, THEIRS(ComputeType_t)) SAME(Algorithm, THEIRS(GemmAlgo_t))
SAME(std::complex<float>, float2) SAME(std::complex<double>, double2)
#ifdef POLYGPU_PORT_ON_HIP
SAME(Half, hipblasHalf) SAME(long long, hipblasStride)
#else
SAME(Half, __half)
#endif
    // clang-format on

    template <class... Parameters>
    auto vendors_form(Status (*)(Parameters...))
        -> THEIRS(Status_t) (*)(typename Theirs<Parameters>::Type...);

/// A name with overloads has one of exactly our form. Another may differ from that in constness.
#define PG_ROUTINE(types, family, name, parameters, arguments)  \
  static_assert([]<class Form>(Form) {                          \
    return requires { static_cast<Form>(THEIRS(name)); } ||     \
           requires { requires is_alike<Form>(THEIRS(name)); }; \
  }(decltype(vendors_form(types::name)){}));

template <class Form, class Function>
constexpr bool is_alike(Function*) {
  return test::is_called_alike<std::remove_pointer_t<Form>, Function>;
}

#include <polygpu/port/blas_routines.inc>

static_assert(for_vendor(plain) == +THEIR(OP_N) && for_vendor(transposed) == +THEIR(OP_T) &&
              for_vendor(conjugated) == +THEIR(OP_C));
static_assert(for_vendor(lower) == +THEIR(FILL_MODE_LOWER) && for_vendor(upper) == +THEIR(FILL_MODE_UPPER) &&
              for_vendor(full) == +THEIR(FILL_MODE_FULL));
static_assert(for_vendor(stored_diagonal) == +THEIR(DIAG_NON_UNIT) &&
              for_vendor(unit_diagonal) == +THEIR(DIAG_UNIT));
static_assert(for_vendor(on_left) == +THEIR(SIDE_LEFT) && for_vendor(on_right) == +THEIR(SIDE_RIGHT));
static_assert(scalars_on_device == +THEIR(POINTER_MODE_DEVICE) && with_atomics == +THEIR(ATOMICS_ALLOWED));
static_assert(for_vendor(default_algorithm) == +THEIR(GEMM_DEFAULT));
static_assert(for_vendor(compute_16f) == +THEIR(COMPUTE_16F) &&
              for_vendor(compute_32f) == +THEIR(COMPUTE_32F) &&
              for_vendor(compute_64f) == +THEIR(COMPUTE_64F) &&
              for_vendor(compute_32i) == +THEIR(COMPUTE_32I));

#define STATUS(name, ours) static_assert(from_vendor(THEIR(STATUS_##name)) == ours);
STATUS(NOT_INITIALIZED, not_initialized)
STATUS(ALLOC_FAILED, alloc_failed)
STATUS(INVALID_VALUE, invalid_value)
STATUS(MAPPING_ERROR, mapping_error)
STATUS(EXECUTION_FAILED, execution_failed)
STATUS(INTERNAL_ERROR, internal_error)
STATUS(NOT_SUPPORTED, not_supported)
STATUS(ARCH_MISMATCH, arch_mismatch)

#ifdef HAS_LT
namespace lt {

using TheirCandidate = THEIRS(LtMatmulHeuristicResult_t);
static_assert(sizeof(VendorsCandidate) == sizeof(TheirCandidate) &&
              offsetof(VendorsCandidate, state) == offsetof(TheirCandidate, state));
static_assert(sizeof(Choice) >= sizeof(THEIRS(LtMatmulAlgo_t)));
static_assert(by_rows == +THEIR_LT(ORDER_ROW) &&
              alpha_vector_and_host_beta == +THEIR_LT(POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST));
static_assert((relu | add_bias) == THEIR_LT(EPILOGUE_RELU_BIAS) &&
              (gelu | with_aux) == THEIR_LT(EPILOGUE_GELU_AUX));
static_assert((gelu_gradient | with_aux | sum_bias_gradient) == THEIR_LT(EPILOGUE_DGELU_BGRAD));
static_assert(sum_rows_of_a == +THEIR_LT(EPILOGUE_BGRADA) && sum_columns_of_b == +THEIR_LT(EPILOGUE_BGRADB));

// An attribute that is not passed may have no name there, so the name is looked up only in a template.
#define ATTRIBUTE(Enum, name, in_cuda, in_hip)                    \
  static_assert([]<class Numbers>(Numbers) {                      \
    if constexpr (vendors_attribute(in_cuda, in_hip) >= 0) {      \
      return vendors_attribute(in_cuda, in_hip) == Numbers::name; \
    }                                                             \
    return vendors_attribute(in_cuda, in_hip) < 0;                \
  }(THEIRS(Enum){}));
#define PG_LAYOUT(name, in_cuda, in_hip, ...) \
  ATTRIBUTE(LtMatrixLayoutAttribute_t, THEIR_LT(MATRIX_LAYOUT_##name), in_cuda, in_hip)
#define PG_MATMUL(name, in_cuda, in_hip, ...) \
  ATTRIBUTE(LtMatmulDescAttributes_t, THEIR_LT(MATMUL_DESC_##name), in_cuda, in_hip)
#define PG_PREFERENCE(name, in_cuda, in_hip, ...) \
  ATTRIBUTE(LtMatmulPreferenceAttributes_t, THEIR_LT(MATMUL_PREF_##name), in_cuda, in_hip)
#include <polygpu/port/blas_lt_attributes.inc>

}  // namespace lt
#endif

}  // namespace polygpu::port::blas
