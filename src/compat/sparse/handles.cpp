// The library's handle, its errors and its version, and the matrix descriptor of the older calls.
#include <cusparse.h>

#include <array>

#include "compat/sparse/calls.hpp"

struct cusparseMatDescr {
  cusparseMatrixType_t type = CUSPARSE_MATRIX_TYPE_GENERAL;
  cusparseFillMode_t fill_mode = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal_type = CUSPARSE_DIAG_TYPE_NON_UNIT;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
};

namespace polygpu::port::sparse {
namespace {

struct StatusText {
  const char* name;
  const char* meaning;
};

StatusText text_of(cusparseStatus_t status) {
  switch (status) {
#define PG_STATUS(name, meaning) \
  case CUSPARSE_STATUS_##name: return {"CUSPARSE_STATUS_" #name, meaning};
    PG_STATUS(SUCCESS, "success")
    PG_STATUS(NOT_INITIALIZED, "initialization error")
    PG_STATUS(ALLOC_FAILED, "out of memory")
    PG_STATUS(INVALID_VALUE, "invalid value")
    PG_STATUS(ARCH_MISMATCH, "architecture mismatch")
    PG_STATUS(MAPPING_ERROR, "texture memory mapping error")
    PG_STATUS(EXECUTION_FAILED, "kernel launch failure")
    PG_STATUS(INTERNAL_ERROR, "internal error")
    PG_STATUS(MATRIX_TYPE_NOT_SUPPORTED, "matrix type not supported")
    PG_STATUS(ZERO_PIVOT, "zero pivot")
    PG_STATUS(NOT_SUPPORTED, "operation not supported")
    PG_STATUS(INSUFFICIENT_RESOURCES, "insufficient resources")
#undef PG_STATUS
  }
  return {"unrecognized error code", "unrecognized error code"};
}

template <class Enum>
cusparseStatus_t set_property(const char* routine, cusparseMatDescr_t descriptor,
                              Enum cusparseMatDescr::* property, Enum value, Enum last) {
  return run(routine, [&] {
    require(descriptor != nullptr, "the descriptor is null", CUSPARSE_STATUS_NOT_INITIALIZED);
    descriptor->*property = within(value, Enum{}, last);
  });
}

template <class Enum>
Enum get_property(cusparseMatDescr_t descriptor, Enum cusparseMatDescr::* property) {
  return descriptor != nullptr ? descriptor->*property : static_cast<Enum>(-1);
}

}  // namespace

const char* cusparseGetErrorName(cusparseStatus_t status) { return text_of(status).name; }

const char* cusparseGetErrorString(cusparseStatus_t status) { return text_of(status).meaning; }

cusparseStatus_t cusparseGetVersion(cusparseHandle_t handle, int* version) {
  return run(__func__, [&] {
    given(handle);
    given(version) = CUSPARSE_VERSION;
  });
}

cusparseStatus_t cusparseGetProperty(libraryPropertyType property, int* value) {
  constexpr std::array parts{CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH};
  return run(__func__, [&] { given(value) = parts[within(property, MAJOR_VERSION, PATCH_LEVEL)]; });
}

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  return run(__func__, [&] { create(handle, cusparseContext{}); });
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
  return run(__func__, [&] { delete handle; });
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
  return run(__func__, [&] { given(handle).stream = stream; });
}

cusparseStatus_t cusparseGetStream(cusparseHandle_t handle, cudaStream_t* stream) {
  return run(__func__, [&] { given(stream) = given(handle).stream; });
}

cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t mode) {
  return run(__func__, [&] {
    given(handle).pointer_mode = within(mode, CUSPARSE_POINTER_MODE_HOST, CUSPARSE_POINTER_MODE_DEVICE);
  });
}

cusparseStatus_t cusparseGetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t* mode) {
  return run(__func__, [&] { given(mode) = given(handle).pointer_mode; });
}

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t* descriptor) {
  return run(__func__, [&] { create(descriptor, cusparseMatDescr{}); });
}

cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t descriptor) {
  return run(__func__, [&] { delete descriptor; });
}

cusparseStatus_t cusparseSetMatType(cusparseMatDescr_t descriptor, cusparseMatrixType_t type) {
  return set_property(__func__, descriptor, &cusparseMatDescr::type, type, CUSPARSE_MATRIX_TYPE_TRIANGULAR);
}

cusparseMatrixType_t cusparseGetMatType(cusparseMatDescr_t descriptor) {
  return get_property(descriptor, &cusparseMatDescr::type);
}

cusparseStatus_t cusparseSetMatFillMode(cusparseMatDescr_t descriptor, cusparseFillMode_t fill_mode) {
  return set_property(__func__, descriptor, &cusparseMatDescr::fill_mode, fill_mode,
                      CUSPARSE_FILL_MODE_UPPER);
}

cusparseFillMode_t cusparseGetMatFillMode(cusparseMatDescr_t descriptor) {
  return get_property(descriptor, &cusparseMatDescr::fill_mode);
}

cusparseStatus_t cusparseSetMatDiagType(cusparseMatDescr_t descriptor, cusparseDiagType_t diagonal_type) {
  return set_property(__func__, descriptor, &cusparseMatDescr::diagonal_type, diagonal_type,
                      CUSPARSE_DIAG_TYPE_UNIT);
}

cusparseDiagType_t cusparseGetMatDiagType(cusparseMatDescr_t descriptor) {
  return get_property(descriptor, &cusparseMatDescr::diagonal_type);
}

cusparseStatus_t cusparseSetMatIndexBase(cusparseMatDescr_t descriptor, cusparseIndexBase_t base) {
  return set_property(__func__, descriptor, &cusparseMatDescr::base, base, CUSPARSE_INDEX_BASE_ONE);
}

cusparseIndexBase_t cusparseGetMatIndexBase(cusparseMatDescr_t descriptor) {
  return get_property(descriptor, &cusparseMatDescr::base);
}

}  // namespace polygpu::port::sparse
