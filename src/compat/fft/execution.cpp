// The calls that queue a plan's transforms.
#include <optional>

#include "compat/fft/calls.hpp"
#include "compat/fft/plans.hpp"

namespace polygpu::port::fft {
namespace {

void require_data(const void* data, Precision precision) {
  require(data != nullptr, CUFFT_INVALID_VALUE, "the input or the output is null");
  require(reinterpret_cast<std::uintptr_t>(data) % ElementType{precision, true}.bytes() == 0,
          CUFFT_INVALID_VALUE,
          "the input and the output must be aligned as complex numbers are, even if they are real");
}

std::vector<sim::Operand> operands_of(const Plan& plan, const void* input, const void* output) {
  using Use = sim::Operand::Use;
  const Problem& problem = plan.transform->problem();
  const ElementTypes& types = problem.types();
  const bool is_in_place = input == output;
  // Both vendors may overwrite the input of a transform to real numbers.
  const Use use_of_input = types.output.is_complex ? Use::read : Use::update;
  std::vector<sim::Operand> operands{
      {"idata", use_of_input, input, types.input.bytes(), problem.input_axes(is_in_place)},
      {"odata", Use::write, output, types.output.bytes(), problem.output_axes(is_in_place)}};
  if (plan.work_area != nullptr) {
    operands.push_back(
        {"the work area", Use::write, plan.work_area, 1, {{static_cast<std::int64_t>(plan.work_bytes)}}});
  }
  return operands;
}

/// `type` is the one in the routine's name, if it has one.
cufftResult execute(const char* routine, cufftHandle handle, std::optional<cufftType> type, void* input,
                    void* output, int direction) {
  return run(routine, [&] {
    const Plan plan = made_plan(handle);
    const Problem& problem = plan.transform->problem();
    require(!type || element_types(*type) == problem.types(), CUFFT_INVALID_VALUE,
            "the plan is for other types");
    require(problem.is_real() || direction == CUFFT_FORWARD || direction == CUFFT_INVERSE,
            CUFFT_INVALID_VALUE);
    require_data(input, problem.types().input.precision);
    require_data(output, problem.types().output.precision);
    require(plan.allocates_work_area || plan.work_area != nullptr || plan.work_bytes == 0, CUFFT_NO_WORKSPACE,
            "automatic allocation is off, and no work area has been set");

    const bool is_inverse = problem.is_real() ? problem.types().input.is_complex : direction == CUFFT_INVERSE;
    const auto compute = [=, transform = plan.transform] { transform->compute(input, output, is_inverse); };
    require(sim::enqueue(plan.stream, {routine, operands_of(plan, input, output), compute}) == cudaSuccess,
            CUFFT_EXEC_FAILED);
  });
}

}  // namespace

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction) {
  return execute(__func__, plan, CUFFT_C2C, input, output, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output) {
  return execute(__func__, plan, CUFFT_R2C, input, output, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output) {
  return execute(__func__, plan, CUFFT_C2R, input, output, CUFFT_INVERSE);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output,
                         int direction) {
  return execute(__func__, plan, CUFFT_Z2Z, input, output, direction);
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output) {
  return execute(__func__, plan, CUFFT_D2Z, input, output, CUFFT_FORWARD);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output) {
  return execute(__func__, plan, CUFFT_Z2D, input, output, CUFFT_INVERSE);
}

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
  return execute(__func__, plan, std::nullopt, input, output, direction);
}

}  // namespace polygpu::port::fft
