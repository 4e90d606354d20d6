// Copies from global to shared memory that go on while the thread does. They are PTX's cp.async.
#pragma once

#include <cuda_awbarrier_primitives.h>

#ifdef POLYGPU_DEVICE_SOURCE
#include <polygpu/ptx/async_copies.hpp>

/// The last `zeros` bytes are not read, but set to 0.
POLYGPU_PTX_INLINED void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  namespace ptx = polygpu::port::ptx;
  ptx::platform::require(
      (bytes == 4 || bytes == 8 || bytes == 16) && zeros <= bytes,
      "__pipeline_memcpy_async copies 4, 8 or 16 bytes, and fills no more than those with zeros");
  const size_t in_shared = __cvta_generic_to_shared(to);
#ifdef POLYGPU_PORT_ON_SIM
  ptx::platform::require(in_shared != 0, "__pipeline_memcpy_async copies only to shared memory");
#endif
  ptx::start_copy<ptx::Space::shared>(in_shared, __cvta_generic_to_global(from), static_cast<ptx::u32>(bytes),
                                      static_cast<ptx::u32>(bytes - zeros));
}

__device__ inline void __pipeline_commit() { polygpu::port::ptx::commit_copies(); }

/// Waits for all committed batches but the newest `left`, of which CUDA allows 8.
POLYGPU_PTX_INLINED void __pipeline_wait_prior(size_t left) {
  polygpu::port::ptx::wait_for_copies(left < 8 ? static_cast<int>(left) : 8);
}

/// The barrier's phase does not end before the thread's copies have.
POLYGPU_PTX_INLINED void __pipeline_arrive_on(__mbarrier_t* barrier) {
  polygpu::port::ptx::arrive_after_copies<false, polygpu::port::ptx::Space::generic>(
      __cvta_generic_to_global(barrier));
}
#endif
