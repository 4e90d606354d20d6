// Calls each warp function with each kind of mask. ROCm's own would refuse all but the last.
#pragma once

template <class Mask, class T>
__device__ T shuffled(Mask mask, T value) {
  return __shfl_sync(
      mask, __shfl_up_sync(mask, __shfl_down_sync(mask, __shfl_xor_sync(mask, value, 1), 1), 1U), 0, 8);
}

template <class Mask>
__device__ void use_mask(Mask mask, int* out) {
  struct Triple {
    int x, y, z;
  };
  const auto bits = static_cast<unsigned>(*out);
  __syncwarp(mask);
  *out += shuffled(mask, *out) + shuffled(mask, 0.5) + shuffled(mask, 'a') + shuffled(mask, Triple{}).z;
  *out += __half2float(shuffled(mask, __float2half(1))) + __low2float(shuffled(mask, __float2half2_rn(1)));
  *out += __bfloat162float(shuffled(mask, __float2bfloat16(1)));
  *out +=
      __ballot_sync(mask, *out) + __any_sync(mask, *out) + __all_sync(mask, true) + __uni_sync(mask, *out);
  *out += __match_any_sync(mask, *out) + __match_all_sync(mask, *out, out + 1);
  *out += __reduce_add_sync(mask, *out) + __reduce_min_sync(mask, bits) + __reduce_max_sync(mask, *out);
  *out += __reduce_and_sync(mask, bits) + __reduce_or_sync(mask, bits) + __reduce_xor_sync(mask, bits);
}

__global__ void use_masks(int* out) {
  use_mask(0xffffffff, out);
  use_mask(-1, out);
  use_mask(__activemask(), out);
  __syncwarp();
  *out += cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block()).shfl(*out, 0);
}
