#pragma once

#ifdef POLYGPU_PORT_ON_HIP
#error \
    "cuSPARSE and hipSPARSE on AMD GPUs need ROCm's hipSPARSE: install hipsparse-dev (on Debian, libhipsparse-dev)"
#else
#include <cusparse.h>
#include <hip/hip_complex.h>
#include <hip/hip_runtime.h>
#include <hip/library_types.h>
#include <hipsparse/hipsparse-version.h>

#include <polygpu/port/sparse_for_hip.hpp>
#include <polygpu/port/sparse_on_cuda.hpp>

// Older names, which cuSPARSE has dropped.
#define HIPSPARSE_ORDER_COLUMN CUSPARSE_ORDER_COL
#define HIPSPARSE_MV_ALG_DEFAULT CUSPARSE_SPMV_ALG_DEFAULT
#define HIPSPARSE_COOMV_ALG CUSPARSE_SPMV_COO_ALG1
#define HIPSPARSE_CSRMV_ALG1 CUSPARSE_SPMV_CSR_ALG1
#define HIPSPARSE_CSRMV_ALG2 CUSPARSE_SPMV_CSR_ALG2
#define HIPSPARSE_MM_ALG_DEFAULT CUSPARSE_SPMM_ALG_DEFAULT
#define HIPSPARSE_COOMM_ALG1 CUSPARSE_SPMM_COO_ALG1
#define HIPSPARSE_COOMM_ALG2 CUSPARSE_SPMM_COO_ALG2
#define HIPSPARSE_COOMM_ALG3 CUSPARSE_SPMM_COO_ALG3
#define HIPSPARSE_CSRMM_ALG1 CUSPARSE_SPMM_CSR_ALG1
#define HIPSPARSE_CSR2CSC_ALG2 CUSPARSE_CSR2CSC_ALG1

#if !defined(POLYGPU_PORT_ON_SIM) && CUSPARSE_VERSION < 12300
// cuSPARSE has this step only since CUDA 12.4, and does without it.
#undef hipsparseSpMV_preprocess
inline cusparseStatus_t hipsparseSpMV_preprocess(cusparseHandle_t handle, cusparseOperation_t on_a,
                                                 const void* alpha, cusparseConstSpMatDescr_t a,
                                                 cusparseConstDnVecDescr_t x, const void* beta,
                                                 cusparseDnVecDescr_t y, cudaDataType compute_type,
                                                 cusparseSpMVAlg_t algorithm, void*) {
  size_t bytes = 0;
  return cusparseSpMV_bufferSize(handle, on_a, alpha, a, x, beta, y, compute_type, algorithm, &bytes);
}
#endif

#define HIPSPARSE_H
#endif
