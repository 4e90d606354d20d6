// Floating-point arithmetic. What PTX lets be approximate is computed as well as the C library does.
#pragma once

#include <polygpu/ptx/rounding.hpp>

namespace polygpu::port::ptx {

template <Rounding rounding, class T>
__device__ T rounded_fma(T x, T y, T z) {
  if constexpr (std::is_same_v<T, f16>) {
    return platform::fused_halves(x, y, z);
  } else if constexpr (std::is_same_v<T, bf16>) {
    return rounded_to<T>(narrow::fused(widened(x), widened(y), widened(z)));
  } else if constexpr (rounding != Rounding::rn) {
    return in_direction<rounding, T>([=](T sign) { return directed::fused_up(sign * x, y, sign * z); });
  } else if constexpr (std::is_same_v<T, f32>) {
    return __builtin_fmaf(x, y, z);
  } else {
    return __builtin_fma(x, y, z);
  }
}

// A float has so many more bits than a 16-bit number that to round twice does no harm.
template <Rounding rounding, class T>
__device__ T rounded_sum(T x, T y) {
  if constexpr (rounding == Rounding::rn) {
    return rounded_to<T>(platform::nearest_sum(widened(x), widened(y)));
  } else {
    return rounded_fma<rounding>(x, T{1}, y);
  }
}

// But the product of two bfloat16s may be too small for a float. Adding -0 changes no sign of a zero.
template <Rounding rounding, class T>
__device__ T rounded_product(T x, T y) {
  if constexpr (std::is_same_v<T, bf16>) {
    return rounded_fma<rounding>(x, y, from_raw_bits<T>(sign_bit<T>));
  } else if constexpr (rounding == Rounding::rn) {
    return rounded_to<T>(platform::nearest_product(widened(x), widened(y)));
  } else {
    return in_direction<rounding, T>([=](T sign) { return directed::fused_up<T>(sign * x, y, -0.0); });
  }
}

template <bool flushes, class T>
__device__ T negative(T a) {
  const auto negate = []<class One>(One x) {
    return from_raw_bits<One>(raw_bits(flushed<flushes>(x)) ^ sign_bit<One>);
  };
  return for_each_half(negate, a);
}

template <bool flushes, class T>
__device__ T magnitude(T a) {
  return for_each_half(
      []<class One>(One x) { return from_raw_bits<One>(magnitude_bits(flushed<flushes>(x))); }, a);
}

template <class T>
__device__ T with_sign_of_first(T a, T b) {
  return with_magnitude_bits(a, magnitude_bits(b));
}

/// add, sub and mul.
template <Operation operation, Rounding rounding, bool flushes, bool saturates, class T>
__device__ T basic(T a, T b) {
  const auto apply = [](auto x, auto y) {
    x = flushed<flushes>(x);
    y = operation == Operation::sub ? negative<flushes>(y) : flushed<flushes>(y);
    if constexpr (operation != Operation::mul)
      return bounded<saturates, false>(flushed<flushes>(rounded_sum<rounding>(x, y)));
    return bounded<saturates, false>(
        flushed_result<flushes>([=](auto scaled) { return rounded_product<rounding>(scaled(x), y); }));
  };
  return for_each_half(apply, a, b);
}

template <Rounding rounding, bool flushes, bool saturates, bool rectifies, class T>
__device__ T fused(T a, T b, T c) {
  const auto apply = [](auto x, auto y, auto z) {
    return bounded<saturates, rectifies>(flushed_result<flushes>([=](auto scaled) {
      return rounded_fma<rounding>(scaled(flushed<flushes>(x)), flushed<flushes>(y),
                                   scaled(flushed<flushes>(z)));
    }));
  };
  return for_each_half(apply, a, b, c);
}

template <Rounding rounding, bool flushes, bool saturates, class T>
__device__ T multiply_add(T a, T b, T c) {
  return fused<rounding, flushes, saturates, false>(a, b, c);
}

template <Rounding rounding, bool flushes, class T>
__device__ T quotient(T a, T b) {
  return flushed_result<flushes>([=](auto scaled) {
    const T x = scaled(flushed<flushes>(a)), y = flushed<flushes>(b);
    if constexpr (rounding == Rounding::rn) return x / y;
    return in_direction<rounding, T>([=](T sign) { return directed::quotient_up(sign * x, y); });
  });
}

/// It multiplies by the reciprocal, which is 0 if it would be subnormal.
template <bool flushes, class T>
__device__ T approximate_quotient(T a, T b) {
  if (__builtin_fabsf(b) > 0x1p126F) return a * with_magnitude_bits(b, 0);
  return quotient<Rounding::rn, flushes>(a, b);
}

template <Rounding rounding, bool flushes, class T>
__device__ T reciprocal(T a) {
  return quotient<rounding, flushes_type<flushes, T>>(T{1}, a);
}

template <Rounding rounding, bool flushes, class T>
__device__ T square_root(T a) {
  const T x = flushed<flushes>(a);
  if constexpr (rounding == Rounding::rn) return std::sqrt(x);
  return in_direction<rounding, T>([=](T sign) { return directed::root_up(sign, x); });
}

template <Function function, class Real>
__device__ Real evaluated(Real x) {
  if constexpr (function == Function::rcp) return 1 / x;
  if constexpr (function == Function::sqrt) return std::sqrt(x);
  if constexpr (function == Function::rsqrt) return 1 / std::sqrt(x);
  if constexpr (function == Function::sin) return std::sin(x);
  if constexpr (function == Function::cos) return std::cos(x);
  if constexpr (function == Function::lg2) return std::log2(x);
  if constexpr (function == Function::ex2) return std::exp2(x);
  return std::tanh(x);
}

template <Function function, bool flushes, class T>
__device__ T approximate(T a) {
  const auto apply = []<class One>(One x) {
    return flushed<flushes>(rounded_to<One>(evaluated<function>(widened(flushed<flushes>(x)))));
  };
  return for_each_half(apply, a);
}

template <Class tested, class T>
__device__ bool is_of_class(T a) {
  using enum Class;
  const u64 bits = magnitude_bits(a);
  if constexpr (tested == finite) return bits < infinity<T>;
  if constexpr (tested == infinite) return bits == infinity<T>;
  if constexpr (tested == number) return bits <= infinity<T>;
  if constexpr (tested == notanumber) return bits > infinity<T>;
  // To PTX, zero is normal.
  const bool is_subnormal = bits != 0 && bits < least_normal<T>;
  return tested == subnormal ? is_subnormal : !is_subnormal && bits < infinity<T>;
}

/// A number wins over a NaN, unless `keeps_nan`.
template <Operation operation, bool keeps_nan, class T>
__device__ T extreme_of(T a, T b) {
  const auto x = widened(a), y = widened(b);
  if (keeps_nan && __builtin_isunordered(x, y)) return from_raw_bits<T>(sign_bit<T> - 1);
  return rounded_to<T>(operation == Operation::max ? platform::greater(x, y) : platform::lesser(x, y));
}

/// With .xorsign.abs, which come together, it compares magnitudes and multiplies signs.
template <Operation operation, bool flushes, bool keeps_nan, bool multiplies_signs, bool, class T>
__device__ T extreme(T a, T b) {
  const auto apply = []<class One>(One x, One y) {
    if (!multiplies_signs) return extreme_of<operation, keeps_nan>(flushed<flushes>(x), flushed<flushes>(y));
    const One found = extreme_of<operation, keeps_nan>(magnitude<flushes>(x), magnitude<flushes>(y));
    return is_of_class<Class::notanumber>(found)
               ? found
               : with_sign_of_first(from_raw_bits<One>(raw_bits(x) ^ raw_bits(y)), found);
  };
  return for_each_half(apply, a, b);
}

}  // namespace polygpu::port::ptx
