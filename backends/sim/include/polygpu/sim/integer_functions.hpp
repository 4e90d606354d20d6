// CUDA's and HIP's integer intrinsics, and their min and max.
#pragma once

#include <polygpu/sim/math_functions.hpp>

#include <bit>
#include <cmath>
#include <cstdint>

inline int __popc(unsigned x) { return std::popcount(x); }
inline int __popcll(unsigned long long x) { return std::popcount(x); }
inline int __clz(int x) { return std::countl_zero(static_cast<unsigned>(x)); }
inline int __clzll(long long x) { return std::countl_zero(static_cast<unsigned long long>(x)); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

// Swaps neighbouring bits, then pairs, then nibbles, and then the bytes.
inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
inline unsigned __brev(unsigned x) { return static_cast<unsigned>(__brevll(x) >> 32); }

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{y} << 32 | x;
  unsigned result = 0;
  for (unsigned place = 0; place < 4; ++place) {
    // Each four bits of the selector choose one of the eight bytes.
    const unsigned chosen = (selector >> (4 * place)) & 7;
    const auto value = static_cast<unsigned>((bytes >> (8 * chosen)) & 0xff);
    result |= value << (8 * place);
  }
  return result;
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> (shift < 32 ? shift : 32));
}
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift < 32 ? 32 - shift : 0);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}

inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
// The shifts extend the sign of the low 24 bits.
inline int __mul24(int x, int y) { return static_cast<int>(std::int64_t{x << 8 >> 8} * (y << 8 >> 8)); }
inline int __mulhi(int x, int y) { return static_cast<int>(std::int64_t{x} * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) { return static_cast<unsigned>(std::uint64_t{x} * y >> 32); }
inline long long __mul64hi(long long x, long long y) {
  return static_cast<long long>(__int128_t{x} * y >> 64);
}
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned long long>(__uint128_t{x} * y >> 64);
}

inline int __hadd(int x, int y) { return static_cast<int>((std::int64_t{x} + y) >> 1); }
inline int __rhadd(int x, int y) { return static_cast<int>((std::int64_t{x} + y + 1) >> 1); }
inline unsigned __uhadd(unsigned x, unsigned y) { return static_cast<unsigned>((std::uint64_t{x} + y) >> 1); }
inline unsigned __urhadd(unsigned x, unsigned y) {
  return static_cast<unsigned>((std::uint64_t{x} + y + 1) >> 1);
}
inline unsigned __usad(unsigned x, unsigned y, unsigned sum) { return (x > y ? x - y : y - x) + sum; }
inline unsigned __sad(int x, int y, unsigned sum) {
  return static_cast<unsigned>(std::abs(std::int64_t{x} - y)) + sum;
}

// Plain overloads, as the vendors' are, so that they win over std::min and std::max.
#define POLYGPU_EXTREMES(Result, One, Other)                                         \
  inline Result min(One x, Other y) {                                                \
    return static_cast<Result>(y) < static_cast<Result>(x) ? static_cast<Result>(y)  \
                                                           : static_cast<Result>(x); \
  }                                                                                  \
  inline Result max(One x, Other y) {                                                \
    return static_cast<Result>(x) < static_cast<Result>(y) ? static_cast<Result>(y)  \
                                                           : static_cast<Result>(x); \
  }
#define POLYGPU_INTEGER_EXTREMES(T)                    \
  POLYGPU_EXTREMES(T, T, T)                            \
  POLYGPU_EXTREMES(unsigned T, unsigned T, unsigned T) \
  POLYGPU_EXTREMES(unsigned T, T, unsigned T)          \
  POLYGPU_EXTREMES(unsigned T, unsigned T, T)
#define POLYGPU_REAL_EXTREMES(Result, One, Other)                                        \
  inline Result min(One x, Other y) { return polygpu::sim::math::lesser<Result>(x, y); } \
  inline Result max(One x, Other y) { return polygpu::sim::math::greater<Result>(x, y); }
POLYGPU_INTEGER_EXTREMES(int)
POLYGPU_INTEGER_EXTREMES(long)
POLYGPU_INTEGER_EXTREMES(long long)
POLYGPU_REAL_EXTREMES(float, float, float)
POLYGPU_REAL_EXTREMES(double, double, double)
POLYGPU_REAL_EXTREMES(double, float, double)
POLYGPU_REAL_EXTREMES(double, double, float)
#undef POLYGPU_EXTREMES
#undef POLYGPU_INTEGER_EXTREMES
#undef POLYGPU_REAL_EXTREMES
