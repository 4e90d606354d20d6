// What Thrust, CUB and libcu++ need of the simulator beyond CUDA's headers. The rewriter includes it for
// them.
#pragma once

#include <polygpu/port/linear_textures.hpp>
#include <polygpu/ptx/barriers.hpp>
#include <polygpu/ptx/warps_of_32.hpp>

inline void __barrier_sync_count(unsigned number, unsigned threads) {
  polygpu::port::ptx::wait_at_barrier(number, threads);
}

// Their headers name these. The compiler complains unless the code that does is never used.
#define POLYGPU_OF_CLUSTERS [[gnu::error("clusters of blocks are not supported on the sim backend")]]
POLYGPU_OF_CLUSTERS dim3 __clusterDim() noexcept;
POLYGPU_OF_CLUSTERS dim3 __clusterGridDimInClusters() noexcept;
POLYGPU_OF_CLUSTERS dim3 __clusterIdx() noexcept;
POLYGPU_OF_CLUSTERS dim3 __clusterRelativeBlockIdx() noexcept;
POLYGPU_OF_CLUSTERS unsigned __clusterRelativeBlockRank() noexcept;
POLYGPU_OF_CLUSTERS unsigned __clusterSizeInBlocks() noexcept;
#undef POLYGPU_OF_CLUSTERS
