#pragma once

#ifdef POLYGPU_PORT_ON_HIP
#error "This code needs hipRAND. Install ROCm's hiprand-dev, or Debian's libhiprand-dev."
#include <hiprand/is_not_installed>  // This stops the compiler, before each use adds an error.
#else
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
// HIP's headers come first, since the first decides which vector types a file gets.
#include <curand.h>

#include <cstdio>
#include <polygpu/port/rand_on_cuda.hpp>

#define HIPRAND_H_
#define HIPRANDAPI
#define HIPRAND_VERSION 201100
#define HIPRAND_STATUS_NOT_IMPLEMENTED (static_cast<curandStatus_t>(1000))

inline hiprandStatus_t hiprandGetVersion(int* version) {
  if (version == nullptr) return HIPRAND_STATUS_OUT_OF_RANGE;
  *version = HIPRAND_VERSION;
  return HIPRAND_STATUS_SUCCESS;
}

inline hiprandStatus_t hiprandGetScrambleConstants32(const unsigned** constants) {
  return curandGetScrambleConstants32(const_cast<unsigned**>(constants));
}

inline hiprandStatus_t hiprandGetScrambleConstants64(const unsigned long long** constants) {
  return curandGetScrambleConstants64(const_cast<unsigned long long**>(constants));
}

// clang-format off
#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/port/rand_narrow.hpp>
#define POLYGPU_ONLY_IN_HIPRAND(call) return polygpu::port::random_numbers::call
#else
#define POLYGPU_ONLY_IN_HIPRAND(call) \
  std::fprintf(stderr, "polygpu: %s: cuRAND makes no numbers of 8 or 16 bits\n", __func__); \
  return HIPRAND_STATUS_NOT_IMPLEMENTED
#endif
// clang-format on

inline hiprandStatus_t hiprandGenerateChar(hiprandGenerator_t generator, unsigned char* output,
                                           size_t count) {
  POLYGPU_ONLY_IN_HIPRAND(generate_chars(generator, output, count));
}

inline hiprandStatus_t hiprandGenerateShort(hiprandGenerator_t generator, unsigned short* output,
                                            size_t count) {
  POLYGPU_ONLY_IN_HIPRAND(generate_shorts(generator, output, count));
}

inline hiprandStatus_t hiprandGenerateUniformHalf(hiprandGenerator_t generator, __half* output,
                                                  size_t count) {
  POLYGPU_ONLY_IN_HIPRAND(
      generate_uniform_halves(generator, reinterpret_cast<polygpu::Half*>(output), count));
}

inline hiprandStatus_t hiprandGenerateNormalHalf(hiprandGenerator_t generator, __half* output, size_t count,
                                                 __half mean, __half stddev) {
  POLYGPU_ONLY_IN_HIPRAND(generate_normal_halves(generator, reinterpret_cast<polygpu::Half*>(output), count,
                                                 __half2float(mean), __half2float(stddev)));
}

inline hiprandStatus_t hiprandGenerateLogNormalHalf(hiprandGenerator_t generator, __half* output,
                                                    size_t count, __half mean, __half stddev) {
  POLYGPU_ONLY_IN_HIPRAND(generate_log_normal_halves(generator, reinterpret_cast<polygpu::Half*>(output),
                                                     count, __half2float(mean), __half2float(stddev)));
}

#undef POLYGPU_ONLY_IN_HIPRAND
#endif
