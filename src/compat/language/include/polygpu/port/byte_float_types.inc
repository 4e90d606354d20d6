// A floating-point type of 8 bits, with its vectors of 2 and 4. All conversions are explicit, and saturate.
// cuda_fp8.h includes this once for each format, after defining PG_NAME(stem), which adds the format to a name,
// and PG_KIND, its __nv_fp8_interpretation_t.

#define PG_PACK(...) __x(PG_BYTES::packed<decltype(__x)>(__NV_SATFINITE, PG_KIND, __VA_ARGS__))
#define PG_HALVES(Narrow, pair) PG_BYTES::low<polygpu::Narrow>(pair), PG_BYTES::high<polygpu::Narrow>(pair)
#define PG_AT(place) PG_BYTES::unpacked(__x, place, PG_KIND)

struct PG_NAME(__nv_fp8) {
  __nv_fp8_storage_t __x;

  PG_NAME(__nv_fp8)() = default;

#ifndef __CUDA_NO_FP8_CONVERSIONS__
#define PG_FROM(Number, value) POLYGPU_INTRINSIC_PART explicit PG_NAME(__nv_fp8)(Number number) : PG_PACK(value) {}
#define PG_FROM_INTEGER(Integer) PG_FROM(Integer, static_cast<float>(number)) PG_FROM(unsigned Integer, static_cast<float>(number))
  PG_FROM(__half, polygpu::port::narrow::to_float(number))
  PG_FROM(__nv_bfloat16, polygpu::port::narrow::to_float(number))
  PG_FROM(float, number)
  PG_FROM(double, number)
  PG_FROM_INTEGER(short)
  PG_FROM_INTEGER(int)
  PG_FROM_INTEGER(long)
  PG_FROM_INTEGER(long long)
#undef PG_FROM
#undef PG_FROM_INTEGER

#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
#define PG_TO(Number, value) POLYGPU_INTRINSIC_PART explicit operator Number() const { return value; }
#define PG_TO_INTEGER(Integer) PG_TO(Integer, polygpu::port::narrow::to_integer<Integer>(PG_AT(0)))
#define PG_TO_INTEGERS(Integer) PG_TO_INTEGER(signed Integer) PG_TO_INTEGER(unsigned Integer)
  PG_TO(__half, polygpu::port::narrow::nearest<__half>(PG_AT(0)))
  PG_TO(__nv_bfloat16, polygpu::port::narrow::nearest<__nv_bfloat16>(PG_AT(0)))
  PG_TO(float, PG_AT(0))
  PG_TO(double, static_cast<double>(PG_AT(0)))
  PG_TO(bool, (__x & 0x7fU) != 0)
  PG_TO_INTEGER(char)
  PG_TO_INTEGERS(char)
  PG_TO_INTEGERS(short)
  PG_TO_INTEGERS(int)
  PG_TO_INTEGERS(long)
  PG_TO_INTEGERS(long long)
#undef PG_TO
#undef PG_TO_INTEGER
#undef PG_TO_INTEGERS
#endif
#endif
};

struct PG_NAME(__nv_fp8x2) {
  __nv_fp8x2_storage_t __x;

  PG_NAME(__nv_fp8x2)() = default;

#ifndef __CUDA_NO_FP8_CONVERSIONS__
  POLYGPU_INTRINSIC_PART explicit PG_NAME(__nv_fp8x2)(__half2 pair) : PG_PACK(PG_HALVES(Half, pair)) {}
  POLYGPU_INTRINSIC_PART explicit PG_NAME(__nv_fp8x2)(__nv_bfloat162 pair) : PG_PACK(PG_HALVES(BFloat16, pair)) {}
  POLYGPU_INTRINSIC_PART explicit PG_NAME(__nv_fp8x2)(float2 pair) : PG_PACK(float{pair.x}, float{pair.y}) {}
  POLYGPU_INTRINSIC_PART explicit PG_NAME(__nv_fp8x2)(double2 pair) : PG_PACK(double{pair.x}, double{pair.y}) {}

#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
  POLYGPU_INTRINSIC_PART explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, PG_KIND); }
  POLYGPU_INTRINSIC_PART explicit operator float2() const { return make_float2(PG_AT(0), PG_AT(1)); }
#endif
#endif
};

struct PG_NAME(__nv_fp8x4) {
  __nv_fp8x4_storage_t __x;

  PG_NAME(__nv_fp8x4)() = default;

#ifndef __CUDA_NO_FP8_CONVERSIONS__
  POLYGPU_INTRINSIC_PART explicit PG_NAME(__nv_fp8x4)(__half2 low, __half2 high) : PG_PACK(PG_HALVES(Half, low), PG_HALVES(Half, high)) {}
  POLYGPU_INTRINSIC_PART explicit PG_NAME(__nv_fp8x4)(__nv_bfloat162 low, __nv_bfloat162 high)
      : PG_PACK(PG_HALVES(BFloat16, low), PG_HALVES(BFloat16, high)) {}
  POLYGPU_INTRINSIC_PART explicit PG_NAME(__nv_fp8x4)(float4 all) : PG_PACK(float{all.x}, float{all.y}, float{all.z}, float{all.w}) {}
  POLYGPU_INTRINSIC_PART explicit PG_NAME(__nv_fp8x4)(double4 all) : PG_PACK(double{all.x}, double{all.y}, double{all.z}, double{all.w}) {}

#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
  POLYGPU_INTRINSIC_PART explicit operator float4() const { return make_float4(PG_AT(0), PG_AT(1), PG_AT(2), PG_AT(3)); }
#endif
#endif
};

#undef PG_PACK
#undef PG_HALVES
#undef PG_AT
#undef PG_NAME
#undef PG_KIND
