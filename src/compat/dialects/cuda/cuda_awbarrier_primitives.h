// A barrier in shared memory at which arriving and waiting are two steps. It is PTX's mbarrier.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>

using __mbarrier_t = uint64_t;
using __mbarrier_token_t = uint64_t;

#ifdef POLYGPU_DEVICE_SOURCE
#include <polygpu/port/split_barrier.hpp>

__host__ __device__ constexpr uint32_t __mbarrier_maximum_count() { return (1U << 14) - 1; }

POLYGPU_PTX_INLINED void __mbarrier_init(__mbarrier_t* barrier, uint32_t expected) {
  polygpu::port::ptx::platform::require(__isShared(barrier) != 0, "an mbarrier must be in shared memory");
  polygpu::port::split_barrier::start(barrier, expected);
}

__device__ inline void __mbarrier_inval(__mbarrier_t*) {}

POLYGPU_PTX_INLINED __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) {
  return polygpu::port::split_barrier::count_down(barrier, {.arrivals = 1});
}

POLYGPU_PTX_INLINED __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  return polygpu::port::split_barrier::count_down(barrier, {.arrivals = 1, .drops = true});
}

__device__ inline uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token) {
  return polygpu::port::ptx::mbarrier_pending_count(
      __builtin_bit_cast(polygpu::port::ptx::MemoryBarrier, token));
}

POLYGPU_PTX_INLINED bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  return polygpu::port::split_barrier::has_ended(barrier, token);
}

POLYGPU_PTX_INLINED bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  return polygpu::port::split_barrier::has_ended(barrier, parity);
}

// These two may return before their time is up, and here they do so at once.

POLYGPU_PTX_INLINED bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token,
                                             uint32_t /*nanoseconds*/) {
  return __mbarrier_test_wait(barrier, token);
}

POLYGPU_PTX_INLINED bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity,
                                                    uint32_t /*nanoseconds*/) {
  return __mbarrier_test_wait_parity(barrier, parity);
}
#endif
