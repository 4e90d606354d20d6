// Arithmetic that C++ leaves undefined, with the values that an H100 or H200 gives under nvcc's default
// optimization, and code that the rewriter must leave as it is.
#pragma once

#include <cassert>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <type_traits>

__device__ int failures = 0;

#define EXPECT(value, ...) expect(static_cast<long long>(__VA_ARGS__), value, __LINE__)
__device__ __noinline__ void expect(long long found, long long expected, int line) {
  if (found == expected) return;
  printf("line %d: %lld, not %lld\n", line, found, expected);
  ++failures;
}

/// A value that the compiler does not know.
template <class T>
__device__ T opaque(T value) {
  volatile T copy = value;
  return copy;
}

template <class To, class From>
__device__ long long converted(From value) {
  const From unknown = opaque(value);
  const To initialized = unknown;
  To assigned[1];
  assigned[0] = unknown * 1;
  EXPECT(initialized, assigned[0]);
  EXPECT(initialized, (To)unknown);
  EXPECT(initialized, To(unknown));
  return static_cast<To>(unknown);
}

__device__ unsigned short returned(float value) { return value; }

__global__ void conversions() {
  EXPECT(INT_MAX, converted<int>(3e9F));
  EXPECT(INT_MAX, converted<int>(2147483648.0F));
  EXPECT(2147483520, converted<int>(2147483520.0F));
  EXPECT(INT_MIN, converted<int>(-INFINITY));
  EXPECT(-2, converted<int>(-2.9F));
  EXPECT(0, converted<int>(NAN));
  EXPECT(INT_MIN, converted<int>(double{NAN}));
  EXPECT(INT_MAX, converted<int>(2147483647.5));
  EXPECT(0, converted<unsigned>(-1.0F));
  EXPECT(UINT_MAX, converted<unsigned>(5e9F));
  EXPECT(0x80000000, converted<unsigned>(double{NAN}));
  EXPECT(LLONG_MAX, converted<long long>(1e19));
  EXPECT(LLONG_MIN, converted<long long>(NAN));
  EXPECT(-1, converted<unsigned long long>(1e30F));
  EXPECT(0, converted<unsigned long long>(-3e9));
  // Narrow types get the low bits of a 32-bit result.
  EXPECT(44, converted<unsigned char>(300.0F));
  EXPECT(0, converted<unsigned char>(-200.0F));
  EXPECT(255, converted<unsigned char>(5e9F));
  EXPECT(-1, converted<short>(3e9F));
  EXPECT(-25536, converted<short>(40000.0));

  const float large = opaque(1e10F);
  const int rounded = floorf(large + 0.5F);
  EXPECT(INT_MAX, rounded);
  EXPECT(USHRT_MAX, returned(large));
  EXPECT(INT_MAX, int(large * 2));
  EXPECT(0, (unsigned int)-large);
  EXPECT(UINT_MAX, static_cast<std::uint32_t>(large));
}

__global__ void shifts(bool is_amd) {
  const int bits = opaque(33);
  const unsigned ones = ~0U;
  EXPECT(is_amd ? 2 : 0, 1 << bits);
  EXPECT(is_amd ? 0 : UINT_MAX, (1U << (bits - 1)) - 1);
  EXPECT(is_amd ? INT_MAX : 0, ones >> bits);
  EXPECT(is_amd ? -50 : -1, opaque(-100) >> bits);
  EXPECT(is_amd ? INT_MIN : 0, opaque(true) << opaque(-1));
  EXPECT(1LL << 33, 1LL << bits);
  EXPECT(is_amd ? 4 : 0, 1LL << bits * 2);
  EXPECT(2, 1 << opaque((1LL << 32) + 1));
  unsigned word = opaque(6U);
  word <<= bits;
  EXPECT(is_amd ? 12 : 0, word);
}

__global__ void divisions() {
  EXPECT(-1, 7 / opaque(0));
  const int negative = opaque(-7);
  EXPECT(-1, negative / opaque(0));
  EXPECT(-1, negative % opaque(0));
  EXPECT(UINT_MAX, 7U / opaque(0));
  EXPECT(INT_MIN, INT_MIN / opaque(-1));
  EXPECT(0, INT_MIN % opaque(-1));
  EXPECT(LLONG_MIN, LLONG_MIN / opaque(-1));
  EXPECT(-1, (1LL << 40) / opaque(0));
  const long long small = opaque(7);
  EXPECT(UINT_MAX, small % opaque(0LL));
  short narrow[1]{5};
  narrow[0] /= opaque(0);
  EXPECT(-1, narrow[0]);
}

// With a call on each side, the rewriter leaves a division to the CPU.
__global__ void unmarked_divisions() {
  EXPECT(-1, opaque(7) / opaque(0));
  EXPECT(UINT_MAX, opaque(7U) % opaque(0U));
  EXPECT(INT_MIN, opaque(INT_MIN) / opaque(-1));
  EXPECT(0, opaque(LLONG_MIN) % opaque(-1LL));
  EXPECT(-1, opaque(1ULL << 40) / opaque(0ULL));
}

__device__ int identity(int value) { return value; }
__global__ void unmarked_conversion() { identity(opaque(3e9F)); }
__global__ void unmarked_shift() { opaque(opaque(1) << int{opaque(33)}); }

namespace look_alikes {

struct Scaled {
  int value;
};
template <class T>
__device__ int operator/(Scaled left, T right) {
  return left.value + right;
}
__device__ int operator<<(int left, const Scaled& right) { return left - right.value; }
__device__ float2 operator/(float2 left, int right) { return make_float2(left.x / right, left.y / right); }

struct Fields {
  unsigned three_bits : 3;
  __device__ void halve(int two) { three_bits /= two; }
};
struct __attribute__((packed)) Packed {
  char tag;
  int unaligned;
};
struct Limits {
  static const int undefined = 4;  // It has no address.
};
template <class T>
struct Box {
  static constexpr int size = sizeof(T);
  T content;
};
template <class Signature>
constexpr bool is_function = std::is_function_v<Signature>;
/// g++ 12 crashes on the decltype of these operands, and of those in the next function.
template <bool is_left>
__device__ unsigned chosen_operands(unsigned x, unsigned n) {
  const unsigned shifted = x >> (is_left ? 32 - n : n);
  return (is_left ? shifted : n) / (is_left && n != 0);
}
template <int width, int batch>
__device__ int constant_operands(int scale) {
  constexpr int columns = (width % batch == 0 ? batch : batch * 2 / 3) * width / batch;
  int ring[width] = {};
  ring[scale % width] = columns;
  const int found = ring[scale % width];
  return found / (width > 1 && batch > 1 ? scale : 1);
}
__device__ int twice(int value) { return 2 * value; }
__device__ float twice(float value) { return 2 * value; }
__device__ int larger(bool one, bool other) { return one + 2 * other; }

__device__ int half_of(int value) {
  return 4 * [=] { return value * 0.125F; }();
}

template <int... divisors>
__device__ int divided(int value) {
  return (value / ... / divisors);
}
template <class Pointer>
__device__ Pointer overload() {
  Pointer chosen = static_cast<Pointer>(twice);
  chosen = twice;
  return chosen;
}

__global__ void unchanged(float4* memory) {
  EXPECT(4, chosen_operands<true>(16, 30));
  EXPECT(2, constant_operands<6, 3>(opaque(3)));
  using Real = float;
  const int two = opaque(2);
  const int seven = opaque(7);
  EXPECT(9, Scaled{7} / two);
  const Scaled scaled{7};
  EXPECT(9, scaled / two);
  EXPECT(-5, two << scaled);
  EXPECT(7, (make_float2(7, 0) / two).x * 2);
  EXPECT(-7, (Real)-seven / two * 2);
  EXPECT(-7, (decltype(1.0))-seven / two * 2);
  EXPECT(10, (seven) + (seven) / (two));
  EXPECT(1, larger(two<seven, two>(seven) / two));
  EXPECT(1, two < seven >> (two - 1));
  EXPECT(2, divided<2, 3>(seven + 5));
  EXPECT(14, overload<int (*)(int)>()(seven));
  EXPECT(3, half_of(seven));
  EXPECT(1, is_function<int(Real)>);

  Fields fields{6};
  fields.halve(two);
  EXPECT(-1, fields.three_bits / -two);
  Packed packed{'a', 8};
  packed.unaligned >>= two;
  EXPECT(2, packed.unaligned);
  EXPECT(1, seven / Limits::undefined);

  constexpr int eight = 8;
  constexpr int one = 1;
  Box<Box<int>> nested{{eight >> one}};
  const unsigned char sizes[eight / Box<Box<int>>::size]{eight << one};
  EXPECT(4, nested.content.content);
  EXPECT(18, sizes[0] + sizeof sizes);
  EXPECT(4, [] { return eight / (one + one); }());
  switch (seven + 1) {
    case eight / one: break;
    default: EXPECT(0, 1);
  }
  const int* none = &two;
  none = (0);
  EXPECT(1, none == nullptr);

  auto& alias = memory[0];
  memory[1] = make_float4(1, 2, 3, 4);
  memory[0] = memory[1];
  EXPECT(4, alias.w);
}

}  // namespace look_alikes
