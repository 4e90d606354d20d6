// The calls of hipSPARSE that cuSPARSE lacks or declares otherwise, made from those that it has.
#pragma once

#include <cusparse.h>

inline cusparseStatus_t hipsparseSpMatSetAttribute(cusparseSpMatDescr_t matrix,
                                                   cusparseSpMatAttribute_t attribute, const void* data,
                                                   size_t bytes) {
  return cusparseSpMatSetAttribute(matrix, attribute, const_cast<void*>(data), bytes);
}

inline cusparseStatus_t hipsparseCopyMatDescr(cusparseMatDescr_t to, cusparseMatDescr_t from) {
  if (to == nullptr || from == nullptr) return CUSPARSE_STATUS_INVALID_VALUE;
  cusparseSetMatType(to, cusparseGetMatType(from));
  cusparseSetMatFillMode(to, cusparseGetMatFillMode(from));
  cusparseSetMatDiagType(to, cusparseGetMatDiagType(from));
  return cusparseSetMatIndexBase(to, cusparseGetMatIndexBase(from));
}

namespace polygpu::port {

/// hipSPARSE's csr2csc, which finds its own buffer and takes the output's indices before its offsets.
template <class Value, cudaDataType Type>
cusparseStatus_t csr_to_csc(cusparseHandle_t handle, int rows, int columns, int nonzeros,
                            const Value* csr_values, const int* csr_offsets, const int* csr_indices,
                            Value* csc_values, int* csc_indices, int* csc_offsets, cusparseAction_t action,
                            cusparseIndexBase_t base) {
  const auto call = [&](auto routine, auto last_argument) {
    return routine(handle, rows, columns, nonzeros, csr_values, csr_offsets, csr_indices, csc_values,
                   csc_offsets, csc_indices, Type, action, base, CUSPARSE_CSR2CSC_ALG1, last_argument);
  };
  size_t bytes = 0;
  cudaStream_t stream = nullptr;
  void* buffer = nullptr;
  cusparseStatus_t status = cusparseGetStream(handle, &stream);
  if (status == CUSPARSE_STATUS_SUCCESS) status = call(cusparseCsr2cscEx2_bufferSize, &bytes);
  if (status != CUSPARSE_STATUS_SUCCESS) return status;
  if (cudaMallocAsync(&buffer, bytes, stream) != cudaSuccess) return CUSPARSE_STATUS_ALLOC_FAILED;
  status = call(cusparseCsr2cscEx2, buffer);
  if (buffer != nullptr) static_cast<void>(cudaFreeAsync(buffer, stream));
  return status;
}

}  // namespace polygpu::port

#define hipsparseScsr2csc (polygpu::port::csr_to_csc<float, CUDA_R_32F>)
#define hipsparseDcsr2csc (polygpu::port::csr_to_csc<double, CUDA_R_64F>)
#define hipsparseCcsr2csc (polygpu::port::csr_to_csc<cuFloatComplex, CUDA_C_32F>)
#define hipsparseZcsr2csc (polygpu::port::csr_to_csc<cuDoubleComplex, CUDA_C_64F>)
