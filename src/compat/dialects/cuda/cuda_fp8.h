// CUDA's floating-point numbers of 8 bits. They only convert: there is no arithmetic on them.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <polygpu/port/byte_floats.hpp>

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace polygpu::port::byte_float {

POLYGPU_INTRINSIC_PART Format format_of(__nv_fp8_interpretation_t kind) {
  return kind == __NV_E4M3 ? Format::e4m3 : Format::e5m2;
}

/// The first number goes into the lowest byte.
template <class Storage, class... Numbers>
POLYGPU_INTRINSIC_PART Storage packed(__nv_saturation_t saturation, __nv_fp8_interpretation_t kind,
                                      Numbers... numbers) {
  const std::uint8_t bytes[] = {
      nearest(narrow::stand_in(numbers), format_of(kind), saturation == __NV_SATFINITE)...};
  return __builtin_bit_cast(Storage, bytes);
}

POLYGPU_INTRINSIC_PART float unpacked(unsigned storage, unsigned place, __nv_fp8_interpretation_t kind) {
  return to_float(static_cast<std::uint8_t>(storage >> (8 * place)), format_of(kind));
}

template <class Narrow, class Pair>
POLYGPU_INTRINSIC_PART float low(const Pair& pair) {
  return narrow::to_float(narrow::low<Narrow>(pair));
}
template <class Narrow, class Pair>
POLYGPU_INTRINSIC_PART float high(const Pair& pair) {
  return narrow::to_float(narrow::high<Narrow>(pair));
}

POLYGPU_INTRINSIC_PART unsigned short half_bits(unsigned storage, unsigned place,
                                                __nv_fp8_interpretation_t kind) {
  return narrow::nearest<Half>(unpacked(storage, place, kind)).bits;
}

}  // namespace polygpu::port::byte_float

#define PG_BYTES polygpu::port::byte_float
#define PG_CONVERSION(name, Storage, From, ...)                             \
  POLYGPU_INTRINSIC_PART Storage name(From x, __nv_saturation_t saturation, \
                                      __nv_fp8_interpretation_t kind) {     \
    return PG_BYTES::packed<Storage>(saturation, kind, __VA_ARGS__);        \
  }
PG_CONVERSION(__nv_cvt_double_to_fp8, __nv_fp8_storage_t, double, x)
PG_CONVERSION(__nv_cvt_float_to_fp8, __nv_fp8_storage_t, float, x)
PG_CONVERSION(__nv_cvt_halfraw_to_fp8, __nv_fp8_storage_t, __half_raw,
              polygpu::port::narrow::to_float(polygpu::port::narrow::from_bits<polygpu::Half>(x.x)))
PG_CONVERSION(__nv_cvt_double2_to_fp8x2, __nv_fp8x2_storage_t, double2, double{x.x}, double{x.y})
PG_CONVERSION(__nv_cvt_float2_to_fp8x2, __nv_fp8x2_storage_t, float2, float{x.x}, float{x.y})
PG_CONVERSION(__nv_cvt_halfraw2_to_fp8x2, __nv_fp8x2_storage_t, __half2_raw, PG_BYTES::low<polygpu::Half>(x),
              PG_BYTES::high<polygpu::Half>(x))
// ROCm 6.0 and 6.1 have no types for the bits of a bfloat16.
#if defined(POLYGPU_PORT_ON_SIM) || HIP_VERSION_MAJOR < 6 || HIP_VERSION >= 60200000
PG_CONVERSION(__nv_cvt_bfloat16raw_to_fp8, __nv_fp8_storage_t, __nv_bfloat16_raw,
              polygpu::port::narrow::to_float(polygpu::port::narrow::from_bits<polygpu::BFloat16>(x.x)))
PG_CONVERSION(__nv_cvt_bfloat16raw2_to_fp8x2, __nv_fp8x2_storage_t, __nv_bfloat162_raw,
              PG_BYTES::low<polygpu::BFloat16>(x), PG_BYTES::high<polygpu::BFloat16>(x))
#endif
#undef PG_CONVERSION

POLYGPU_INTRINSIC_PART __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                          __nv_fp8_interpretation_t kind) {
  return __builtin_bit_cast(__half_raw, PG_BYTES::half_bits(x, 0, kind));
}

POLYGPU_INTRINSIC_PART __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                              __nv_fp8_interpretation_t kind) {
  const unsigned short both[] = {PG_BYTES::half_bits(x, 0, kind), PG_BYTES::half_bits(x, 1, kind)};
  __half2_raw raw;
  __builtin_memcpy(static_cast<void*>(&raw), both, sizeof both);
  return raw;
}

#define PG_NAME(stem) stem##_e4m3
#define PG_KIND __NV_E4M3
#include <polygpu/port/byte_float_types.inc>

#define PG_NAME(stem) stem##_e5m2
#define PG_KIND __NV_E5M2
#include <polygpu/port/byte_float_types.inc>

#undef PG_BYTES

// Programs test for it.
#define __CUDA_FP8_TYPES_EXIST__
