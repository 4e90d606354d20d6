// HIP's floating-point numbers of 8 bits. They only convert, but unlike CUDA's they do so implicitly.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <polygpu/port/hip_byte_floats.hpp>

// An AMD GPU may have only one of the two families.
#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1
#define HIP_FP8_CVT_FAST_PATH 0

using __hip_fp8_storage_t = unsigned char;
using __hip_fp8x2_storage_t = unsigned short;
using __hip_fp8x4_storage_t = unsigned;

#define PG_CONVERSION(name, Storage, From, ...)                                           \
  POLYGPU_INTRINSIC_PART Storage name(From x, __hip_saturation_t saturation,              \
                                      __hip_fp8_interpretation_t kind) {                  \
    return polygpu::port::hip_byte_float::packed<Storage>(saturation, kind, __VA_ARGS__); \
  }
PG_CONVERSION(__hip_cvt_float_to_fp8, __hip_fp8_storage_t, float, x)
PG_CONVERSION(__hip_cvt_double_to_fp8, __hip_fp8_storage_t, double, x)
PG_CONVERSION(__hip_cvt_halfraw_to_fp8, __hip_fp8_storage_t, __half_raw, __half2float(__half(x)))
PG_CONVERSION(__hip_cvt_bfloat16raw_to_fp8, __hip_fp8_storage_t, __hip_bfloat16_raw,
              __bfloat162float(__hip_bfloat16(x)))
PG_CONVERSION(__hip_cvt_float2_to_fp8x2, __hip_fp8x2_storage_t, float2, float{x.x}, float{x.y})
PG_CONVERSION(__hip_cvt_double2_to_fp8x2, __hip_fp8x2_storage_t, double2, double{x.x}, double{x.y})
PG_CONVERSION(__hip_cvt_halfraw2_to_fp8x2, __hip_fp8x2_storage_t, __half2_raw, __low2float(__half2(x)),
              __high2float(__half2(x)))
PG_CONVERSION(__hip_cvt_bfloat16raw2_to_fp8x2, __hip_fp8x2_storage_t, __hip_bfloat162_raw,
              __low2float(__hip_bfloat162(x)), __high2float(__hip_bfloat162(x)))
#undef PG_CONVERSION

POLYGPU_INTRINSIC_PART __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t x,
                                                           __hip_fp8_interpretation_t kind) {
  return __float2half(polygpu::port::hip_byte_float::decoded(x, kind));
}

POLYGPU_INTRINSIC_PART __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t x,
                                                               __hip_fp8_interpretation_t kind) {
  using polygpu::port::hip_byte_float::decoded;
  return __floats2half2_rn(decoded(x, kind), decoded(x >> 8U, kind));
}

namespace polygpu::port::hip_byte_float {

template <Kind kind>
struct Constants {
  static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;
  static constexpr Kind __default_interpret = kind;
  static constexpr unsigned __wm = fraction_bits_of(kind), __we = 7 - __wm;
};

template <Kind kind>
struct One : Constants<kind> {
  __hip_fp8_storage_t __x;

  One() = default;
#define PG_FROM(Number, value) \
  POLYGPU_INTRINSIC_PART One(Number number) : __x(encoded(value, __HIP_SATFINITE, kind)) {}
#define PG_FROM_INTEGERS(Integer) \
  PG_FROM(Integer, static_cast<float>(number)) PG_FROM(unsigned Integer, static_cast<float>(number))
  PG_FROM(float, number)
  PG_FROM(double, narrow::stand_in(number))
  PG_FROM(__half, __half2float(number))
  PG_FROM(__hip_bfloat16, __bfloat162float(number))
  PG_FROM_INTEGERS(short)
  PG_FROM_INTEGERS(int)
  PG_FROM_INTEGERS(long)
#undef PG_FROM
#undef PG_FROM_INTEGERS

#define PG_TO(Number, result)                      \
  POLYGPU_INTRINSIC_PART operator Number() const { \
    const float x = decoded(__x, kind);            \
    return result;                                 \
  }
#define PG_TO_INTEGER(Integer) PG_TO(Integer, narrow::to_integer<Integer>(x == x ? x : 0))
#define PG_TO_INTEGERS(Integer) PG_TO_INTEGER(signed Integer) PG_TO_INTEGER(unsigned Integer)
  PG_TO(float, x)
  PG_TO(double, x)
  PG_TO(__half, __float2half(x))
  PG_TO(__hip_bfloat16, __float2bfloat16(x))
  PG_TO(bool, x != 0)
  PG_TO_INTEGER(char)
  PG_TO_INTEGERS(char)
  PG_TO_INTEGERS(short)
  PG_TO_INTEGERS(int)
  PG_TO_INTEGERS(long)
  PG_TO_INTEGERS(long long)
#undef PG_TO
#undef PG_TO_INTEGER
#undef PG_TO_INTEGERS
};

template <Kind kind>
struct Two : Constants<kind> {
  __hip_fp8x2_storage_t __x;

  Two() = default;
  POLYGPU_INTRINSIC_PART Two(float2 pair) : __x(__hip_cvt_float2_to_fp8x2(pair, __HIP_SATFINITE, kind)) {}
  POLYGPU_INTRINSIC_PART Two(double2 pair) : __x(__hip_cvt_double2_to_fp8x2(pair, __HIP_SATFINITE, kind)) {}
  POLYGPU_INTRINSIC_PART Two(const __half2& pair)
      : __x(__hip_cvt_halfraw2_to_fp8x2(pair, __HIP_SATFINITE, kind)) {}
  POLYGPU_INTRINSIC_PART Two(const __hip_bfloat162& pair)
      : __x(__hip_cvt_bfloat16raw2_to_fp8x2(pair, __HIP_SATFINITE, kind)) {}

  POLYGPU_INTRINSIC_PART operator __half2() const { return __hip_cvt_fp8x2_to_halfraw2(__x, kind); }
  POLYGPU_INTRINSIC_PART operator float2() const {
    return make_float2(decoded(__x, kind), decoded(__x >> 8U, kind));
  }
};

template <Kind kind>
struct Four : Constants<kind> {
  __hip_fp8x4_storage_t __x;

  Four() = default;
  POLYGPU_INTRINSIC_PART Four(float4 all)
      : __x(packed<unsigned>(__HIP_SATFINITE, kind, float{all.x}, float{all.y}, float{all.z}, float{all.w})) {
  }
  POLYGPU_INTRINSIC_PART Four(const double4& all)
      : __x(packed<unsigned>(__HIP_SATFINITE, kind, double{all.x}, double{all.y}, double{all.z},
                             double{all.w})) {}
  // ROCm puts the first pair into the upper bytes.
  POLYGPU_INTRINSIC_PART Four(const __half2& first, const __half2& second)
      : __x(unsigned{Two<kind>(first).__x} << 16U | Two<kind>(second).__x) {}
  POLYGPU_INTRINSIC_PART Four(const __hip_bfloat162& first, const __hip_bfloat162& second)
      : __x(unsigned{Two<kind>(first).__x} << 16U | Two<kind>(second).__x) {}

  POLYGPU_INTRINSIC_PART operator float4() const {
    return make_float4(decoded(__x, kind), decoded(__x >> 8U, kind), decoded(__x >> 16U, kind),
                       decoded(__x >> 24U, kind));
  }
};

}  // namespace polygpu::port::hip_byte_float

#define PG_TYPE(name, Base, kind)                           \
  struct name : polygpu::port::hip_byte_float::Base<kind> { \
    using Base::Base;                                       \
  };
#define PG_TYPES(format, kind)             \
  PG_TYPE(__hip_fp8_##format, One, kind)   \
  PG_TYPE(__hip_fp8x2_##format, Two, kind) \
  PG_TYPE(__hip_fp8x4_##format, Four, kind)
PG_TYPES(e4m3, __HIP_E4M3)
PG_TYPES(e5m2, __HIP_E5M2)
PG_TYPES(e4m3_fnuz, __HIP_E4M3_FNUZ)
PG_TYPES(e5m2_fnuz, __HIP_E5M2_FNUZ)
#undef PG_TYPE
#undef PG_TYPES
