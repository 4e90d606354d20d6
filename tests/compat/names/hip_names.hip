// Uses each of HIP's names that carry over.
#define HIPBLAS_V2  // hipBLAS 2 then takes the types that hipBLAS 3 does
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>
#ifdef POLYGPU_PORT_HAS_COLLECTIVES
#include <rccl/rccl.h>
#endif

#include <cstring>

// ROCm 5.2 cannot name the legacy stream when each thread has a default stream, as the manual says.
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM) && HIP_VERSION < 50300000
#define hipStreamLegacy nullptr
#endif

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace hip_declared {
#include "hip_declared.inc"
}  // namespace hip_declared

namespace hip_names {

using Half = hipblasHalf;
constexpr hipDataType real = HIP_R_32F;

#define NAME(in_cuda, in_hip) hip##in_hip
#define IN_CUDA(...)
#define IN_HIP(...) __VA_ARGS__
#define BLAS(name) hipblas##name
#define BLAS_CONSTANT(name) HIPBLAS_##name
#include "uses.inc"

void call_hip_only(hipDevice_t device, hipDeviceptr_t memory, void* host, hipStream_t stream) {
  char name[8];
  std::size_t bytes = 0;
  int number = 0;
  hipUUID uuid;
  use(hipInit(0), hipDeviceGet(&device, 0), hipDeviceGetName(name, sizeof name, device));
  use(hipDeviceTotalMem(&bytes, device), hipDeviceComputeCapability(&number, &number, device));
  use(hipHostMalloc(&host, 1, hipHostMallocCoherent),
      hipMemcpyWithStream(host, host, 1, hipMemcpyDefault, stream));
  use(hipMemcpyHtoD(memory, host, 1), hipMemcpyHtoDAsync(memory, host, 1, stream));
  use(hipMemcpyDtoH(host, memory, 1), hipMemcpyDtoHAsync(host, memory, 1, stream));
  use(hipMemcpyDtoD(memory, memory, 1), hipMemcpyDtoDAsync(memory, memory, 1, stream));
  use(hipMemsetD8(memory, 0, 1), hipMemsetD8Async(memory, 0, 1, stream));
  use(hipMemsetD16(memory, 0, 1), hipMemsetD16Async(memory, 0, 1, stream));
  use(hipMemsetD32(memory, 0, 1), hipMemsetD32Async(memory, 0, 1, stream));
  use(hipDeviceGetUuid(&uuid, device), hipMemAllocPitch(&memory, &bytes, 1, 1, 4));
  use(hipblasStatusToString(HIPBLAS_STATUS_SUCCESS));
  hipLaunchKernelGGL(kernel, 1, 1, 0, stream, 0);
}

}  // namespace hip_names

bool hip_names_its_errors() {
  return std::strstr(hipGetErrorName(hipErrorNotReady), "ErrorNotReady") != nullptr;
}
