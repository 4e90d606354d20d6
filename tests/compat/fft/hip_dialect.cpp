#include <hipfft/hipfft.h>
#include <hipfft/hipfftXt.h>

#include <cstdio>

void show_hip_dialect() {
  hipfftComplex values[4] = {{0, 0}, {1, 0}, {0, 0}, {0, 0}};
  hipfftComplex* data = nullptr;
  hipfftHandle plan = nullptr;
  long long length = 4;
  size_t bytes = 0;
  int major = 0;
  const bool was_null = plan == nullptr;
  const bool has_worked = hipMalloc(&data, sizeof values) == hipSuccess &&
                          hipMemcpy(data, values, sizeof values, hipMemcpyHostToDevice) == hipSuccess &&
                          hipfftGetProperty(HIPFFT_MAJOR_VERSION, &major) == HIPFFT_SUCCESS &&
                          hipfftCreate(&plan) == HIPFFT_SUCCESS &&
                          hipfftXtMakePlanMany(plan, 1, &length, nullptr, 1, 0, HIP_C_32F, nullptr, 1, 0,
                                               HIP_C_32F, 1, &bytes, HIP_C_32F) == HIPFFT_SUCCESS &&
                          hipfftExecC2C(plan, data, data, HIPFFT_BACKWARD) == HIPFFT_SUCCESS &&
                          hipMemcpy(values, data, sizeof values, hipMemcpyDeviceToHost) == hipSuccess &&
                          plan != nullptr && hipfftDestroy(plan) == HIPFFT_SUCCESS &&
                          hipFree(data) == hipSuccess;
  std::printf("in HIP's dialect: %d %d", was_null, has_worked);
  for (const hipfftComplex& value : values)
    std::printf(" (%d %d)", static_cast<int>(value.x), static_cast<int>(value.y));
  std::puts("");
}
