// The intrinsics on integers.
#pragma once

#include "results.cuh"

namespace intrinsics {

__device__ inline void try_words(Column& column, const Arguments& given) {
  const unsigned long long wide_a = given.x, wide_b = given.y;
  const auto wide_i = static_cast<long long>(wide_a), wide_j = static_cast<long long>(wide_b);
  const auto a = static_cast<unsigned>(given.x), b = static_cast<unsigned>(given.y),
             c = static_cast<unsigned>(given.z);
  const auto i = static_cast<int>(a), j = static_cast<int>(b);

  SAME_BITS(__popc(a));
  SAME_BITS(__popcll(wide_a));
  SAME_BITS(__clz(i));
  SAME_BITS(__clzll(wide_i));
  SAME_BITS(__ffs(i));
  SAME_BITS(__ffsll(wide_i));
  SAME_BITS(__fns(a, b % 32, static_cast<int>(c % 19) - 9));
  SAME_BITS(__brev(a));
  SAME_BITS(__brevll(wide_a));
  SAME_BITS(__nv_bswap16(static_cast<unsigned short>(a)));
  SAME_BITS(__nv_bswap32(a));
  SAME_BITS(__nv_bswap64(wide_a));
  SAME_BITS(__byte_perm(a, b, c));
  SAME_BITS(__funnelshift_l(a, b, c));
  SAME_BITS(__funnelshift_r(a, b, c));
  SAME_BITS(__funnelshift_lc(a, b, c));
  SAME_BITS(__funnelshift_rc(a, b, c));
  SAME_BITS(__mul24(i, j));
  SAME_BITS(__umul24(a, b));
  SAME_BITS(__mulhi(i, j));
  SAME_BITS(__umulhi(a, b));
  SAME_BITS(__mul64hi(wide_i, wide_j));
  SAME_BITS(__umul64hi(wide_a, wide_b));
  SAME_BITS(__hadd(i, j));
  SAME_BITS(__rhadd(i, j));
  SAME_BITS(__uhadd(a, b));
  SAME_BITS(__urhadd(a, b));
  SAME_BITS(__sad(i, j, c));
  SAME_BITS(__usad(a, b, c));
  SAME_BITS(abs(i | 1));
  SAME_BITS(llabs(wide_i | 1));

#define EXTREMES(name)                 \
  SAME_BITS(name(i, j));               \
  SAME_BITS(name(a, b));               \
  SAME_BITS(name(wide_i, wide_j));     \
  SAME_BITS(name(wide_a, wide_b));     \
  SAME_BITS(u##name(a, b));            \
  SAME_BITS(ll##name(wide_i, wide_j)); \
  SAME_BITS(ull##name(wide_a, wide_b))
  EXTREMES(min);
  EXTREMES(max);
#undef EXTREMES
#ifndef POLYGPU_PORT_ON_HIP  // not every release of ROCm has these
  SAME_BITS(min(i, b));
  SAME_BITS(max(wide_a, wide_j));
#endif

  IN_ALL_DIRECTIONS(SAME_BITS, __int2float, i);
  IN_ALL_DIRECTIONS(SAME_BITS, __uint2float, a);
  IN_ALL_DIRECTIONS(SAME_BITS, __ll2float, wide_i);
  IN_ALL_DIRECTIONS(SAME_BITS, __ull2float, wide_a);
  IN_ALL_DIRECTIONS(SAME_BITS, __ll2double, wide_i);
  IN_ALL_DIRECTIONS(SAME_BITS, __ull2double, wide_a);
  SAME_BITS(__int2double_rn(i));
  SAME_BITS(__uint2double_rn(a));
  SAME_BITS(__int_as_float(i));
  SAME_BITS(__uint_as_float(a));
  SAME_BITS(__longlong_as_double(wide_i));
  SAME_BITS(__hiloint2double(i, j));
}

/// The loads and stores with hints for the caches.
__device__ inline void try_memory(Column& column, const Arguments& given, const unsigned* constant,
                                  unsigned* own) {
  const auto a = static_cast<unsigned>(given.x);
  SAME_BITS(__ldg(constant));
#ifndef __CUDA__  // clang's own CUDA headers, with which the linter reads this, lack some
  SAME_BITS(__ldca(constant));
  SAME_BITS(__ldcg(constant));
  SAME_BITS(__ldcs(constant));
  SAME_BITS(__ldlu(constant));
  SAME_BITS(__ldcv(constant));
  SAME_BITS(__stwb(own, a), *own);
  SAME_BITS(__stcg(own, a + 1), *own);
  SAME_BITS(__stcs(own, a + 2), *own);
  SAME_BITS(__stwt(own, a + 3), *own);
#endif
}

__device__ inline void try_packed(Column& column, const Arguments& given) {
  const auto a = static_cast<unsigned>(given.x), b = static_cast<unsigned>(given.y),
             c = static_cast<unsigned>(given.z);
  const auto i = static_cast<int>(a), j = static_cast<int>(b), k = static_cast<int>(c);

#define HALVES_AND_BYTES(name, ...) \
  SAME_BITS(name##2(__VA_ARGS__));  \
  SAME_BITS(name##4(__VA_ARGS__))
#define BOTH_SIGNS(before, after)           \
  HALVES_AND_BYTES(before##s##after, a, b); \
  HALVES_AND_BYTES(before##u##after, a, b)
#define COMPARISONS(prefix)           \
  HALVES_AND_BYTES(prefix##eq, a, b); \
  HALVES_AND_BYTES(prefix##ne, a, b); \
  BOTH_SIGNS(prefix##lt, );           \
  BOTH_SIGNS(prefix##le, );           \
  BOTH_SIGNS(prefix##gt, );           \
  BOTH_SIGNS(prefix##ge, )
  HALVES_AND_BYTES(__vabs, a);
  HALVES_AND_BYTES(__vabsss, a);
  HALVES_AND_BYTES(__vneg, a);
  HALVES_AND_BYTES(__vnegss, a);
  HALVES_AND_BYTES(__vadd, a, b);
  HALVES_AND_BYTES(__vsub, a, b);
  HALVES_AND_BYTES(__vhaddu, a, b);
  BOTH_SIGNS(__vadd, s);
  BOTH_SIGNS(__vsub, s);
  BOTH_SIGNS(__vabsdiff, );
  BOTH_SIGNS(__vavg, );
  BOTH_SIGNS(__vmax, );
  BOTH_SIGNS(__vmin, );
  BOTH_SIGNS(__vsad, );
  COMPARISONS(__vset);
  COMPARISONS(__vcmp);
#undef COMPARISONS
#undef BOTH_SIGNS
#undef HALVES_AND_BYTES

  bool is_high = false, is_low = false;
#define OF_THREE(name)                   \
  SAME_BITS(name##_s32(i, j, k));        \
  SAME_BITS(name##_s32_relu(i, j, k));   \
  SAME_BITS(name##_u32(a, b, c));        \
  SAME_BITS(name##_s16x2(a, b, c));      \
  SAME_BITS(name##_s16x2_relu(a, b, c)); \
  SAME_BITS(name##_u16x2(a, b, c))
#define WITH_FLAGS(call) \
  SAME_BITS(call);       \
  SAME_BITS((call, make_uchar2(is_high, is_low)))
#define EXTREMES(name)                                      \
  OF_THREE(__vi##name##3);                                  \
  OF_THREE(__viadd##name);                                  \
  SAME_BITS(__vi##name##_s32_relu(i, j));                   \
  SAME_BITS(__vi##name##_s16x2_relu(a, b));                 \
  WITH_FLAGS(__vib##name##_s32(i, j, &is_low));             \
  WITH_FLAGS(__vib##name##_u32(a, b, &is_low));             \
  WITH_FLAGS(__vib##name##_s16x2(a, b, &is_high, &is_low)); \
  WITH_FLAGS(__vib##name##_u16x2(a, b, &is_high, &is_low))
  EXTREMES(max);
  EXTREMES(min);
#undef EXTREMES
#undef WITH_FLAGS
#undef OF_THREE

#define DOT_PRODUCTS(name, Vector)                               \
  SAME_BITS(name(i, j, k));                                      \
  SAME_BITS(name(a, b, c));                                      \
  SAME_BITS(name(from_bits<Vector>(a), from_bits<char4>(b), k)); \
  SAME_BITS(name(from_bits<u##Vector>(a), from_bits<uchar4>(b), c))
  DOT_PRODUCTS(__dp4a, char4);
  DOT_PRODUCTS(__dp2a_lo, short2);
  DOT_PRODUCTS(__dp2a_hi, short2);
#undef DOT_PRODUCTS
}

}  // namespace intrinsics
