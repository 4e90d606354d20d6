// Calls each routine of the table with seeded sizes, options and operands. The variables of Parameters have
// the names of the table's parameters, so a row's own list of arguments makes the call.
#include <type_traits>

#include "outcomes.hpp"

namespace {

constexpr int trials = 8, greatest_size = 4;
/// The elements from one of a batch to the next. That holds the greatest band, or matrix of integers.
constexpr int batch_stride = 40;

template <class T>
cudaDataType data_type_of() {
  if (std::is_same_v<T, int>) return CUDA_R_32I;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
  if (sizeof(T) == 2) return CUDA_R_16F;
  return sizeof(T) == 8 ? CUDA_C_32F : CUDA_C_64F;
}

/// Becomes whatever pointer the routine takes.
struct AnyOperand {
  Trial& trial;
  const char* name;
  cudaDataType untyped = CUDA_R_32F;  ///< Its type, where the parameter does not say.
  std::vector<double> first_parts{};

  template <class T>
  operator T*() const {
    using Element = std::remove_const_t<std::remove_pointer_t<T>>;
    cudaDataType type = untyped;
    if constexpr (!std::is_void_v<Element>) type = data_type_of<Element>();
    return static_cast<T*>(std::is_pointer_v<T> ? trial.list(name, type)
                                                : trial.operand(name, type, first_parts));
  }
};

/// The types of an Ex form's operands. Those of vectors are all `input`.
struct Types {
  cudaDataType input, output, scale;
  BLAS(ComputeType_t) compute;
};

Types types_for(const std::string& routine, int trial) {
  const std::vector<Types> all{{CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, BLAS_CONSTANT(COMPUTE_32F)},
                               {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, BLAS_CONSTANT(COMPUTE_32F)},
                               {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, BLAS_CONSTANT(COMPUTE_32F)},
                               {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, BLAS_CONSTANT(COMPUTE_64F)},
                               {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, BLAS_CONSTANT(COMPUTE_32F)},
                               {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, BLAS_CONSTANT(COMPUTE_64F)},
                               // Only for products.
                               {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, BLAS_CONSTANT(COMPUTE_16F)},
                               {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, BLAS_CONSTANT(COMPUTE_32F)},
                               {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, BLAS_CONSTANT(COMPUTE_32F)},
                               {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, BLAS_CONSTANT(COMPUTE_32I)},
                               {CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, BLAS_CONSTANT(COMPUTE_32F)},
                               {CUDA_R_32F, CUDA_R_64F, CUDA_R_32F, BLAS_CONSTANT(COMPUTE_32F)}};
  return all[static_cast<std::size_t>(trial) % (routine.starts_with("Gemm") ? all.size() : 6)];
}

cudaDataType real_part_of(cudaDataType type) {
  if (type == CUDA_C_32F) return CUDA_R_32F;
  return type == CUDA_C_64F ? CUDA_R_64F : type;
}

struct Parameters {
  Parameters(const std::string& name, Trial& its_trial, int its_number, BLAS(Handle_t) its_handle)
      : routine(name), trial(its_trial), number(its_number), handle(its_handle) {}

  [[nodiscard]] int any_size() { return trial.dice.between(number == 0 ? 0 : 1, greatest_size); }
  [[nodiscard]] int any_increment() { return trial.dice.one_of({1, 1, 2, -1, -2}); }
  [[nodiscard]] BLAS(Operation_t) any_operation() {
    return trial.dice.one_of({BLAS_CONSTANT(OP_N), BLAS_CONSTANT(OP_T), BLAS_CONSTANT(OP_C)});
  }
  /// The second trial's is too small for most shapes. cuBLAS does not always notice that in a batch of gemv.
  [[nodiscard]] int any_leading_dimension() {
    if (number == 1 && !routine.ends_with("gemvBatched")) return 1;
    return is_integer ? 8 : trial.dice.between(greatest_size + 1, 7);
  }

  [[nodiscard]] int* any_pivots() {
    std::vector<double> rows;
    for (int i = 0; i < batches * n; ++i) rows.push_back(trial.dice.between(i % n + 1, n));
    return number % 4 == 3 ? nullptr : static_cast<int*>(trial.operand("pivots", CUDA_R_32I, rows));
  }

  const std::string& routine;
  Trial& trial;
  int number;
  BLAS(Handle_t) handle;
  Types types = types_for(routine, number);
  bool is_integer = types.input == CUDA_R_8I;

  // cuBLAS multiplies integers only in this one shape on every GPU.
  BLAS(Operation_t)
  op = any_operation(), op_a = is_integer ? BLAS_CONSTANT(OP_T) : any_operation(),
  op_b = is_integer ? BLAS_CONSTANT(OP_N) : any_operation();
  BLAS(FillMode_t) fill = trial.dice.one_of({BLAS_CONSTANT(FILL_MODE_LOWER), BLAS_CONSTANT(FILL_MODE_UPPER)});
  BLAS(DiagType_t) diagonal = trial.dice.one_of({BLAS_CONSTANT(DIAG_NON_UNIT), BLAS_CONSTANT(DIAG_UNIT)});
  BLAS(SideMode_t) side = trial.dice.one_of({BLAS_CONSTANT(SIDE_LEFT), BLAS_CONSTANT(SIDE_RIGHT)});
  int m = is_integer ? 4 : any_size(), n = any_size(), k = is_integer ? 4 : any_size(), nrhs = any_size();
  int kl = trial.dice.between(0, 2), ku = trial.dice.between(0, 2), batches = 2;
  int incx = any_increment(), incy = any_increment();
  int lda = any_leading_dimension(), ldb = any_leading_dimension(), ldc = any_leading_dimension();
  long long stride_a = trial.dice.one_of({0, batch_stride}), stride_b = batch_stride, stride_c = batch_stride,
            stride_x = batch_stride, stride_y = batch_stride;

  cudaDataType a_type = types.input, b_type = types.input, c_type = types.output, x_type = types.input,
               y_type = types.input;
  cudaDataType alpha_type = types.scale, cs_type = types.input;
  cudaDataType execution = routine == "Nrm2Ex" ? real_part_of(types.scale) : types.scale;
  cudaDataType result_type = routine == "Nrm2Ex" ? real_part_of(types.input) : types.input;
  BLAS(ComputeType_t) compute = types.compute;
  BLAS(GemmAlgo_t) algorithm = BLAS_CONSTANT(GEMM_DEFAULT);

  // These factors keep a narrow result exact.
  AnyOperand alpha{trial, "alpha", types.scale, {trial.dice.one_of({1.0, -2.0, 3.0})}};
  AnyOperand beta{trial, "beta", types.scale, trial.dice.one_of<std::vector<double>>({{0, 0}, {1}, {-2}})};
  AnyOperand a{trial, "a", a_type}, b{trial, "b", b_type},
      c{trial, "c", routine == "RotEx" ? cs_type : c_type}, s{trial, "s", cs_type};
  AnyOperand x{trial, "x", x_type}, y{trial, "y", y_type}, result{trial, "result", result_type};
  AnyOperand d1{trial, "d1", {}, {1.5}}, d2{trial, "d2", {}, {0.75}}, x1{trial, "x1"}, y1{trial, "y1"};
  AnyOperand param{trial, "param", {}, {trial.dice.one_of({-2.0, -1.0, 0.0, 1.0})}};
  AnyOperand info{trial, "info"}, infos{trial, "infos"};
  int* pivots = any_pivots();
};

struct Calls : Parameters {
  using Parameters::Parameters;
#define PG_ROUTINE(types, family, name, parameters, arguments) \
  int call_##name() { return BLAS(name)(handle, UNPACK arguments); }
#define UNPACK(...) __VA_ARGS__
#include <polygpu/port/blas_routines.inc>
};

}  // namespace

std::vector<Outcome> try_routines() {
  const std::vector<std::pair<std::string, int (Calls::*)()>> routines{
#define PG_ROUTINE(types, family, name, parameters, arguments) {#name, &Calls::call_##name},
#include <polygpu/port/blas_routines.inc>
  };
  BLAS(Handle_t) handle = nullptr;
  BLAS(Create)(&handle);
  std::vector<Outcome> outcomes;
  for (const auto& [name, call] : routines) {
    Outcome& outcome = outcomes.emplace_back(Outcome{name});
    for (int number = 0; number < (name.ends_with("Ex") ? 3 * trials : trials); ++number) {
      Trial trial(outcome, 2 * batch_stride);
      BLAS(SetPointerMode)(
          handle, trial.dice.one_of({BLAS_CONSTANT(POINTER_MODE_HOST), BLAS_CONSTANT(POINTER_MODE_DEVICE)}));
      Calls calls(name, trial, number, handle);
      trial.finish((calls.*call)());
    }
  }
  BLAS(Destroy)(handle);
  return outcomes;
}
