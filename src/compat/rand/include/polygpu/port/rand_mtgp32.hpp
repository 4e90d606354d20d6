// MTGP32, from Saito and Matsumoto, "Variants of Mersenne Twister suitable for graphic processors" (2013). A
// block of up to 256 threads shares a state, and each call makes one number for each of them.
#pragma once

#include <polygpu/port/rand_engines.hpp>

struct mtgp32_params_fast {
  int mexp, pos, sh1, sh2;
  unsigned tbl[16], tmp_tbl[16], flt_tmp_tbl[16];
  unsigned mask;
  unsigned char poly_sha1[21];
};

/// All sets of parameters, in device memory.
struct mtgp32_kernel_params {
  unsigned pos_tbl[200];
  unsigned param_tbl[200][16], temper_tbl[200][16], single_temper_tbl[200][16];
  unsigned sh1_tbl[200], sh2_tbl[200];
  unsigned mask[1];
};

struct curandStateMtgp32 {
  unsigned s[1024];  ///< A ring, in which the 351 words from `offset` on are the state.
  int offset;
  int pIdx;  ///< Which set of parameters is this state's.
  mtgp32_kernel_params* k;
};

using mtgp32_params_fast_t = mtgp32_params_fast;
using mtgp32_kernel_params_t = mtgp32_kernel_params;
using curandStateMtgp32_t = curandStateMtgp32;

namespace polygpu::port::random_numbers {

inline constexpr unsigned mtgp_words = 351, mtgp_ring_mask = 1023;

/// The number that is `ahead` places after the next. It extends the ring, and leaves `offset` to the caller.
POLYGPU_RAND_FUNCTION unsigned mtgp_number(curandStateMtgp32* state, unsigned ahead) {
  const mtgp32_kernel_params& sets = *state->k;
  const int set = state->pIdx;
  const unsigned first = static_cast<unsigned>(state->offset) + ahead;
  const unsigned middle = first + sets.pos_tbl[set];
  unsigned word = (state->s[first & mtgp_ring_mask] & sets.mask[0]) ^ state->s[(first + 1) & mtgp_ring_mask];
  word ^= word << sets.sh1_tbl[set] ^ state->s[middle & mtgp_ring_mask] >> sets.sh2_tbl[set];
  word ^= sets.param_tbl[set][word & 15];
  state->s[(first + mtgp_words) & mtgp_ring_mask] = word;

  const unsigned tempering = state->s[(middle - 1) & mtgp_ring_mask];
  return word ^ sets.temper_tbl[set][(tempering ^ tempering >> 8 ^ tempering >> 16 ^ tempering >> 24) & 15];
}

POLYGPU_RAND_FUNCTION void mtgp_advance(curandStateMtgp32* state, unsigned count) {
  state->offset = static_cast<int>((static_cast<unsigned>(state->offset) + count) & mtgp_ring_mask);
}

#ifdef POLYGPU_DEVICE_SOURCE
static inline __device__ unsigned mtgp_draw_together(curandStateMtgp32* state, unsigned thread,
                                                     unsigned threads) {
  const unsigned number = mtgp_number(state, thread);
  __syncthreads();
  if (thread == 0) mtgp_advance(state, threads);
  __syncthreads();
  return number;
}

static inline __device__ float between_one_and_two(unsigned bits) {
  return __uint_as_float(0x3f800000 | bits >> 9);
}
#endif

}  // namespace polygpu::port::random_numbers

namespace polygpu::port::rand {

extern mtgp32_params_fast mtgp32dc_params_fast_11213[200];
inline constexpr int mtgpdc_params_11213_num = 200;

curandStatus_t curandMakeMTGP32Constants(const mtgp32_params_fast* sets, mtgp32_kernel_params* on_device);
curandStatus_t curandMakeMTGP32KernelState(curandStateMtgp32* states, const mtgp32_params_fast* sets,
                                           mtgp32_kernel_params* on_device, int count,
                                           unsigned long long seed);

#ifdef POLYGPU_DEVICE_SOURCE
static inline __device__ unsigned curand(curandStateMtgp32* state) {
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  return random_numbers::mtgp_draw_together(state, thread, blockDim.x * blockDim.y * blockDim.z);
}

static inline __device__ unsigned curand_mtgp32_specific(curandStateMtgp32* state, unsigned char thread,
                                                         unsigned char threads) {
  return random_numbers::mtgp_draw_together(state, thread, threads);
}

static inline __device__ float curand_mtgp32_single(curandStateMtgp32* state) {
  return random_numbers::between_one_and_two(curand(state));
}

static inline __device__ float curand_mtgp32_single_specific(curandStateMtgp32* state, unsigned char thread,
                                                             unsigned char threads) {
  return random_numbers::between_one_and_two(curand_mtgp32_specific(state, thread, threads));
}
#endif

}  // namespace polygpu::port::rand
