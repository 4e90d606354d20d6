// Runs the module that its argument names.
#include <hip/hip_runtime.h>

#include <array>

int main(int count, char** arguments) {
  hipModule_t module = nullptr;
  hipFunction_t scale = nullptr;
  hipDeviceptr_t variable{};
  size_t bytes = 0;
  int factor = 7, result = 0;
  std::array<void*, 1> parameters{&factor};
  const bool has_run =
      count == 2 && hipFree(nullptr) == hipSuccess && hipModuleLoad(&module, arguments[1]) == hipSuccess &&
      hipModuleGetFunction(&scale, module, "scale") == hipSuccess &&
      hipModuleLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters.data(), nullptr) == hipSuccess &&
      hipModuleGetGlobal(&variable, &bytes, module, "result") == hipSuccess &&
      hipMemcpyDtoH(&result, variable, bytes) == hipSuccess;
  return has_run && result == 42 ? 0 : 1;
}
