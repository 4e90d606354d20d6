// What Thrust, CUB and libcu++ need of the simulator beyond CUDA's headers. The rewriter includes it for
// them.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/ptx/barriers.hpp>
#include <polygpu/ptx/warps_of_32.hpp>

// CUB finds our NVTX, and a range in each of its algorithms would make every file slower to compile.
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

#if __has_include(<cuda/std/__cccl/version.h>)
#include <cuda/std/__cccl/version.h>
#endif
#if defined(CCCL_VERSION) && CCCL_VERSION >= 3005000
#warning "this release of Thrust, CUB and libcu++ is newer than any that the simulator has been tried with"
#endif

namespace polygpu::port {

/// The running thread has read the clock only to decide how long to sleep.
POLYGPU_SIM_UNCHECKED inline void note_no_time_limit() { sim::has_done_more_than_wait = false; }

[[noreturn]] inline void refuse_dynamic_parallelism() {
  sim::print("polygpu: dynamic parallelism is not supported on the sim backend\n");
  __trap();
}

}  // namespace polygpu::port

inline constexpr auto cudaErrorApiFailureBase = cudaError_t{10000};

inline void __barrier_sync_count(unsigned number, unsigned threads) {
  polygpu::port::ptx::wait_at_barrier(number, threads);
}

// libcu++ names these. The compiler complains unless the code that does is never used.
#define POLYGPU_OF_CLUSTERS [[gnu::error("clusters of blocks are not supported on the sim backend")]]
POLYGPU_OF_CLUSTERS dim3 __clusterDim() noexcept;
POLYGPU_OF_CLUSTERS dim3 __clusterGridDimInClusters() noexcept;
POLYGPU_OF_CLUSTERS dim3 __clusterIdx() noexcept;
POLYGPU_OF_CLUSTERS dim3 __clusterRelativeBlockIdx() noexcept;
POLYGPU_OF_CLUSTERS unsigned __clusterRelativeBlockRank() noexcept;
POLYGPU_OF_CLUSTERS unsigned __clusterSizeInBlocks() noexcept;
#undef POLYGPU_OF_CLUSTERS

// Older Thrust has these in the device's side of functions that only the host calls, so they must link.
inline void* cudaGetParameterBuffer(std::size_t, std::size_t) { polygpu::port::refuse_dynamic_parallelism(); }
inline cudaError_t cudaLaunchDevice(void*, void*, dim3, dim3, unsigned, cudaStream_t) {
  polygpu::port::refuse_dynamic_parallelism();
}
inline cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance() {
  polygpu::port::refuse_dynamic_parallelism();
}
