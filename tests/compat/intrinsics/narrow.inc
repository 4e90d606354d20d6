// The rows for a 16-bit type One and its Pair. NAMED(before, after) is a name with the type's between the parts.

const auto x = from_bits<One>(given.x), y = from_bits<One>(given.y), z = from_bits<One>(given.z);
const Pair a(x, y), b(y, z), c(z, x);
const auto real = from_bits<float>(sample.floats.x), other_real = from_bits<float>(sample.floats.y);
const auto wide_real = from_bits<double>(sample.doubles.x);
const unsigned long long integer = sample.integers.x;

// ---- Conversions

#define FROM(name, value)                    \
  SAME_BITS(NAMED(__##name##2, _rn)(value)); \
  SAME_BITS(NAMED(__##name##2, _rz)(value)); \
  SAME_BITS(NAMED(__##name##2, _rd)(value)); \
  SAME_BITS(NAMED(__##name##2, _ru)(value))
#define FROM_AND_TO(name, Integer)           \
  FROM(name, static_cast<Integer>(integer)); \
  SAME_BITS(NAMED(__, 2##name##_rn)(x));     \
  SAME_BITS(NAMED(__, 2##name##_rz)(x));     \
  SAME_BITS(NAMED(__, 2##name##_rd)(x));     \
  SAME_BITS(NAMED(__, 2##name##_ru)(x));     \
  SAME_BITS(static_cast<Integer>(x))
FROM(float, real);
FROM_AND_TO(short, short);
FROM_AND_TO(ushort, unsigned short);
FROM_AND_TO(int, int);
FROM_AND_TO(uint, unsigned);
FROM_AND_TO(ll, long long);
FROM_AND_TO(ull, unsigned long long);
#undef FROM_AND_TO
#undef FROM
SAME_BITS(NAMED(__, 2char_rz)(x));
SAME_BITS(NAMED(__, 2uchar_rz)(x));
SAME_BITS(NAMED(__float2, )(real));
SAME_BITS(NAMED(__double2, )(wide_real));
SAME_BITS(NAMED(__, 2float)(x));
SAME_BITS(NAMED(__, _as_short)(x));
SAME_BITS(NAMED(__, _as_ushort)(x));
SAME_BITS(NAMED(__short_as_, )(static_cast<short>(integer)));
SAME_BITS(NAMED(__ushort_as_, )(static_cast<unsigned short>(integer)));
SAME_BITS(One(real));
SAME_BITS(One(wide_real));
SAME_BITS(One(static_cast<int>(integer)));
SAME_BITS(One(static_cast<unsigned short>(integer)));
SAME_BITS(static_cast<float>(x));
SAME_BITS(static_cast<bool>(x));
SAME_BITS(static_cast<signed char>(x));
SAME_BITS(static_cast<unsigned char>(x));
SAME_BITS(static_cast<long>(x));
#ifndef POLYGPU_PORT_ON_HIP  // ROCm's types lack these
SAME_BITS(One(integer));
SAME_BITS(One(static_cast<long>(integer)));
SAME_BITS(static_cast<Other>(x));
#endif

// ---- Pairs

SAME_BITS(NAMED(make_, 2)(x, y));
SAME_BITS(NAMED(__halves2, 2)(x, y));
SAME_BITS(PAIR_OF_BOTH(x));
SAME_BITS(NAMED(__float2, 2_rn)(real));
SAME_BITS(NAMED(__floats2, 2_rn)(real, other_real));
SAME_BITS(NAMED(__float22, 2_rn)(make_float2(real, other_real)));
SAME_BITS(NAMED(__, 22float2)(a));
SAME_BITS(NAMED(__low2, )(a));
SAME_BITS(NAMED(__high2, )(a));
SAME_BITS(NAMED(__low2, 2)(a));
SAME_BITS(NAMED(__high2, 2)(a));
SAME_BITS(NAMED(__lows2, 2)(a, b));
SAME_BITS(NAMED(__highs2, 2)(a, b));
SAME_BITS(__low2float(a));
SAME_BITS(__high2float(a));
SAME_BITS(__lowhigh2highlow(a));

// ---- Arithmetic

#define UNARY(name, pair_name) \
  SAME_BITS(name(x));          \
  SAME_BITS(pair_name(a))
#define BINARY(name, suffix)       \
  SAME_BITS(name##suffix(x, y));   \
  SAME_BITS(name##2##suffix(a, b))
#define FUSED(suffix)                 \
  SAME_BITS(__hfma##suffix(x, y, z)); \
  SAME_BITS(__hfma2##suffix(a, b, c))
#define ARITHMETIC(name) \
  BINARY(name, );        \
  BINARY(name, _rn);     \
  BINARY(name, _sat)
ARITHMETIC(__hadd);
ARITHMETIC(__hsub);
ARITHMETIC(__hmul);
BINARY(__hmax, );
BINARY(__hmin, );
BINARY(__hmax, _nan);
BINARY(__hmin, _nan);
FUSED();
FUSED(_sat);
FUSED(_relu);
UNARY(__hneg, __hneg2);
UNARY(__habs, __habs2);
UNARY(hsqrt, h2sqrt);
UNARY(hrsqrt, h2rsqrt);
UNARY(hrcp, h2rcp);
UNARY(hexp, h2exp);
UNARY(hexp2, h2exp2);
UNARY(hexp10, h2exp10);
UNARY(hlog, h2log);
UNARY(hlog2, h2log2);
UNARY(hlog10, h2log10);
UNARY(hsin, h2sin);
UNARY(hcos, h2cos);
UNARY(htanh, h2tanh);
UNARY(hfloor, h2floor);
UNARY(hceil, h2ceil);
UNARY(htrunc, h2trunc);
UNARY(hrint, h2rint);
UNARY(__hisnan, __hisnan2);
SAME_BITS(__hisinf(x));
SAME_BITS(__hdiv(x, y));
SAME_BITS(__h2div(a, b));
SAME_BITS(__hcmadd(a, b, c));
#undef UNARY
#undef BINARY
#undef FUSED
#undef ARITHMETIC

WITHIN_ULPS(1, htanh_approx(x));
WITHIN_ULPS(1, h2tanh_approx(a));

// ---- Comparisons

#define COMPARISON(name)              \
  SAME_BITS(__h##name(x, y));         \
  SAME_BITS(__h##name##2(a, b));      \
  SAME_BITS(__h##name##2_mask(a, b)); \
  SAME_BITS(__hb##name##2(a, b))
#define COMPARISONS(name, op) \
  COMPARISON(name);           \
  COMPARISON(name##u);        \
  SAME_BITS(x op y);          \
  SAME_BITS(a op b)
COMPARISONS(eq, ==);
COMPARISONS(ne, !=);
COMPARISONS(lt, <);
COMPARISONS(le, <=);
COMPARISONS(gt, >);
COMPARISONS(ge, >=);
#undef COMPARISONS
#undef COMPARISON

// ---- Operators

One one;
Pair pair;
#define OPERATOR(op)                \
  SAME_BITS(x op y);                \
  SAME_BITS(a op b);                \
  SAME_BITS(one = x, one op##= y);  \
  SAME_BITS(pair = a, pair op##= b)
#define STEP(op)                \
  SAME_BITS(one = x, op one);   \
  SAME_BITS(one = x, one op);   \
  SAME_BITS(pair = a, op pair); \
  SAME_BITS(pair = a, pair op)
OPERATOR(+);
OPERATOR(-);
OPERATOR(*);
OPERATOR(/);
STEP(++);
STEP(--);
SAME_BITS(+x);
SAME_BITS(-x);
SAME_BITS(+a);
SAME_BITS(-a);
#undef STEP
#undef OPERATOR

// ---- Memory

*own_pair = a;
SAME_BITS(atomicAdd(own_pair, b));
SAME_BITS(atomicAdd(reinterpret_cast<One*>(own_pair) + 1, x));
SAME_BITS(*own_pair);

#define CONSTANT(name) column.put(#name, CONSTANT_NAMED(CUDART_##name))
CONSTANT(ZERO);
CONSTANT(NEG_ZERO);
CONSTANT(MIN_DENORM);
CONSTANT(ONE);
CONSTANT(MAX_NORMAL);
CONSTANT(INF);
CONSTANT(NAN);
#undef CONSTANT

#undef NAMED
#undef PAIR_OF_BOTH
#undef CONSTANT_NAMED
