// The arithmetic that only HIP has, on CUDA and the simulator. Templates let a program keep its own.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/port/nth_set_bit.hpp>

#include <cstdint>
#include <type_traits>

using uchar = unsigned char;
using ullong = unsigned long long;

namespace polygpu::port {

/// Adds the products of the two words' fields of `bits` bits to `sum`. The fields are signed if Sum is.
template <class Sum, class Packed>
__device__ Sum mixed_dot(const Packed& a, const Packed& b, unsigned bits, Sum sum, bool is_saturated) {
  const auto field = [bits](const Packed& packed, unsigned shift) -> long long {
    unsigned word = 0;
    memcpy(&word, &packed, sizeof word);
    return static_cast<Sum>(word << (32 - bits - shift)) >> (32 - bits);
  };
  long long total = sum;
  for (unsigned shift = 0; shift < 32; shift += bits) total += field(a, shift) * field(b, shift);
  constexpr long long least = std::is_signed_v<Sum> ? INT32_MIN : 0;
  constexpr long long most = least + UINT32_MAX;
  if (is_saturated) total = total < least ? least : total > most ? most : total;
  return static_cast<Sum>(total);
}

}  // namespace polygpu::port

#define POLYGPU_MIXED_DOT(Packed, bits, Sum)                                     \
  template <class = void>                                                        \
  __device__ Sum amd_mixed_dot(Packed a, Packed b, Sum sum, bool is_saturated) { \
    return polygpu::port::mixed_dot(a, b, bits, sum, is_saturated);              \
  }
POLYGPU_MIXED_DOT(short2, 16, int)
POLYGPU_MIXED_DOT(ushort2, 16, unsigned)
POLYGPU_MIXED_DOT(char4, 8, int)
POLYGPU_MIXED_DOT(uchar4, 8, unsigned)
POLYGPU_MIXED_DOT(int, 4, int)
POLYGPU_MIXED_DOT(unsigned, 4, unsigned)
#undef POLYGPU_MIXED_DOT

template <class = void>
__device__ int __fns64(std::uint64_t mask, unsigned base, int offset) {
  return static_cast<int>(polygpu::port::nth_set_bit(mask, base, offset));
}
template <class = void>
__device__ int __fns32(std::uint64_t mask, unsigned base, int offset) {
  return __fns64(mask, base, offset);
}

template <class = void>
__device__ double powi(double x, int power) {
  return pow(x, static_cast<double>(power));
}
template <class = void>
__device__ float powif(float x, int power) {
  return static_cast<float>(powi(x, power));
}

/// The compute unit that runs the calling thread.
template <class = void>
__device__ unsigned __smid() {
#ifdef POLYGPU_PORT_ON_SIM
  return polygpu::sim::compute_unit();
#else
  unsigned unit = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(unit));
  return unit;
#endif
}
