// One library's names for "blas_lt.hpp". The includer has included its plain BLAS, and defines PG_BLAS(name) and
// PG_LT_CONSTANT(name), which add the library's prefixes.

using PG_BLAS(LtHandle_t) = polygpu::port::blas::Handle;
using PG_BLAS(LtMatrixLayoutOpaque_t) = polygpu::port::blas::lt::Layout;
using PG_BLAS(LtMatrixLayout_t) = polygpu::port::blas::lt::Layout*;
using PG_BLAS(LtMatrixLayoutAttribute_t) = polygpu::port::blas::lt::attribute::OfLayout;
using PG_BLAS(LtMatmulDescOpaque_t) = polygpu::port::blas::lt::Matmul;
using PG_BLAS(LtMatmulDesc_t) = polygpu::port::blas::lt::Matmul*;
using PG_BLAS(LtMatmulDescAttributes_t) = polygpu::port::blas::lt::attribute::OfMatmul;
using PG_BLAS(LtMatmulPreferenceOpaque_t) = polygpu::port::blas::lt::Preference;
using PG_BLAS(LtMatmulPreference_t) = polygpu::port::blas::lt::Preference*;
using PG_BLAS(LtMatmulPreferenceAttributes_t) = polygpu::port::blas::lt::attribute::OfPreference;
using PG_BLAS(LtMatmulAlgo_t) = polygpu::port::blas::lt::Choice;
using PG_BLAS(LtMatmulHeuristicResult_t) = polygpu::port::blas::lt::Candidate;
using PG_BLAS(LtOrder_t) = polygpu::port::blas::lt::Order;
using PG_BLAS(LtPointerMode_t) = polygpu::port::blas::lt::Factors;
using PG_BLAS(LtEpilogue_t) = polygpu::port::blas::lt::Epilogue;

#define PG_CONSTANT(name, ours) inline constexpr auto PG_LT_CONSTANT(name) = polygpu::port::blas::lt::ours;
PG_CONSTANT(ORDER_COL, by_columns)
PG_CONSTANT(ORDER_ROW, by_rows)
PG_CONSTANT(POINTER_MODE_HOST, factors_on_host)
PG_CONSTANT(POINTER_MODE_DEVICE, factors_on_device)
PG_CONSTANT(POINTER_MODE_DEVICE_VECTOR, factors_in_vectors)
PG_CONSTANT(POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO, alpha_vector_without_beta)
PG_CONSTANT(POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST, alpha_vector_and_host_beta)
#define PG_LAYOUT(name, in_cuda, in_hip, Type, field, initial) PG_CONSTANT(MATRIX_LAYOUT_##name, attribute::field)
#define PG_MATMUL(name, in_cuda, in_hip, Type, field, initial) PG_CONSTANT(MATMUL_DESC_##name, attribute::field)
#define PG_PREFERENCE(name, in_cuda, in_hip, Type, field, initial) PG_CONSTANT(MATMUL_PREF_##name, attribute::field)
#include <polygpu/port/blas_lt_attributes.inc>
#undef PG_CONSTANT

#define PG_EPILOGUE(name, parts) \
  namespace polygpu::port::blas::lt { inline constexpr auto PG_LT_CONSTANT(EPILOGUE_##name) = static_cast<Epilogue>(parts); } \
  using polygpu::port::blas::lt::PG_LT_CONSTANT(EPILOGUE_##name);
PG_EPILOGUE(DEFAULT, no_epilogue)
PG_EPILOGUE(BIAS, add_bias)
PG_EPILOGUE(RELU, relu)
PG_EPILOGUE(RELU_BIAS, relu | add_bias)
PG_EPILOGUE(RELU_AUX, relu | with_aux)
PG_EPILOGUE(RELU_AUX_BIAS, relu | with_aux | add_bias)
PG_EPILOGUE(DRELU, relu_gradient | with_aux)
PG_EPILOGUE(DRELU_BGRAD, relu_gradient | with_aux | sum_bias_gradient)
PG_EPILOGUE(GELU, gelu)
PG_EPILOGUE(GELU_BIAS, gelu | add_bias)
PG_EPILOGUE(GELU_AUX, gelu | with_aux)
PG_EPILOGUE(GELU_AUX_BIAS, gelu | with_aux | add_bias)
PG_EPILOGUE(DGELU, gelu_gradient | with_aux)
PG_EPILOGUE(DGELU_BGRAD, gelu_gradient | with_aux | sum_bias_gradient)
PG_EPILOGUE(BGRADA, sum_rows_of_a)
PG_EPILOGUE(BGRADB, sum_columns_of_b)
#undef PG_EPILOGUE

#define PG_LT_CALL(name, parameters) \
  namespace polygpu::port::blas::PG_BLAS(_dialect) { Status PG_BLAS(name) parameters POLYGPU_BLAS_SYMBOL(name); } \
  using polygpu::port::blas::PG_BLAS(_dialect)::PG_BLAS(name);
#include <polygpu/port/blas_lt_calls.inc>

#undef PG_BLAS
#undef PG_LT_CONSTANT
