// SpMV and SpMM. A vector is a matrix of one column, so they are one product.
#include <algorithm>
#include <array>

#include "compat/sparse/matrices.hpp"
#include "compat/sparse/product.hpp"

namespace polygpu::port::sparse {
namespace {

struct TypeCombination {
  cudaDataType a, b, c, compute;

  bool operator==(const TypeCombination&) const = default;
};

constexpr std::array<TypeCombination, 14> types_of_both{{
    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
    {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
    {CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
    {CUDA_R_8I, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
    {CUDA_C_16F, CUDA_C_16F, CUDA_C_16F, CUDA_C_32F},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
    {CUDA_C_16BF, CUDA_C_16BF, CUDA_C_16BF, CUDA_C_32F},
}};
constexpr TypeCombination types_of_spmv_alone{CUDA_R_32F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F};

bool suits(cusparseSpMVAlg_t algorithm, const SparseMatrix& matrix) {
  switch (algorithm) {
    case CUSPARSE_SPMV_ALG_DEFAULT: return true;
    case CUSPARSE_SPMV_CSR_ALG1:
    case CUSPARSE_SPMV_CSR_ALG2: return matrix.is_compressed();
    case CUSPARSE_SPMV_COO_ALG1:
    case CUSPARSE_SPMV_COO_ALG2: return !matrix.is_compressed();
  }
  return false;
}

bool suits(cusparseSpMMAlg_t algorithm, const SparseMatrix& matrix) {
  switch (algorithm) {
    case CUSPARSE_SPMM_ALG_DEFAULT: return true;
    case CUSPARSE_SPMM_CSR_ALG1:
    case CUSPARSE_SPMM_CSR_ALG2:
    case CUSPARSE_SPMM_CSR_ALG3: return matrix.is_compressed();
    case CUSPARSE_SPMM_COO_ALG1:
    case CUSPARSE_SPMM_COO_ALG2:
    case CUSPARSE_SPMM_COO_ALG3:
    case CUSPARSE_SPMM_COO_ALG4: return !matrix.is_compressed();
  }
  return false;
}

Scalar scalar_at(const void* place, cudaDataType type) {
  require(place != nullptr, "alpha or beta is null");
  return Values{const_cast<void*>(place), type};
}

Value read_on_host(const Scalar& scalar) {
  const auto& values = std::get<Values>(scalar);
  cudaPointerAttributes attributes{};
  require(cudaPointerGetAttributes(&attributes, values.data) != cudaSuccess ||
              attributes.type != cudaMemoryTypeDevice,
          "alpha or beta is in device memory, but the pointer mode is CUSPARSE_POINTER_MODE_HOST");
  return values.get(0);
}

/// Checks the arguments that all six calls have.
template <class Algorithm>
Product product_of(cusparseHandle_t handle, cusparseOperation_t on_a, cusparseOperation_t on_b,
                   const void* alpha, const SparseMatrix& a, const DenseMatrix& b, const void* beta,
                   const DenseMatrix& c, cudaDataType compute_type, Algorithm algorithm) {
  constexpr bool is_spmv = std::is_same_v<Algorithm, cusparseSpMVAlg_t>;
  given(handle);
  for (const cusparseOperation_t operation : {on_a, on_b}) {
    within(operation, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE);
  }
  require(suits(algorithm, a), "the algorithm is not one for the matrix's format");
  const TypeCombination types{a.values.type, b.values.type, c.values.type, compute_type};
  require(std::ranges::count(types_of_both, types) != 0 || (is_spmv && types == types_of_spmv_alone),
          "cuSPARSE does not have this combination of types", CUSPARSE_STATUS_NOT_SUPPORTED);
  require(!is_spmv || a.batch_count == 1, "SpMV takes no batch", CUSPARSE_STATUS_NOT_SUPPORTED);
  for (const int count : {a.batch_count, b.batch_count}) {
    require(count == 1 || count == c.batch_count, "the batches have different counts");
  }

  const Product product{.alpha = scalar_at(alpha, compute_type),
                        .beta = scalar_at(beta, compute_type),
                        .a = a,
                        .b = on_b == CUSPARSE_OPERATION_NON_TRANSPOSE ? b : b.transposed(),
                        .c = c,
                        .transposes_a = on_a != CUSPARSE_OPERATION_NON_TRANSPOSE,
                        .conjugates_a = on_a == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE,
                        .conjugates_b = on_b == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE,
                        .compute_type = compute_type,
                        .b_name = is_spmv ? "vecX" : "matB",
                        .c_name = is_spmv ? "vecY" : "matC"};
  require(c.rows == (product.transposes_a ? a.columns : a.rows) &&
              product.b.rows == (product.transposes_a ? a.rows : a.columns) && c.columns == product.b.columns,
          "the operands' dimensions do not match");
  return product;
}

void multiply(const char* routine, cusparseHandle_t handle, Product product, void* buffer) {
  if (product.c.rows == 0 || product.c.columns == 0) return;
  require(buffer != nullptr, "the buffer is null: ask the routine's _bufferSize how large it must be");
  if (handle->pointer_mode == CUSPARSE_POINTER_MODE_HOST) {
    product.alpha = read_on_host(product.alpha);
    product.beta = read_on_host(product.beta);
  }
  std::vector<sim::Operand> operands = product.operands();
  operands.push_back(buffer_operand(buffer));
  submit(handle, {routine, std::move(operands), [product] { product.compute(); }});
}

}  // namespace

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t handle, cusparseOperation_t on_a, const void* alpha,
                                         cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x,
                                         const void* beta, cusparseDnVecDescr_t y, cudaDataType compute_type,
                                         cusparseSpMVAlg_t algorithm, std::size_t* bytes) {
  return run(__func__, [&] {
    product_of(handle, on_a, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, given(a), given(x), beta, given(y),
               compute_type, algorithm);
    given(bytes) = buffer_bytes;
  });
}

cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t handle, cusparseOperation_t on_a, const void* alpha,
                                         cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x,
                                         const void* beta, cusparseDnVecDescr_t y, cudaDataType compute_type,
                                         cusparseSpMVAlg_t algorithm, void* /*buffer*/) {
  return run(__func__, [&] {
    product_of(handle, on_a, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, given(a), given(x), beta, given(y),
               compute_type, algorithm);
  });
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t on_a, const void* alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x, const void* beta,
                              cusparseDnVecDescr_t y, cudaDataType compute_type, cusparseSpMVAlg_t algorithm,
                              void* buffer) {
  const char* routine = __func__;
  return run(routine, [&] {
    multiply(routine, handle,
             product_of(handle, on_a, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, given(a), given(x), beta,
                        given(y), compute_type, algorithm),
             buffer);
  });
}

cusparseStatus_t cusparseSpMM_bufferSize(cusparseHandle_t handle, cusparseOperation_t on_a,
                                         cusparseOperation_t on_b, const void* alpha,
                                         cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                                         const void* beta, cusparseDnMatDescr_t c, cudaDataType compute_type,
                                         cusparseSpMMAlg_t algorithm, std::size_t* bytes) {
  return run(__func__, [&] {
    product_of(handle, on_a, on_b, alpha, given(a), given(b), beta, given(c), compute_type, algorithm);
    given(bytes) = buffer_bytes;
  });
}

cusparseStatus_t cusparseSpMM_preprocess(cusparseHandle_t handle, cusparseOperation_t on_a,
                                         cusparseOperation_t on_b, const void* alpha,
                                         cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                                         const void* beta, cusparseDnMatDescr_t c, cudaDataType compute_type,
                                         cusparseSpMMAlg_t algorithm, void* /*buffer*/) {
  return run(__func__, [&] {
    product_of(handle, on_a, on_b, alpha, given(a), given(b), beta, given(c), compute_type, algorithm);
  });
}

cusparseStatus_t cusparseSpMM(cusparseHandle_t handle, cusparseOperation_t on_a, cusparseOperation_t on_b,
                              const void* alpha, cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
                              const void* beta, cusparseDnMatDescr_t c, cudaDataType compute_type,
                              cusparseSpMMAlg_t algorithm, void* buffer) {
  const char* routine = __func__;
  return run(routine, [&] {
    multiply(
        routine, handle,
        product_of(handle, on_a, on_b, alpha, given(a), given(b), beta, given(c), compute_type, algorithm),
        buffer);
  });
}

}  // namespace polygpu::port::sparse
