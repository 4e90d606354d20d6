/* Runs the module that its argument names. */
#include <cuda.h>
#include <nvrtc.h>

int main(int count, char** arguments) {
  CUcontext context = NULL;
  CUmodule module = NULL;
  CUfunction scale = NULL;
  CUdeviceptr variable = 0;
  int factor = 7, result = 0, major = 0, minor = 0;
  void* parameters[] = {&factor};
  return count != 2 || nvrtcVersion(&major, &minor) || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
         cuCtxSetCurrent(context) || cuModuleLoad(&module, arguments[1]) ||
         cuModuleGetFunction(&scale, module, "scale") ||
         cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL) ||
         cuModuleGetGlobal(&variable, NULL, module, "result") ||
         cuMemcpyDtoH(&result, variable, sizeof result) || result != 42;
}
