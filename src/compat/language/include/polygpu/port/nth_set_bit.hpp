// What CUDA's __fns and HIP's __fns64 have in common.
#pragma once

#include <cstdint>

namespace polygpu::port {

/// The place of the `offset`th set bit from `base` on: upward, or downward if `offset` is negative. An
/// `offset` of 0 asks for the bit at `base` itself. All ones if there is none.
__host__ __device__ inline unsigned nth_set_bit(std::uint64_t mask, unsigned base, int offset) {
  constexpr unsigned none = ~0U;
  if (offset == 0) return base < 64 && (mask >> base & 1) != 0 ? base : none;
  const int step = offset < 0 ? -1 : 1;
  for (unsigned place = base; place < 64; place += static_cast<unsigned>(step)) {
    if ((mask >> place & 1) != 0) offset -= step;
    if (offset == 0) return place;
  }
  return none;
}

}  // namespace polygpu::port
