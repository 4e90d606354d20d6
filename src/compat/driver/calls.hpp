// What all calls of the driver API share. Each is made from the runtime's, in whichever dialect has it.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <new>
#include <type_traits>

namespace polygpu::port::driver {

/// Ends a call. Only run() catches it.
struct Failure {
  CUresult result;
};

CUresult result_of(cudaError_t error);

inline void require(bool condition, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Failure{otherwise};
}

inline void check(cudaError_t error) { require(error == cudaSuccess, result_of(error)); }

template <class T>
T& output(T* place) {
  require(place != nullptr);
  return *place;
}

/// Runs the body of a call, which returns the runtime's error or nothing. The driver API has no last error,
/// so it must not leave one for cudaGetLastError().
template <class Body>
CUresult run(Body body) noexcept {
  const bool had_error = cudaPeekAtLastError() != cudaSuccess;
  CUresult result = CUDA_SUCCESS;
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
    } else {
      result = result_of(body());
    }
  } catch (const Failure& failure) {
    result = failure.result;
  } catch (const std::bad_alloc&) {
    result = CUDA_ERROR_OUT_OF_MEMORY;
  }
  if (!had_error) static_cast<void>(cudaGetLastError());
  return result;
}

inline void require_device(CUdevice device) {
  int count = 0;
  check(cudaGetDeviceCount(&count));
  require(device >= 0 && device < count, CUDA_ERROR_INVALID_DEVICE);
}

inline void* pointer_of(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}
inline CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// Before ROCm 6.4, HIP has no handle for the legacy stream but null.
inline cudaStream_t runtime_stream(CUstream stream) { return stream == CU_STREAM_LEGACY ? nullptr : stream; }

}  // namespace polygpu::port::driver
