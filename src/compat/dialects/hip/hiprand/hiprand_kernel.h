#pragma once

#include <hiprand/hiprand.h>

#ifndef POLYGPU_PORT_ON_HIP
#include <curand_kernel.h>

#include <polygpu/port/rand_kernel_on_cuda.hpp>

// Programs may write `struct hiprandState`, and curandState is only an alias.
#undef hiprandState
#define hiprandState curandStateXORWOW

#define HIPRAND_KERNEL_H_
#define HIPRAND_XORWOW_DEFAULT_SEED 0ULL
#define HIPRAND_MRG32K3A_DEFAULT_SEED 12345ULL
#define HIPRAND_PHILOX4x32_DEFAULT_SEED 0ULL
#define HIPRAND_MTGP32_DEFAULT_SEED 0ULL
#define HIPRAND_MT19937_DEFAULT_SEED 0ULL

template <class State>
static inline __device__ unsigned hiprand(State* state) {
  return static_cast<unsigned>(curand(state));
}

template <class State>
static inline __device__ unsigned long long hiprand_long_long(State* state) {
  return curand(state);
}

static inline __device__ void skipahead_subsequence(unsigned long long count, hiprandStateXORWOW* state) {
  skipahead_sequence(count, state);
}

static inline __device__ void skipahead_subsequence(unsigned long long count,
                                                    hiprandStatePhilox4_32_10* state) {
  skipahead_sequence(count, state);
}

#ifdef __CUDACC__
/// All threads of a block call it.
static inline __device__ void hiprand_mtgp32_block_copy(const hiprandStateMtgp32* from,
                                                        hiprandStateMtgp32* to) {
  __syncthreads();
  if (threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0) *to = *from;
  __syncthreads();
}

static inline __device__ void hiprand_mtgp32_set_params(hiprandStateMtgp32* state,
                                                        mtgp32_kernel_params_t* sets) {
  state->k = sets;
}
#endif
#endif
