// How the calls for arrays, textures and surfaces report their failures.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <new>

#ifdef POLYGPU_PORT_ON_SIM
#include "sim/library_errors.hpp"
#endif

namespace polygpu::port::textures {

/// Ends a call. Only run() catches it.
struct Failure {
  cudaError_t error;
  const char* cause;  ///< Null where the error says enough.
};

inline void require(bool condition, const char* cause = nullptr,
                    cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) throw Failure{otherwise, cause};
}

/// For the target's calls. Those of CUDA's dialect would keep an error that HIP code could not clear.
inline void check(cudaError_t error) { require(error == cudaSuccess, nullptr, error); }

template <class T>
T& required(T* argument) {
  require(argument != nullptr);
  return *argument;
}

inline cudaError_t report([[maybe_unused]] const char* call, Failure failure) {
#ifdef POLYGPU_PORT_ON_SIM
  if (failure.cause != nullptr) std::fprintf(stderr, "polygpu: %s: %s\n", call, failure.cause);
  sim::set_last_error(failure.error);
  return failure.error;
#else
  return keep_error(failure.error);
#endif
}

template <class Body>
cudaError_t run(const char* call, Body body) noexcept try {
#ifdef POLYGPU_PORT_ON_HIP
  static_cast<void>(cudaPeekAtLastError());  // saves it from HIP's next call
#endif
  body();
  return cudaSuccess;
} catch (const Failure& failure) {
  return report(call, failure);
} catch (const std::bad_alloc&) {
  return report(call, {cudaErrorMemoryAllocation, nullptr});
}

inline int current_device() {
  int device = 0;
  check(POLYGPU_PORT_NAME(GetDevice)(&device));
  return device;
}

inline void require_device(int device) {
  int count = 0;
  check(POLYGPU_PORT_NAME(GetDeviceCount)(&count));
  require(device >= 0 && device < count, nullptr, cudaErrorInvalidDevice);
}

}  // namespace polygpu::port::textures
