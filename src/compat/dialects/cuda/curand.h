#pragma once

#include <cuda_runtime.h>
#include <library_types.h>

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/port/rand.hpp>
#else
#include <hiprand/hiprand.h>

#include <polygpu/port/rand_on_hip.hpp>

#if HIP_VERSION_MAJOR >= 6
inline curandStatus_t curandGetScrambleConstants32(unsigned** constants) {
  return hiprandGetScrambleConstants32(const_cast<const unsigned**>(constants));
}

inline curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
  return hiprandGetScrambleConstants64(const_cast<const unsigned long long**>(constants));
}
#endif
#endif

#define CURAND_H_
#define CURANDAPI
#define CURAND_VER_MAJOR 10
#define CURAND_VER_MINOR 3
#define CURAND_VER_PATCH 1
#define CURAND_VER_BUILD 50
#define CURAND_VERSION 10301

inline curandStatus_t curandGetVersion(int* version) {
  if (version == nullptr) return CURAND_STATUS_OUT_OF_RANGE;
  *version = CURAND_VERSION;
  return CURAND_STATUS_SUCCESS;
}

inline curandStatus_t curandGetProperty(libraryPropertyType part, int* value) {
  if (value == nullptr) return CURAND_STATUS_OUT_OF_RANGE;
  switch (part) {
    case MAJOR_VERSION: *value = CURAND_VER_MAJOR; return CURAND_STATUS_SUCCESS;
    case MINOR_VERSION: *value = CURAND_VER_MINOR; return CURAND_STATUS_SUCCESS;
    case PATCH_LEVEL: *value = CURAND_VER_PATCH; return CURAND_STATUS_SUCCESS;
  }
  return CURAND_STATUS_OUT_OF_RANGE;
}
