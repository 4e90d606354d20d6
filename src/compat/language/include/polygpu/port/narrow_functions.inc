// CUDA's functions on a 16-bit floating-point type and its pair. cuda_fp16.h and cuda_bf16.h each include this
// once, after defining:
//
//   PG_ONE, PG_PAIR            the two types
//   PG_NAME(before, after)     a name with `half` or `bfloat16` between the two parts
//   PG_NAME_OF_BOTH            the name of the function that makes a pair of one number

#define PG_NARROW polygpu::port::narrow
#define PG_LOW(pair) PG_NARROW::low<PG_ONE>(pair)
#define PG_HIGH(pair) PG_NARROW::high<PG_ONE>(pair)

// ---- Conversions. Programs pass these to algorithms, which takes a plain function with no template beside it.

#ifdef PG_HAS_VENDORS_TYPES
#define PG_CONVERSION POLYGPU_INTRINSIC
#else
#define PG_CONVERSION POLYGPU_INTRINSIC_PART
#endif

#define PG_FROM(name, Number)                                                                         \
  PG_CONVERSION PG_ONE PG_NAME(name, _rn)(Number value) { return PG_NARROW::nearest<PG_ONE>(value); } \
  PG_CONVERSION PG_ONE PG_NAME(name, _rz)(Number value) {                                             \
    return PG_NARROW::rounded<PG_ONE>(value, PG_NARROW::Direction::to_zero);                          \
  }                                                                                                   \
  PG_CONVERSION PG_ONE PG_NAME(name, _rd)(Number value) {                                             \
    return PG_NARROW::rounded<PG_ONE>(value, PG_NARROW::Direction::down);                             \
  }                                                                                                   \
  PG_CONVERSION PG_ONE PG_NAME(name, _ru)(Number value) {                                             \
    return PG_NARROW::rounded<PG_ONE>(value, PG_NARROW::Direction::up);                               \
  }
#define PG_TO(name, Integer, to_whole)                                           \
  PG_CONVERSION Integer PG_NAME(__, name)(PG_ONE value) {                        \
    return PG_NARROW::to_integer<Integer>(to_whole(PG_NARROW::to_float(value))); \
  }
#define PG_FROM_AND_TO(name, Integer)            \
  PG_FROM(__##name##2, Integer)                  \
  PG_TO(2##name##_rn, Integer, __builtin_rintf)  \
  PG_TO(2##name##_rz, Integer, __builtin_truncf) \
  PG_TO(2##name##_rd, Integer, __builtin_floorf) \
  PG_TO(2##name##_ru, Integer, __builtin_ceilf)
PG_FROM(__float2, float)
PG_FROM_AND_TO(short, short)
PG_FROM_AND_TO(ushort, unsigned short)
PG_FROM_AND_TO(int, int)
PG_FROM_AND_TO(uint, unsigned)
PG_FROM_AND_TO(ll, long long)
PG_FROM_AND_TO(ull, unsigned long long)
PG_TO(2char_rz, signed char, __builtin_truncf)
PG_TO(2uchar_rz, unsigned char, __builtin_truncf)
#undef PG_FROM
#undef PG_TO
#undef PG_FROM_AND_TO

PG_CONVERSION PG_ONE PG_NAME(__double2, )(double value) { return PG_NARROW::converted<PG_ONE>(value); }
#ifndef PG_HAS_VENDORS_TYPES  // which always come with these two
PG_CONVERSION PG_ONE PG_NAME(__float2, )(float value) { return PG_NARROW::nearest<PG_ONE>(value); }
PG_CONVERSION float PG_NAME(__, 2float)(PG_ONE value) { return PG_NARROW::to_float(value); }
#endif

PG_CONVERSION unsigned short PG_NAME(__, _as_ushort)(PG_ONE value) { return PG_NARROW::bits_of(value); }
PG_CONVERSION short PG_NAME(__, _as_short)(PG_ONE value) { return __builtin_bit_cast(short, value); }
PG_CONVERSION PG_ONE PG_NAME(__ushort_as_, )(unsigned short bits) { return __builtin_bit_cast(PG_ONE, bits); }
PG_CONVERSION PG_ONE PG_NAME(__short_as_, )(short bits) { return __builtin_bit_cast(PG_ONE, bits); }

// ---- Making pairs, and taking them apart

PG_CONVERSION PG_PAIR PG_NAME(make_, 2)(PG_ONE low, PG_ONE high) { return {low, high}; }
PG_CONVERSION PG_PAIR PG_NAME(__halves2, 2)(PG_ONE low, PG_ONE high) { return {low, high}; }
PG_CONVERSION PG_PAIR PG_NAME_OF_BOTH(PG_ONE value) { return {value, value}; }
PG_CONVERSION PG_PAIR PG_NAME(__floats2, 2_rn)(float low, float high) {
  return {PG_NARROW::nearest<PG_ONE>(low), PG_NARROW::nearest<PG_ONE>(high)};
}
PG_CONVERSION PG_PAIR PG_NAME(__float2, 2_rn)(float value) { return PG_NAME(__floats2, 2_rn)(value, value); }
PG_CONVERSION PG_PAIR PG_NAME(__float22, 2_rn)(float2 values) {
  return PG_NAME(__floats2, 2_rn)(values.x, values.y);
}

PG_CONVERSION PG_ONE PG_NAME(__low2, )(PG_PAIR pair) { return PG_LOW(pair); }
PG_CONVERSION PG_ONE PG_NAME(__high2, )(PG_PAIR pair) { return PG_HIGH(pair); }
PG_CONVERSION float __low2float(PG_PAIR pair) { return PG_NARROW::to_float(PG_LOW(pair)); }
PG_CONVERSION float __high2float(PG_PAIR pair) { return PG_NARROW::to_float(PG_HIGH(pair)); }
PG_CONVERSION float2 PG_NAME(__, 22float2)(PG_PAIR pair) {
  return make_float2(__low2float(pair), __high2float(pair));
}

PG_CONVERSION PG_PAIR PG_NAME(__low2, 2)(PG_PAIR pair) { return {PG_LOW(pair), PG_LOW(pair)}; }
PG_CONVERSION PG_PAIR PG_NAME(__high2, 2)(PG_PAIR pair) { return {PG_HIGH(pair), PG_HIGH(pair)}; }
PG_CONVERSION PG_PAIR PG_NAME(__lows2, 2)(PG_PAIR a, PG_PAIR b) { return {PG_LOW(a), PG_LOW(b)}; }
PG_CONVERSION PG_PAIR PG_NAME(__highs2, 2)(PG_PAIR a, PG_PAIR b) { return {PG_HIGH(a), PG_HIGH(b)}; }
PG_CONVERSION PG_PAIR __lowhigh2highlow(PG_PAIR pair) { return {PG_HIGH(pair), PG_LOW(pair)}; }
#undef PG_CONVERSION

// ---- Arithmetic and mathematics. `result` is an expression of the floats x, y and z.

#define PG_UNARY(name, pair_name, result)                                                        \
  POLYGPU_INTRINSIC PG_ONE name(PG_ONE a) {                                                      \
    const float x = PG_NARROW::to_float(a);                                                      \
    return PG_NARROW::nearest<PG_ONE>(result);                                                   \
  }                                                                                              \
  POLYGPU_INTRINSIC PG_PAIR pair_name(PG_PAIR a) { return {name(PG_LOW(a)), name(PG_HIGH(a))}; }
#define PG_BINARY(name, pair_name, result)                              \
  POLYGPU_INTRINSIC PG_ONE name(PG_ONE a, PG_ONE b) {                   \
    const float x = PG_NARROW::to_float(a), y = PG_NARROW::to_float(b); \
    return PG_NARROW::nearest<PG_ONE>(result);                          \
  }                                                                     \
  POLYGPU_INTRINSIC PG_PAIR pair_name(PG_PAIR a, PG_PAIR b) {           \
    return {name(PG_LOW(a), PG_LOW(b)), name(PG_HIGH(a), PG_HIGH(b))};  \
  }
#define PG_TERNARY(name, pair_name, result)                                                         \
  POLYGPU_INTRINSIC PG_ONE name(PG_ONE a, PG_ONE b, PG_ONE c) {                                     \
    const float x = PG_NARROW::to_float(a), y = PG_NARROW::to_float(b), z = PG_NARROW::to_float(c); \
    return PG_NARROW::nearest<PG_ONE>(result);                                                      \
  }                                                                                                 \
  POLYGPU_INTRINSIC PG_PAIR pair_name(PG_PAIR a, PG_PAIR b, PG_PAIR c) {                            \
    return {name(PG_LOW(a), PG_LOW(b), PG_LOW(c)), name(PG_HIGH(a), PG_HIGH(b), PG_HIGH(c))};       \
  }
#define PG_ARITHMETIC(name, result)                                \
  PG_BINARY(name, name##2, result)                                 \
  PG_BINARY(name##_rn, name##2_rn, result)                         \
  PG_BINARY(name##_sat, name##2_sat, PG_NARROW::saturated(result))
#define PG_MATH(name, result) PG_UNARY(h##name, h2##name, result)

PG_ARITHMETIC(__hadd, x + y)
PG_ARITHMETIC(__hsub, x - y)
PG_ARITHMETIC(__hmul, x * y)
PG_BINARY(__hdiv, __h2div, x / y)
PG_TERNARY(__hfma, __hfma2, PG_NARROW::fused(x, y, z))
PG_TERNARY(__hfma_sat, __hfma2_sat, PG_NARROW::saturated(PG_NARROW::fused(x, y, z)))
PG_TERNARY(__hfma_relu, __hfma2_relu, PG_NARROW::rectified(PG_NARROW::fused(x, y, z)))
PG_UNARY(__hneg, __hneg2, -x)
PG_UNARY(__habs, __habs2, __builtin_fabsf(x))
PG_BINARY(__hmax, __hmax2, PG_NARROW::greater(x, y))
PG_BINARY(__hmin, __hmin2, PG_NARROW::lesser(x, y))
PG_BINARY(__hmax_nan, __hmax2_nan, PG_NARROW::is_either_nan(x, y) ? x + y : PG_NARROW::greater(x, y))
PG_BINARY(__hmin_nan, __hmin2_nan, PG_NARROW::is_either_nan(x, y) ? x + y : PG_NARROW::lesser(x, y))
PG_MATH(sqrt, sqrtf(x))
PG_MATH(rsqrt, 1 / sqrtf(x))
PG_MATH(rcp, 1 / x)
PG_MATH(exp, exp(PG_NARROW::Working{x}))
PG_MATH(exp2, exp2(PG_NARROW::Working{x}))
PG_MATH(exp10, pow(PG_NARROW::Working{10}, PG_NARROW::Working{x}))
PG_MATH(log, log(PG_NARROW::Working{x}))
PG_MATH(log2, log2(PG_NARROW::Working{x}))
PG_MATH(log10, log10(PG_NARROW::Working{x}))
PG_MATH(sin, sin(PG_NARROW::Working{x}))
PG_MATH(cos, cos(PG_NARROW::Working{x}))
PG_MATH(tanh, tanh(PG_NARROW::Working{x}))
PG_MATH(tanh_approx, tanhf(x))
PG_MATH(floor, floorf(x))
PG_MATH(ceil, ceilf(x))
PG_MATH(trunc, truncf(x))
PG_MATH(rint, rintf(x))
#undef PG_UNARY
#undef PG_BINARY
#undef PG_TERNARY
#undef PG_ARITHMETIC
#undef PG_MATH

/// a * b + c, for pairs that are complex numbers. Each part is rounded twice, in CUDA's order.
POLYGPU_INTRINSIC PG_PAIR __hcmadd(PG_PAIR a, PG_PAIR b, PG_PAIR c) {
  const PG_PAIR partial = __hfma2(PG_NAME(__low2, 2)(a), b, c);
  return __hfma2(PG_PAIR(__hneg(PG_HIGH(a)), PG_HIGH(a)), __lowhigh2highlow(b), partial);
}

// ---- Comparisons. For pairs, each gives 1 or 0 in each half; or all ones or 0; or whether it holds for both.

#define PG_TRUTHS(low, high) PG_NAME(__floats2, 2_rn)((low) ? 1.0F : 0.0F, (high) ? 1.0F : 0.0F)
#define PG_COMPARISON(name, result)                                                       \
  POLYGPU_INTRINSIC bool __h##name(PG_ONE a, PG_ONE b) {                                  \
    const float x = PG_NARROW::to_float(a), y = PG_NARROW::to_float(b);                   \
    return result;                                                                        \
  }                                                                                       \
  POLYGPU_INTRINSIC PG_PAIR __h##name##2(PG_PAIR a, PG_PAIR b) {                          \
    return PG_TRUTHS(__h##name(PG_LOW(a), PG_LOW(b)), __h##name(PG_HIGH(a), PG_HIGH(b))); \
  }                                                                                       \
  POLYGPU_INTRINSIC unsigned __h##name##2_mask(PG_PAIR a, PG_PAIR b) {                    \
    const unsigned low = __h##name(PG_LOW(a), PG_LOW(b)) ? 0xffffU : 0;                   \
    return __h##name(PG_HIGH(a), PG_HIGH(b)) ? low | 0xffff0000U : low;                   \
  }                                                                                       \
  POLYGPU_INTRINSIC bool __hb##name##2(PG_PAIR a, PG_PAIR b) {                            \
    return __h##name(PG_LOW(a), PG_LOW(b)) && __h##name(PG_HIGH(a), PG_HIGH(b));          \
  }
PG_COMPARISON(eq, x == y)
PG_COMPARISON(ne, x < y || x > y)
PG_COMPARISON(lt, x < y)
PG_COMPARISON(le, x <= y)
PG_COMPARISON(gt, x > y)
PG_COMPARISON(ge, x >= y)
// These also hold if either number is a NaN.
PG_COMPARISON(equ, !(x < y) && !(x > y))
PG_COMPARISON(neu, x != y)
PG_COMPARISON(ltu, !(x >= y))
PG_COMPARISON(leu, !(x > y))
PG_COMPARISON(gtu, !(x <= y))
PG_COMPARISON(geu, !(x < y))
#undef PG_COMPARISON

POLYGPU_INTRINSIC bool __hisnan(PG_ONE value) { return __builtin_isnan(PG_NARROW::to_float(value)); }
POLYGPU_INTRINSIC PG_PAIR __hisnan2(PG_PAIR pair) {
  return PG_TRUTHS(__hisnan(PG_LOW(pair)), __hisnan(PG_HIGH(pair)));
}
/// -1 for minus infinity.
POLYGPU_INTRINSIC int __hisinf(PG_ONE value) {
  const float x = PG_NARROW::to_float(value);
  if (__builtin_isinf(x) == 0) return 0;
  return x < 0 ? -1 : 1;
}
#undef PG_TRUTHS

// ---- Memory. The simulator's own functions take any type.

#if defined(POLYGPU_PORT_ON_HIP) && defined(__HIP__)
POLYGPU_INTRINSIC PG_ONE __ldg(const PG_ONE* address) { return *address; }
POLYGPU_INTRINSIC PG_PAIR __ldg(const PG_PAIR* address) { return *address; }

template <class = void>
__device__ PG_ONE atomicAdd(PG_ONE* address, PG_ONE value) {
  return PG_NARROW::update_in_word(address, [&](PG_ONE old) { return __hadd(old, value); });
}
template <class = void>
__device__ PG_PAIR atomicAdd(PG_PAIR* address, PG_PAIR value) {
  return PG_NARROW::update_in_word(address, [&](const PG_PAIR& old) { return __hadd2(old, value); });
}
#endif

#undef PG_NARROW
#undef PG_LOW
#undef PG_HIGH
