#pragma once

#include <curand.h>

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/port/rand_distributions.hpp>
#else
#include <hiprand/hiprand_kernel.h>

#include <polygpu/port/rand_kernel_on_hip.hpp>
#include <polygpu/port/rand_philox.hpp>

// In cuRAND these are the same type as curandState.
#undef curandStateXORWOW
#undef curandStateXORWOW_t
#define curandStateXORWOW hiprandState
#define curandStateXORWOW_t hiprandState_t

template <class State>
__device__ unsigned curand(State* state) {
  return hiprand(state);
}

#if HIP_VERSION_MAJOR >= 6
inline __device__ unsigned long long curand(curandStateSobol64* state) { return hiprand_long_long(state); }
inline __device__ unsigned long long curand(curandStateScrambledSobol64* state) {
  return hiprand_long_long(state);
}
#endif
#endif

#define CURAND_KERNEL_H_
#define CURAND_NUM_MTGP32_PARAMS 200
#define CURAND_2POW32 4294967296.0F
#define CURAND_2POW32_DOUBLE 4294967296.0
#define CURAND_2POW32_INV (1 / CURAND_2POW32)
#define CURAND_2POW32_INV_DOUBLE (1 / CURAND_2POW32_DOUBLE)
#define CURAND_2POW53_INV_DOUBLE (1 / 9007199254740992.0)
#define CURAND_2PI 6.2831855F
#define CURAND_2PI_DOUBLE 6.283185307179586
#define CURAND_PI_DOUBLE 3.141592653589793
#define CURAND_2POW32_INV_2PI (CURAND_2POW32_INV * CURAND_2PI)
