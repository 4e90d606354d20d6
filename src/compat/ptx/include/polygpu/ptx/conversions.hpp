// cvt. Of two sources that go into one register, the first is the high half.
#pragma once

#include <polygpu/port/byte_floats.hpp>
#include <polygpu/ptx/bits.hpp>
#include <polygpu/ptx/rounding.hpp>

#include <limits>

namespace polygpu::port::ptx {

// ---- To integers

template <bool saturates, class To, class From>
__device__ To integer_from_integer(From a) {
  constexpr s128 least = std::numeric_limits<To>::min(), most = std::numeric_limits<To>::max();
  const s128 value = a;
  return static_cast<To>(!saturates ? value : value < least ? least : value > most ? most : value);
}

template <Rounding rounding, bool flushes, class T>
__device__ auto whole_number(T a) {
  const auto x = widened(flushed<flushes_type<flushes, T>>(a));
  if constexpr (rounding == Rounding::rz) return std::trunc(x);
  if constexpr (rounding == Rounding::rm) return std::floor(x);
  if constexpr (rounding == Rounding::rp) return std::ceil(x);
  return std::rint(x);
}

/// It always saturates. NaN gives 0, or the top bit alone if either type has 64 bits.
template <Rounding rounding, bool flushes, class To, class From>
__device__ To integer_from_real(From a) {
  constexpr To least = std::numeric_limits<To>::min(), most = std::numeric_limits<To>::max();
  const auto whole = whole_number<rounding, flushes>(a);
  using Real = decltype(+whole);
  if (__builtin_isnan(whole)) return static_cast<To>(sizeof(To) == 8 || sizeof(From) == 8 ? sign_bit<To> : 0);
  if (whole >= static_cast<Real>(most)) return most;
  return whole <= static_cast<Real>(least) ? least : static_cast<To>(whole);
}

/// `rest` fills what the two fields leave of the word.
template <class To, class From>
__device__ u32 packed_saturated(From high, From low, u32 rest = 0) {
  const auto field = [](From x) { return static_cast<u32>(clamped<To>(x)) & lowest_bits<u32>(width_of<To>); };
  return field(low) | field(high) << width_of<To> | shifted_left(rest, 2 * width_of<To>);
}

// ---- To floating point

template <Rounding rounding, bool flushes, bool saturates, class To, class From>
__device__ To whole_real(From a) {
  return bounded<saturates, false>(rounded_to<To>(whole_number<rounding, flushes>(a)));
}

template <Rounding rounding, bool flushes, bool saturates, bool rectifies, bool stays_finite, class To,
          class From>
__device__ To real_from(From a) {
  // Whatever PTX says, the GPU flushes nothing on the way to a half.
  constexpr bool flushes_source = flushes_type<flushes, From> && !std::is_same_v<To, f16>;
  constexpr bool flushes_result = flushes_type<flushes, To> && !std::is_integral_v<From>;
  const auto source = widened(flushed<flushes_source>(a));
  const auto convert = [=](auto scaled) { return rounded_to<To, rounding>(scaled(source)); };
  const To result = bounded<saturates, rectifies>(flushed_result<flushes_result>(convert));
  return stays_finite && magnitude_bits(result) == infinity<To>
             ? with_magnitude_bits(result, infinity<To> - 1)
             : result;
}

template <Rounding rounding, bool rectifies, bool stays_finite, class To, class From>
__device__ To pair_from_reals(From high, From low) {
  const auto convert = [](From x) {
    return real_from<rounding, false, false, rectifies, stays_finite, typename To::Element>(x);
  };
  return {convert(low), convert(high)};
}

template <Rounding rounding, bool rectifies, bool stays_finite, class To, class From>
__device__ To tf32_from_real(From a) {
  constexpr unsigned dropped = 13;
  constexpr u32 step = 1U << dropped;
  if (__builtin_isnan(a)) return {static_cast<u32>(sign_bit<f32> - step)};
  const f32 x = bounded<false, rectifies>(a);
  auto bits = static_cast<u32>(magnitude_bits(x));
  if constexpr (rounding == Rounding::rn) bits = detail::shift_rounding(bits, dropped) << dropped;
  if constexpr (rounding == Rounding::rna) bits += step / 2;
  bits -= bits % step;
  if (stays_finite && bits == infinity<f32>) bits -= step;
  return {raw_bits(with_magnitude_bits(x, bits))};
}

// ---- Floating point of 8 bits

/// Rounds to the nearest finite number.
template <class Byte>
__device__ Byte nearest_byte(f32 x) {
  return {byte_float::nearest(
      x, std::is_same_v<Byte, e4m3> ? byte_float::Format::e4m3 : byte_float::Format::e5m2, true)};
}

__device__ inline f32 widened(e4m3 x) { return byte_float::to_float(x.bits, byte_float::Format::e4m3); }
__device__ inline f32 widened(e5m2 x) { return byte_float::to_float(x.bits, byte_float::Format::e5m2); }

template <bool rectifies, class To, class From>
__device__ To bytes_from_reals(From high, From low) {
  const auto convert = [](From x) {
    return nearest_byte<typename To::Element>(bounded<false, rectifies>(x));
  };
  return {convert(low), convert(high)};
}

template <bool rectifies, class To, class From>
__device__ To bytes_from_pair(From a) {
  return bytes_from_reals<rectifies, To>(widened(a.high), widened(a.low));
}

template <bool rectifies, class To, class From>
__device__ To pair_from_bytes(From a) {
  return pair_from_reals<Rounding::rn, rectifies, false, To>(widened(a.high), widened(a.low));
}

}  // namespace polygpu::port::ptx
