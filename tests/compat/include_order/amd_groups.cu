// AMD's cooperative groups in a CUDA file, where they call our warp functions.
#include "amd_headers.hpp"

#if HIP_VERSION_MAJOR >= 7
__global__ void vote(unsigned long long* out) {
  const auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  *out = tile.ballot(*out != 0) + tile.match_any(*out) + cooperative_groups::coalesced_threads().ballot(1);
}
#endif
