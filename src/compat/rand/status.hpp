// How the library's calls come by their status.
#pragma once

#include <cstdio>
#include <new>
#include <polygpu/port/rand.hpp>

namespace polygpu::port::random_numbers {

/// For what cuRAND would accept, or crash on.
inline curandStatus refuse(const char* routine, const char* cause, curandStatus status) {
  std::fprintf(stderr, "polygpu: %s: %s\n", routine, cause);
  return status;
}

inline curandStatus refuse_null(const char* routine) {
  return refuse(routine, "the pointer for the result is null", CURAND_STATUS_OUT_OF_RANGE);
}

template <class Body>
curandStatus without_exceptions(Body body) try {
  return body();
} catch (const std::bad_alloc&) {
  return CURAND_STATUS_ALLOCATION_FAILED;
}

template <class T>
curandStatus upload(T* on_device, const T* on_host, std::size_t count) {
  const cudaError_t error = cudaMemcpy(on_device, on_host, count * sizeof(T), cudaMemcpyHostToDevice);
  return error == cudaSuccess ? CURAND_STATUS_SUCCESS : CURAND_STATUS_INITIALIZATION_FAILED;
}

}  // namespace polygpu::port::random_numbers
