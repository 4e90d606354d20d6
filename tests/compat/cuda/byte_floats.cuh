// cuda_fp8.h. Each row is a sum over all the numbers of 16 bits, or of 8.
#pragma once

#include <cuda_fp8.h>

#include "show.hpp"

namespace byte_floats {

__device__ inline void add(unsigned* row, unsigned input, unsigned long long result) {
  atomicAdd(row, static_cast<unsigned>((result + 1) * (2 * input + 1) * 0x9e3779b97f4a7c15ULL >> 32));
}

template <class One, class Pair, class Four>
__global__ void convert(unsigned* rows, __nv_fp8_interpretation_t kind) {
  const unsigned bits = blockIdx.x * blockDim.x + threadIdx.x;
  const __half half_value = __ushort_as_half(static_cast<unsigned short>(bits));
  const float value = __half2float(half_value), wide = __uint_as_float(bits << 16);
  if (isnan(value) || isnan(wide)) return add(rows, bits, isnan(static_cast<float>(One(value + wide))));

  add(rows + 1, bits, One(half_value).__x);
  add(rows + 2, bits, One(__float2bfloat16(wide)).__x);
  add(rows + 3, bits, __nv_cvt_float_to_fp8(wide, __NV_NOSAT, kind));
  // Just past a tie, which a float could not tell from it.
  add(rows + 4, bits, __nv_cvt_double_to_fp8(value * (1 + 0x1p-40), __NV_NOSAT, kind));
  add(rows + 5, bits, Pair(make_float2(value, wide)).__x + One(static_cast<int>(bits) - 30000).__x);
  const Four four(make_float4(wide, value, 1, -value));
  add(rows + 6, bits, four.__x + __float_as_uint(static_cast<float4>(four).w));

  One one;
  one.__x = static_cast<__nv_fp8_storage_t>(bits);
  add(rows + 7, bits, __half_as_ushort(static_cast<__half>(one)));
  if (isnan(static_cast<float>(one))) return;
  add(rows + 8, bits,
      0ULL + static_cast<int>(one) + static_cast<unsigned char>(one) + static_cast<bool>(one));
}

inline void show_all() {
  const Results<unsigned> e4m3(9), e5m2(9);
  convert<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3><<<256, 256>>>(e4m3, __NV_E4M3);
  convert<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2><<<256, 256>>>(e5m2, __NV_E5M2);
  e4m3.show("e4m3");
  e5m2.show("e5m2");
  show("8 bits on the host", static_cast<float>(__nv_fp8_e4m3(0.3F)), static_cast<float>(__nv_fp8_e5m2(1e9)));
}

}  // namespace byte_floats
