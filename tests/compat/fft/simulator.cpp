// The mistakes that only the simulator is sure to report.
#include <cufftXt.h>

#include "device_array.hpp"

namespace {

void show_races() {
  const DeviceArray<float2> first(std::vector<float2>(64)), second(std::vector<float2>(64)),
      area(std::vector<float2>(64));
  cudaStream_t streams[2];
  cufftHandle plans[2];
  int length = 32;
  for (int i = 0; i < 2; ++i) {
    CHECK(cudaStreamCreate(&streams[i]));
    SUCCEED(cufftPlanMany(&plans[i], 1, &length, &length, 2, 1, &length, 2, 1, CUFFT_C2C, 1));
    SUCCEED(cufftSetStream(plans[i], streams[i]));
  }
  const auto transform_both = [&](float2* one, float2* other) {
    SUCCEED(cufftExecC2C(plans[0], one, one, CUFFT_FORWARD));
    SUCCEED(cufftExecC2C(plans[1], other, other, CUFFT_FORWARD));
  };
  transform_both(first, first + 1);
  show("even and odd elements do not race", checker_agrees(false));

  // Only the checker may see these, since they would be true races under the thread sanitizer.
  if (polygpu::checker::is_enabled()) {
    SUCCEED(cufftExecC2C(plans[0], first, second, CUFFT_FORWARD));
    CHECK(cudaMemsetAsync(first, 0, sizeof(float2), streams[1]));
  }
  show("a fill of the input races", checker_agrees(true));
  for (const cufftHandle plan : plans) SUCCEED(cufftSetWorkArea(plan, area));
  transform_both(first, second);
  for (const cufftHandle plan : plans) SUCCEED(cufftDestroy(plan));  // The queued work outlives them.
  show("a shared work area races", checker_agrees(true));
}

void show_refusals() {
  const DeviceArray<float> data(std::vector<float>(32));
  auto* spectrum = reinterpret_cast<float2*>(data.data());
  long long length = 12;
  std::size_t bytes = 0;
  cufftHandle plan = 0;
  show("too large", cufftPlan3d(&plan, 1 << 30, 1 << 30, 1 << 30, CUFFT_C2C));
  SUCCEED(cufftCreate(&plan));
  show("half, of 12", cufftXtMakePlanMany(plan, 1, &length, nullptr, 1, 0, CUDA_C_16F, nullptr, 1, 0,
                                          CUDA_C_16F, 1, &bytes, CUDA_C_16F));
  SUCCEED(cufftSetAutoAllocation(plan, 0));
  SUCCEED(cufftMakePlan1d(plan, 8, CUFFT_R2C, 1, &bytes));
  show("other types", cufftExecC2R(plan, spectrum, data));
  show("null", cufftExecR2C(plan, nullptr, spectrum));
  show("misaligned", cufftExecR2C(plan, data + 17, spectrum));
  show("no work area", cufftExecR2C(plan, data, spectrum));
  SUCCEED(cufftXtSetWorkAreaPolicy(plan, CUFFT_WORKAREA_MINIMAL, &bytes));
  show("none needed", cufftExecR2C(plan, data, spectrum));
  SUCCEED(cufftDestroy(plan));
}

void show_missing_padding() {
  float* data = nullptr;
  cufftHandle plan = 0;
  CHECK(cudaMalloc(&data, 8 * sizeof(float)));
  SUCCEED(cufftPlan1d(&plan, 8, CUFFT_R2C, 1));
  SUCCEED(cufftExecR2C(plan, data, reinterpret_cast<float2*>(data)));
  show("in place without padding", cudaGetErrorName(cudaDeviceSynchronize()));
}

}  // namespace

void show_simulator() {
  std::cout << std::unitbuf;
  show_races();
  show_refusals();
  show_missing_padding();
}
