// Products of the Lt form with seeded shapes, for each epilogue, set of types and pointer mode.
#include <array>
#include <bit>
#include <cstdint>

#include "outcomes.hpp"

namespace {

constexpr int lt_trials = 4;
constexpr int leading_dimension = 32, matrix_elements = 32 * leading_dimension, aux_bits = 128;

struct Case {
  const char* name;
  cudaDataType input = CUDA_R_32F, addend = input, output = addend, scale = CUDA_R_32F;
  BLAS(ComputeType_t) compute = BLAS_CONSTANT(COMPUTE_32F);
  BLAS(LtEpilogue_t) epilogue = LT_CONSTANT(EPILOGUE_DEFAULT);
  BLAS(LtPointerMode_t) pointer_mode = LT_CONSTANT(POINTER_MODE_HOST);
  bool mixes_orders = false;
};

std::vector<Case> all_cases() {
  std::vector<Case> cases{
      {.name = "float"},
      {.name = "orders", .mixes_orders = true},
      {.name = "half", .input = CUDA_R_16F},
      {.name = "half-sums", .input = CUDA_R_16F, .scale = CUDA_R_16F, .compute = BLAS_CONSTANT(COMPUTE_16F)},
      {.name = "bfloat16-to-float", .input = CUDA_R_16BF, .addend = CUDA_R_32F},
      {.name = "bfloat16-BIAS", .input = CUDA_R_16BF, .epilogue = LT_CONSTANT(EPILOGUE_BIAS)},
      {.name = "double", .input = CUDA_R_64F, .scale = CUDA_R_64F, .compute = BLAS_CONSTANT(COMPUTE_64F)},
      {.name = "complex", .input = CUDA_C_32F, .scale = CUDA_C_32F},
      {.name = "int8",
       .input = CUDA_R_8I,
       .addend = CUDA_R_32I,
       .scale = CUDA_R_32I,
       .compute = BLAS_CONSTANT(COMPUTE_32I)},
      {.name = "int8-to-int8", .input = CUDA_R_8I, .compute = BLAS_CONSTANT(COMPUTE_32I)},
      {.name = "float8-BIAS",
       .input = CUDA_R_8F_E4M3,
       .addend = CUDA_R_16BF,
       .epilogue = LT_CONSTANT(EPILOGUE_BIAS)},
      {.name = "float8-to-float8", .input = CUDA_R_8F_E4M3, .addend = CUDA_R_16F, .output = CUDA_R_8F_E4M3},
      {.name = "DEVICE",
       .input = CUDA_R_8I,
       .compute = BLAS_CONSTANT(COMPUTE_32I),
       .pointer_mode = LT_CONSTANT(POINTER_MODE_DEVICE)},
      {.name = "ALPHA_DEVICE_VECTOR_BETA_HOST",
       .input = CUDA_R_8I,
       .compute = BLAS_CONSTANT(COMPUTE_32I),
       .pointer_mode = LT_CONSTANT(POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST)},
      {.name = "unlike-types", .addend = CUDA_R_64F},
      {.name = "RELU-by-rows", .epilogue = LT_CONSTANT(EPILOGUE_RELU), .mixes_orders = true}};
#define EPILOGUE(ending) cases.push_back({.name = #ending, .epilogue = LT_CONSTANT(EPILOGUE_##ending)});
  // clang-format off
  EPILOGUE(BIAS) EPILOGUE(RELU) EPILOGUE(RELU_BIAS) EPILOGUE(RELU_AUX) EPILOGUE(RELU_AUX_BIAS) EPILOGUE(DRELU) EPILOGUE(DRELU_BGRAD)
  EPILOGUE(GELU) EPILOGUE(GELU_BIAS) EPILOGUE(GELU_AUX) EPILOGUE(GELU_AUX_BIAS) EPILOGUE(DGELU) EPILOGUE(DGELU_BGRAD)
  EPILOGUE(BGRADA) EPILOGUE(BGRADB)
  return cases;
  // clang-format on
}

/// A product's descriptors, which it owns. Its first refusal is its status.
class LtProduct {
 public:
  LtProduct(const Case& which, Trial& trial, int batches) : case_(which), trial_(trial), batches_(batches) {}
  LtProduct(const LtProduct&) = delete;
  LtProduct& operator=(const LtProduct&) = delete;
  ~LtProduct() {
    for (const auto layout : layouts_) BLAS(LtMatrixLayoutDestroy)(layout);
    BLAS(LtMatmulDescDestroy)(matmul_);
    BLAS(LtMatmulPreferenceDestroy)(preference_);
  }

  int run(BLAS(LtHandle_t) handle, bool asks_for_algorithm) {
    Dice& dice = trial_.dice;
    const int m = dice.one_of({16, 32}), n = dice.one_of({16, 32}), k = dice.one_of({16, 32});
    // The narrowest types come in one shape, and so do the sums over an input.
    const bool is_byte = case_.input == CUDA_R_8I || case_.input == CUDA_R_8F_E4M3;
    auto op_a = dice.one_of({BLAS_CONSTANT(OP_N), BLAS_CONSTANT(OP_T)}),
         op_b = dice.one_of({BLAS_CONSTANT(OP_N), BLAS_CONSTANT(OP_T)});
    if (is_byte) op_a = BLAS_CONSTANT(OP_T), op_b = BLAS_CONSTANT(OP_N);
    if (case_.input == CUDA_C_32F) op_a = BLAS_CONSTANT(OP_C);
    if (case_.epilogue == LT_CONSTANT(EPILOGUE_BGRADA)) op_a = BLAS_CONSTANT(OP_N);
    if (case_.epilogue == LT_CONSTANT(EPILOGUE_BGRADB)) op_b = BLAS_CONSTANT(OP_T);

    note(BLAS(LtMatmulDescCreate)(&matmul_, case_.compute, case_.scale));
    set(LT_CONSTANT(MATMUL_DESC_TRANSA), op_a);
    set(LT_CONSTANT(MATMUL_DESC_TRANSB), op_b);
    set(LT_CONSTANT(MATMUL_DESC_POINTER_MODE), case_.pointer_mode);
    describe_epilogue();
    if (case_.input == CUDA_R_8F_E4M3) describe_scales();
    const auto a = layout(case_.input, op_a, m, k, any_order());
    const auto b = layout(case_.input, op_b, k, n, any_order());
    const auto order = any_order();
    const auto c = layout(case_.addend, BLAS_CONSTANT(OP_N), m, n, order);
    const auto d = layout(case_.output, BLAS_CONSTANT(OP_N), m, n, order);

    constexpr std::uint64_t workspace_bytes = 4 << 20;
    static void* const workspace = [] {
      void* memory = nullptr;
      return cudaMalloc(&memory, workspace_bytes) == cudaSuccess ? memory : nullptr;
    }();
    BLAS(LtMatmulHeuristicResult_t) best{};
    int found = 0;
    note(BLAS(LtMatmulPreferenceCreate)(&preference_));
    note(BLAS(LtMatmulPreferenceSetAttribute)(preference_, LT_CONSTANT(MATMUL_PREF_MAX_WORKSPACE_BYTES),
                                              &workspace_bytes, sizeof workspace_bytes));
    if (asks_for_algorithm)
      note(BLAS(LtMatmulAlgoGetHeuristic)(handle, matmul_, a, b, c, d, preference_, 1, &best, &found));
    if (status_ != 0) return status_;

    // Whole factors keep a narrow result exact.
    std::vector<double> alphas(leading_dimension);
    for (double& factor : alphas) factor = dice.one_of({1, -2});
    std::vector<double> betas(leading_dimension, dice.between(0, 1));
    betas.back() = -1;
    const void* alpha = trial_.operand("alpha", case_.scale, alphas);
    const void* beta = trial_.operand("beta", case_.scale, betas);
    return BLAS(LtMatmul)(handle, matmul_, alpha, trial_.operand("a", case_.input), a,
                          trial_.operand("b", case_.input), b, beta, trial_.operand("c", case_.addend), c,
                          trial_.operand("d", case_.output), d, found != 0 ? &best.algo : nullptr, workspace,
                          workspace_bytes, nullptr);
  }

 private:
  void note(int status) { status_ = status_ != 0 ? status_ : status; }

  template <class Value>
  void set(BLAS(LtMatmulDescAttributes_t) attribute, Value value) {
    std::array<std::byte, sizeof(Value)> read_back{};
    std::size_t bytes = 0;
    note(BLAS(LtMatmulDescSetAttribute)(matmul_, attribute, &value, sizeof(Value)));
    note(BLAS(LtMatmulDescGetAttribute)(matmul_, attribute, read_back.data(), sizeof(Value), &bytes));
    if (std::bit_cast<Value>(read_back) != value || bytes != sizeof(Value))
      note(BLAS_CONSTANT(STATUS_INTERNAL_ERROR));
  }

  BLAS(LtOrder_t) any_order() {
    return case_.mixes_orders ? trial_.dice.one_of({LT_CONSTANT(ORDER_COL), LT_CONSTANT(ORDER_ROW)})
                              : LT_CONSTANT(ORDER_COL);
  }

  BLAS(LtMatrixLayout_t)
  layout(cudaDataType type, BLAS(Operation_t) op, int rows, int columns, BLAS(LtOrder_t) order) {
    if (op != BLAS_CONSTANT(OP_N)) std::swap(rows, columns);
    BLAS(LtMatrixLayout_t)& made = layouts_.emplace_back();
    const std::int64_t stride = matrix_elements;
    note(BLAS(LtMatrixLayoutCreate)(&made, type, static_cast<unsigned>(rows), static_cast<unsigned>(columns),
                                    leading_dimension));
    note(BLAS(LtMatrixLayoutSetAttribute)(made, LT_CONSTANT(MATRIX_LAYOUT_ORDER), &order, sizeof order));
    note(BLAS(LtMatrixLayoutSetAttribute)(made, LT_CONSTANT(MATRIX_LAYOUT_BATCH_COUNT), &batches_,
                                          sizeof batches_));
    note(BLAS(LtMatrixLayoutSetAttribute)(made, LT_CONSTANT(MATRIX_LAYOUT_STRIDED_BATCH_OFFSET), &stride,
                                          sizeof stride));
    return made;
  }

  void describe_epilogue() {
    const auto epilogue = case_.epilogue;
    if (epilogue == LT_CONSTANT(EPILOGUE_DEFAULT)) return;
    const std::string name = case_.name;
    set(LT_CONSTANT(MATMUL_DESC_EPILOGUE), epilogue);
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    if (has("BIAS") || has("BGRAD"))
      set(LT_CONSTANT(MATMUL_DESC_BIAS_POINTER), trial_.operand("bias", case_.addend));
    if (has("BGRAD") && batches_ > 1)
      set<std::int64_t>(LT_CONSTANT(MATMUL_DESC_BIAS_BATCH_STRIDE), leading_dimension);
    if (!has("AUX") && !has("DRELU") && !has("DGELU")) return;
    const bool has_bits = has("RELU");
    const std::int64_t aux_stride = has_bits ? aux_bits : leading_dimension;
    set(LT_CONSTANT(MATMUL_DESC_EPILOGUE_AUX_POINTER),
        trial_.operand("aux", has_bits ? CUDA_R_8I : case_.addend));
    set(LT_CONSTANT(MATMUL_DESC_EPILOGUE_AUX_LD), aux_stride);
    set(LT_CONSTANT(MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE), 32 * aux_stride);
  }

  void describe_scales() {
    set(LT_CONSTANT(MATMUL_DESC_A_SCALE_POINTER), trial_.operand("a scale", CUDA_R_32F, {0.5}));
    set(LT_CONSTANT(MATMUL_DESC_B_SCALE_POINTER), trial_.operand("b scale", CUDA_R_32F, {4}));
    if (case_.output != CUDA_R_8F_E4M3) return;
    set(LT_CONSTANT(MATMUL_DESC_D_SCALE_POINTER), trial_.operand("d scale", CUDA_R_32F, {0.25}));
    set(LT_CONSTANT(MATMUL_DESC_AMAX_D_POINTER), trial_.operand("maximum", CUDA_R_32F, {0}));
  }

  const Case& case_;
  Trial& trial_;
  int batches_;
  int status_ = 0;
  BLAS(LtMatmulDesc_t) matmul_ = nullptr;
  BLAS(LtMatmulPreference_t) preference_ = nullptr;
  std::vector<BLAS(LtMatrixLayout_t)> layouts_;
};

}  // namespace

std::vector<Outcome> try_lt_products() {
  BLAS(LtHandle_t) handle = nullptr;
  BLAS(LtCreate)(&handle);
  std::vector<Outcome> outcomes;
  for (const Case& which : all_cases()) {
    Outcome& outcome = outcomes.emplace_back(Outcome{std::string("Lt:") + which.name});
    for (int number = 0; number < lt_trials; ++number) {
      Trial trial(outcome, 2 * matrix_elements);
      trial.finish(LtProduct(which, trial, number == lt_trials - 1 ? 2 : 1).run(handle, number % 2 == 0));
    }
  }
  BLAS(LtDestroy)(handle);
  return outcomes;
}
