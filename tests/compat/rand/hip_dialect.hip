// The same library under hipRAND's names, and the calls that only hipRAND has.
#include <hiprand/hiprand_kernel.h>

#include "checks.hpp"

namespace {

constexpr int samples = 1024;

__global__ void draw_normals(struct hiprandState* states, float* normals) {
  hiprandState_t* const state = &states[threadIdx.x];
  hiprand_init(7, 0, 0, state);
  skipahead_subsequence(threadIdx.x, state);
  hiprandState_t direct;
  hiprand_init(7, threadIdx.x, 0, &direct);
  normals[threadIdx.x] = hiprand(state) == hiprand(&direct) ? hiprand_normal(state) : NAN;
}

bool makes_narrow_numbers(hiprandGenerator_t generator) {
  const Results<unsigned char> bytes(samples);
  const hiprandStatus_t status = hiprandGenerateChar(generator, bytes, samples);
#if defined(POLYGPU_PORT_ON_SIM) || defined(POLYGPU_PORT_ON_HIP)
  const Results<unsigned short> shorts(samples);
  const Results<__half> halves(samples);
  const auto widened = [&](hiprandStatus_t of_call) {
    SUCCEED(of_call);
    std::vector<float> floats;
    for (const __half value : download(halves.data(), samples)) floats.push_back(__half2float(value));
    return floats;
  };
  SUCCEED(status);
  SUCCEED(hiprandGenerateShort(generator, shorts, samples));
  const __half zero = __float2half(0), one_half = __float2half(0.5F);
  return has_moments(download(bytes.data(), samples), 127.5, 0x1p16 / 12) &&
         has_moments(download(shorts.data(), samples), 32767.5, 0x1p32 / 12) &&
         has_moments(widened(hiprandGenerateUniformHalf(generator, halves, samples)), 0.5, 1.0 / 12) &&
         has_moments(widened(hiprandGenerateNormalHalf(generator, halves, samples, zero, one_half)), 0,
                     0.25) &&
         has_moments(widened(hiprandGenerateLogNormalHalf(generator, halves, samples, zero, one_half)),
                     std::exp(0.125), std::expm1(0.25) * std::exp(0.25));
#else
  return status == HIPRAND_STATUS_NOT_IMPLEMENTED;
#endif
}

}  // namespace

void show_hip_dialect() {
  const Results<hiprandState> states(samples);
  const Results<float> in_kernel(samples), from_host(samples);
  draw_normals<<<1, samples>>>(states, in_kernel);

  hiprandGenerator_t generator = nullptr;
  const unsigned* constants = nullptr;
  SUCCEED(hiprandCreateGenerator(&generator, HIPRAND_RNG_PSEUDO_PHILOX4_32_10));
  SUCCEED(hiprandSetPseudoRandomGeneratorSeed(generator, 7));
  SUCCEED(hiprandGenerateNormal(generator, from_host, samples, 2, 3));
  SUCCEED(hiprandGetScrambleConstants32(&constants));
  show("in HIP's dialect", has_moments(download(in_kernel.data(), samples), 0, 1),
       has_moments(download(from_host.data(), samples), 2, 9), constants[0] != constants[1],
       makes_narrow_numbers(generator));
  SUCCEED(hiprandDestroyGenerator(generator));
}
