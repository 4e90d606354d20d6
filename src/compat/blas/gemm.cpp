#include "compat/blas/gemm.hpp"

#include <algorithm>
#include <array>

namespace polygpu::port::blas {
namespace {

struct GemmTypes {
  DataType scale, input, output;
  bool operator==(const GemmTypes&) const = default;
};

constexpr std::array gemm_types{
    GemmTypes{CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},  GemmTypes{CUDA_R_32F, CUDA_R_16F, CUDA_R_16F},
    GemmTypes{CUDA_R_32F, CUDA_R_16F, CUDA_R_32F},  GemmTypes{CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF},
    GemmTypes{CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F}, GemmTypes{CUDA_R_32F, CUDA_R_8I, CUDA_R_32F},
    GemmTypes{CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},  GemmTypes{CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    GemmTypes{CUDA_R_32I, CUDA_R_8I, CUDA_R_32I},   GemmTypes{CUDA_C_32F, CUDA_C_8I, CUDA_C_32F},
    GemmTypes{CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},  GemmTypes{CUDA_C_64F, CUDA_C_64F, CUDA_C_64F}};

void check_gemm_matrix(const char* name, const Gemm::Matrix& matrix, Operation op, int rows, int columns) {
  if (op < plain || op > conjugated)
    refuse(invalid_value, "the operation on ", name, " is none of N, T and C");
  const int stored_rows = op == plain ? rows : columns;
  if (matrix.leading_dimension < std::max(1, stored_rows))
    refuse(invalid_value, name, " has ", stored_rows, " rows, but its leading dimension is ",
           matrix.leading_dimension);
}

}  // namespace

DataType scale_type_of(ComputeType compute, DataType result) {
  switch (compute) {
    case compute_16f:
    case compute_16f_pedantic: return CUDA_R_16F;
    case compute_32i:
    case compute_32i_pedantic: return CUDA_R_32I;
    case compute_64f:
    case compute_64f_pedantic: return is_complex(result) ? CUDA_C_64F : CUDA_R_64F;
    case compute_32f:
    case compute_32f_pedantic:
    case compute_32f_fast_16f:
    case compute_32f_fast_16bf:
    case compute_32f_fast_tf32: return is_complex(result) ? CUDA_C_32F : CUDA_R_32F;
  }
  refuse(not_supported, "there is no such compute type");
}

bool are_gemm_types(DataType scale, DataType input, DataType output) {
  return std::ranges::count(gemm_types, GemmTypes{scale, input, output}) != 0;
}

DataType sum_type_for(DataType scale) {
  if (scale == CUDA_R_32I) return CUDA_R_64F;  // It holds sums of integers exactly.
  return scale == CUDA_R_16F ? CUDA_R_32F : scale;
}

void check_gemm_shapes(const Gemm& gemm) {
  const auto& [op_a, op_b, m, n, k, alpha, beta, a, b, c, batches] = gemm;
  if (std::min({m, n, k, batches}) < 0) refuse(invalid_value, "a size is negative");
  check_gemm_matrix("A", a, op_a, m, k);
  check_gemm_matrix("B", b, op_b, k, n);
  check_gemm_matrix("C", c, plain, m, n);
}

void check_gemm(const Gemm& gemm) {
  check_gemm_shapes(gemm);
  const auto& [op_a, op_b, m, n, k, alpha, beta, a, b, c, batches] = gemm;
  if (a.array.type != b.array.type || !are_gemm_types(alpha.type, a.array.type, c.array.type))
    refuse(not_supported, "the types of A, B and C do not go with each other and with the compute type");
  if (alpha.type == CUDA_R_32I && (a.leading_dimension % 4 != 0 || b.leading_dimension % 4 != 0))
    refuse(not_supported,
           "in a product of integers, the leading dimensions of A and B must be multiples of 4");
  const bool is_empty = m == 0 || n == 0 || batches == 0;
  if (!is_empty && (alpha.data == nullptr || beta.data == nullptr || c.array.data == nullptr))
    refuse(invalid_value, "alpha, beta or C is null");
}

}  // namespace polygpu::port::blas
