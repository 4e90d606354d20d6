// AMD's matrix cores: MFMA from CDNA 2 on, and the WMMA of RDNA 3 and 4, which has no doubles. The
// simulator's matrix_cores.hpp says what each function is for.
#pragma once

#include <polygpu/backend/tile_layouts.hpp>

namespace polygpu::detail::tiles {

#if defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || \
    defined(__gfx950__) || defined(__gfx9_4_generic__)
inline constexpr LaneLayout<Half> layout_of_target{Cores::cdna, 64};
#elif defined(__GFX11__)
inline constexpr LaneLayout<Half> layout_of_target{Cores::rdna3, 32};
#elif defined(__gfx1200__) || defined(__gfx1201__) || defined(__gfx12_generic__)
inline constexpr LaneLayout<Half> layout_of_target{Cores::rdna4, 32};
#elif defined(__gfx803__) || defined(__gfx900__) || defined(__gfx906__) || defined(__gfx908__) || \
    defined(__GFX8__) || defined(__GFX9__)
inline constexpr LaneLayout<Half> layout_of_target{Cores::none, 64};
#else
inline constexpr LaneLayout<Half> layout_of_target{Cores::none, 32};
#endif

template <class T>
POLYGPU_HOST_DEVICE constexpr LaneLayout<T> layout() {
  constexpr LaneLayout<Half> target = layout_of_target;
  return {is_double<T> && target.cores != Cores::cdna ? Cores::none : target.cores, target.lanes};
}

template <class T>
inline constexpr unsigned most_words = layout<T>().words();
inline constexpr unsigned most_sums = layout<Half>().sums();
inline constexpr unsigned most_lanes = layout<Half>().lanes;

template <class T>
inline constexpr bool may_have_cores = layout<T>().cores != Cores::none;

template <class T, unsigned size>
using Vector = T __attribute__((ext_vector_type(size)));

template <class T>
__device__ void multiply_on_cores(Sum<T>* sums, const Word<T>* a, const Word<T>* b) {
  constexpr Cores cores = layout<T>().cores;
  constexpr bool is_half = std::is_same_v<T, Half>;
  // The built-in functions take the bits of a bfloat16 as a short.
  using Operand = std::conditional_t<is_double<T>, double,
                                     Vector<std::conditional_t<is_half, _Float16, short>, 2 * most_words<T>>>;
  Operand left;
  Operand right;
  Vector<Sum<T>, most_sums> d;
  __builtin_memcpy(&left, a, sizeof left);
  __builtin_memcpy(&right, b, sizeof right);
  __builtin_memcpy(&d, sums, sizeof d);
  if constexpr (is_double<T>) {
    d = __builtin_amdgcn_mfma_f64_16x16x4f64(left, right, d, 0, 0, 0);
  } else if constexpr (cores == Cores::cdna && is_half) {
    d = __builtin_amdgcn_mfma_f32_16x16x16f16(left, right, d, 0, 0, 0);
  } else if constexpr (cores == Cores::cdna) {
    d = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(left, right, d, 0, 0, 0);
  } else if constexpr (cores == Cores::rdna3 && is_half) {
    d = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(left, right, d);
  } else if constexpr (cores == Cores::rdna3) {
    d = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(left, right, d);
  } else if constexpr (is_half) {
    d = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(left, right, d);
  } else {
    d = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(left, right, d);
  }
  __builtin_memcpy(sums, &d, sizeof d);
}

template <class T>
inline constexpr bool loads_shared_tiles = false;

}  // namespace polygpu::detail::tiles
