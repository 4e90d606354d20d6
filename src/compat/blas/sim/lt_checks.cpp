#include "compat/blas/sim/lt_checks.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "compat/blas/gemm.hpp"

namespace polygpu::port::blas::lt {
namespace {

bool is_float8(DataType type) { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }

/// The rows and the columns of op(matrix).
std::pair<int, int> checked_shape(const char* name, const Layout& layout, Operation op, int batches) {
  if (op < plain || op > conjugated)
    refuse(invalid_value, "the operation on ", name, " is none of N, T and C");
  if (layout.order != by_columns && layout.order != by_rows)
    refuse(not_supported, name, " is ordered neither by rows nor by columns");
  const auto line = static_cast<std::int64_t>(layout.order == by_columns ? layout.rows : layout.columns);
  if (std::max({layout.rows, layout.columns, static_cast<std::uint64_t>(layout.leading_dimension)}) > INT_MAX)
    refuse(not_supported, "a size of ", name, " is past ", INT_MAX);
  if (layout.leading_dimension < line)
    refuse(invalid_value, "the leading dimension of ", name, " is ", layout.leading_dimension,
           ", but must be at least ", line);
  if (layout.batches != batches || batches < 0)
    refuse(invalid_value, name, " is a batch of ", layout.batches, ", and D one of ", batches);
  const auto rows = static_cast<int>(layout.rows), columns = static_cast<int>(layout.columns);
  return op == plain ? std::pair{rows, columns} : std::pair{columns, rows};
}

bool has_known_types(const CheckedProduct& product) {
  const DataType a = type_of(product.a), b = type_of(product.b), c = type_of(product.c),
                 d = type_of(product.d);
  const DataType scale = product.scale_type, compute = scale_type_of(product.matmul.compute, d);
  if (is_float8(a)) {
    const bool is_c_narrow = c == CUDA_R_16F || c == CUDA_R_16BF;
    const bool has_results = (d == c && (is_c_narrow || c == CUDA_R_32F)) || (is_c_narrow && is_float8(d));
    return is_float8(b) && (a == CUDA_R_8F_E4M3 || b == CUDA_R_8F_E4M3) && has_results &&
           compute == CUDA_R_32F && scale == CUDA_R_32F;
  }
  if (a != b || c != d) return false;
  if (compute == CUDA_R_32I && d == CUDA_R_8I) return a == CUDA_R_8I && scale == CUDA_R_32F;
  return scale == compute && are_gemm_types(scale, a, d);
}

void check_epilogue(const CheckedProduct& product) {
  constexpr std::array<int, 16> known{no_epilogue,
                                      add_bias,
                                      sum_rows_of_a,
                                      sum_columns_of_b,
                                      relu,
                                      relu | add_bias,
                                      relu | with_aux,
                                      relu | with_aux | add_bias,
                                      gelu,
                                      gelu | add_bias,
                                      gelu | with_aux,
                                      gelu | with_aux | add_bias,
                                      relu_gradient | with_aux,
                                      relu_gradient | with_aux | sum_bias_gradient,
                                      gelu_gradient | with_aux,
                                      gelu_gradient | with_aux | sum_bias_gradient};
  const Matmul& matmul = product.matmul;
  if (std::ranges::count(known, matmul.epilogue) == 0)
    refuse(invalid_value, "there is no epilogue ", int{matmul.epilogue});
  if (matmul.epilogue == no_epilogue) return;
  if (is_complex(product.scale_type)) refuse(not_supported, "an epilogue needs a real D");
  if (product.d.order != by_columns && (product.has(with_aux) || product.bias_count() != 0))
    refuse(not_supported, "with a bias or an auxiliary matrix, D must be ordered by columns");
  if (bytes_of(product.bias_type) == 0 || bytes_of(product.aux_type) == 0)
    refuse(not_supported, "the bias or the auxiliary matrix has an unknown type");
  if (!product.has(with_aux)) return;
  const int multiple = product.has_aux_bits() ? 128 : 8;
  if (matmul.aux_leading_dimension < product.m || matmul.aux_leading_dimension % multiple != 0 ||
      matmul.aux_batch_stride % multiple != 0)
    refuse(invalid_value, "the strides of the auxiliary matrix must be multiples of ", multiple,
           ", and its leading dimension at least ", product.m);
}

DataType given_or(int given, DataType implied) {
  return given != implied_type ? static_cast<DataType>(given) : implied;
}

DataType implied_bias_type(const Product& product) {
  const DataType c = type_of(product.c);
  if (is_float8(type_of(product.a))) return c == CUDA_R_16F ? CUDA_R_16F : CUDA_R_16BF;
  return c == CUDA_R_8I ? CUDA_R_32F : c;
}

}  // namespace

CheckedProduct::CheckedProduct(const Product& product)
    : Product(product),
      scale_type(static_cast<DataType>(matmul.scale_type)),
      bias_type(given_or(matmul.bias_type, implied_bias_type(product))),
      aux_type(given_or(matmul.aux_type, type_of(c))),
      sum_type(sum_type_for(scale_type_of(matmul.compute, type_of(d)))) {
  std::tie(m, n) = checked_shape("D", d, plain, d.batches);
  const auto a_shape = checked_shape("A", a, matmul.op_a, d.batches);
  k = a_shape.second;
  if (a_shape.first != m || checked_shape("B", b, matmul.op_b, d.batches) != std::pair{k, n} ||
      checked_shape("C", c, plain, d.batches) != std::pair{m, n})
    refuse(invalid_value, "D is ", m, " by ", n,
           ", and the shapes of op(A), op(B) and C do not go with that");
  if (matmul.factors < factors_on_host || matmul.factors > alpha_vector_and_host_beta)
    refuse(invalid_value, "there is no such pointer mode");
  if (matmul.op_c != plain || c.order != d.order)
    refuse(not_supported, "C must be ordered as D is, and not be transposed");
  if (!has_known_types(*this))
    refuse(not_supported,
           "the types of A, B, C and D do not go with each other, and with the compute and scale types");
  const bool has_scales = matmul.a_scale != nullptr || matmul.b_scale != nullptr ||
                          matmul.c_scale != nullptr || matmul.d_scale != nullptr ||
                          matmul.d_maximum != nullptr;
  if (has_scales && !is_float8(type_of(a)))
    refuse(invalid_value, "only a product of 8-bit floats has scales and a maximum");
  check_epilogue(*this);
}

int CheckedProduct::bias_count() const {
  if (has(sum_columns_of_b)) return n;
  return has(add_bias | sum_bias_gradient | sum_rows_of_a) ? m : 0;
}

}  // namespace polygpu::port::blas::lt
