// How cuFFT's calls report their failures.
#pragma once

#include <polygpu/port/fft_xt.hpp>

#include <cstdio>
#include <new>

namespace polygpu::port::fft {

/// Ends a call. Only run() catches it.
struct Failure {
  cufftResult result;
  const char* cause;  ///< Null where the result says enough.
};

inline void require(bool condition, cufftResult otherwise, const char* cause = nullptr) {
  if (!condition) throw Failure{otherwise, cause};
}

template <class T>
T& output(T* place) {
  require(place != nullptr, CUFFT_INVALID_VALUE);
  return *place;
}

template <class Body>
cufftResult run(const char* routine, Body body) noexcept try {
  body();
  return CUFFT_SUCCESS;
} catch (const Failure& failure) {
  if (failure.cause != nullptr) std::fprintf(stderr, "polygpu: %s: %s\n", routine, failure.cause);
  return failure.result;
} catch (const std::bad_alloc&) {
  return CUFFT_ALLOC_FAILED;
}

}  // namespace polygpu::port::fft
