// CUDA's arithmetic that rounds up, down or toward zero, on AMD GPUs and the simulator. Each function rounds
// to nearest, finds exactly on which side the true result lies, and steps to the next number if it must.
#pragma once

#include <polygpu/port/cuda_dialect.hpp>
#include <polygpu/port/intrinsic.hpp>

#include <type_traits>

namespace polygpu::port::directed {

/// A number with the sign of the exact sum of the terms. Each is added to the earlier ones with nothing lost,
/// so that they come to share no bits, and rise in size.
POLYGPU_INTRINSIC_PART double sign_of_sum(double (&terms)[4]) {
  for (int next = 1; next < 4; ++next) {
    for (int earlier = 0; earlier < next; ++earlier) {
      const double sum = terms[next] + terms[earlier];
      const double earlier_in_sum = sum - terms[next];
      terms[earlier] = (terms[next] - (sum - earlier_in_sum)) + (terms[earlier] - earlier_in_sum);
      terms[next] = sum;
    }
  }
  int largest = 3;
  while (largest > 0 && terms[largest] == 0) --largest;
  return terms[largest];
}

/// A number with the sign of the exact x * y + z - w. All are finite, and w is 0 or the nearest to the rest.
POLYGPU_INTRINSIC_PART double sign_of_rest(double x, double y, double z, double w) {
  if (x == 0 || y == 0) return z - w;
  // All is scaled to bring the product near 1, where no bits underflow.
  int x_exponent = 0, y_exponent = 0, z_exponent = 0;
  x = ::frexp(x, &x_exponent);
  y = ::frexp(y, &y_exponent);
  const double z_fraction = ::frexp(z, &z_exponent);
  const int scale = x_exponent + y_exponent;
  // A term that is so many bits below another counts only by its sign.
  constexpr int far = 200;
  if (z != 0 && z_exponent - scale > far) return z != w ? z - w : x * y;
  const double product = __builtin_fma(x, y, 0.0);  // which, unlike x * y, is never fused with a later sum
  double terms[] = {product, __builtin_fma(x, y, -product),
                    ::ldexp(z_fraction, z_exponent - scale < -far ? -far : z_exponent - scale),
                    -::ldexp(w, -scale)};
  return sign_of_sum(terms);
}

/// `error` has the sign of the true result less `nearest`.
template <class Real>
POLYGPU_INTRINSIC_PART Real at_least(Real nearest, double error) {
  using Word = std::conditional_t<sizeof(Real) == 4, int, long long>;
  if (!(error > 0)) return nearest;
  // The bits hold a sign and a magnitude.
  const auto bits = __builtin_bit_cast(Word, nearest);
  return __builtin_bit_cast(Real, bits < 0 ? bits - 1 : bits + 1);
}

POLYGPU_INTRINSIC_PART bool is_finite(double x) { return __builtin_isfinite(x); }

// ---- Rounded up. An infinite result of finite operands has overflowed, and the true one lies nearer to 0.

template <class Real>
POLYGPU_INTRINSIC_PART Real fused_up(Real x, Real y, Real z) {
  Real nearest{};
  if constexpr (sizeof(Real) == 4) {
    nearest = __builtin_fmaf(x, y, z);
  } else {
    nearest = __builtin_fma(x, y, z);
  }
  if (!is_finite(x) || !is_finite(y) || !is_finite(z)) return nearest;
  return at_least(nearest, is_finite(nearest) ? sign_of_rest(x, y, z, nearest) : -nearest);
}

template <class Real>
POLYGPU_INTRINSIC_PART Real quotient_up(Real x, Real y) {
  const Real nearest = x / y;
  if (!is_finite(x) || !is_finite(y) || y == 0) return nearest;
  if (!is_finite(nearest)) return at_least(nearest, -nearest);
  const double remainder = sign_of_rest(-nearest, y, x, 0);
  return at_least(nearest, y > 0 ? remainder : -remainder);
}

/// `sign` times the square root.
template <class Real>
POLYGPU_INTRINSIC_PART Real root_up(Real sign, Real x) {
  const auto root = static_cast<Real>(__builtin_sqrt(x));
  return is_finite(root) ? at_least(sign * root, sign * sign_of_rest(-root, root, x, 0)) : sign * root;
}

/// NVIDIA's operations on floats all give the same NaN.
template <class Real>
POLYGPU_INTRINSIC_PART Real canonical(Real x) {
  return sizeof(Real) == 4 && __builtin_isnan(x) ? __builtin_nanf("0x3fffff") : x;
}

/// Of the two roundings, the one that is nearer to zero. An exact 0 has the sign that it has when rounded up.
template <class Real>
POLYGPU_INTRINSIC_PART Real toward_zero(Real down, Real up) {
  return up > 0 ? down : up;
}

}  // namespace polygpu::port::directed

// To round down is to round the negative up. `up` and `negative_up` are expressions of the parameters.
#define POLYGPU_DIRECTED(Real, name, parameters, up, negative_up) \
  POLYGPU_INTRINSIC Real name##_ru parameters {                   \
    using namespace polygpu::port::directed;                      \
    return canonical<Real>(up);                                   \
  }                                                               \
  POLYGPU_INTRINSIC Real name##_rd parameters {                   \
    using namespace polygpu::port::directed;                      \
    return canonical<Real>(-negative_up);                         \
  }                                                               \
  POLYGPU_INTRINSIC Real name##_rz parameters {                   \
    using namespace polygpu::port::directed;                      \
    return canonical<Real>(toward_zero(-negative_up, up));        \
  }
// Adding -0 changes no number, and no sign of a zero.
#define POLYGPU_ARITHMETIC(Real, f, fused)                                                                 \
  POLYGPU_DIRECTED(Real, __##f##add, (Real x, Real y), fused_up<Real>(x, 1, y), fused_up<Real>(-x, 1, -y)) \
  POLYGPU_DIRECTED(Real, __##f##sub, (Real x, Real y), fused_up<Real>(x, 1, -y), fused_up<Real>(-x, 1, y)) \
  POLYGPU_DIRECTED(Real, __##f##mul, (Real x, Real y), fused_up<Real>(x, y, -0.0),                         \
                   fused_up<Real>(-x, y, -0.0))                                                            \
  POLYGPU_DIRECTED(Real, __##f##div, (Real x, Real y), quotient_up<Real>(x, y), quotient_up<Real>(-x, y))  \
  POLYGPU_DIRECTED(Real, __##f##rcp, (Real x), quotient_up<Real>(1, x), quotient_up<Real>(-1, x))          \
  POLYGPU_DIRECTED(Real, __##f##sqrt, (Real x), root_up<Real>(1, x), root_up<Real>(-1, x))                 \
  POLYGPU_DIRECTED(Real, __##fused, (Real x, Real y, Real z), fused_up<Real>(x, y, z),                     \
                   fused_up<Real>(-x, y, -z))
POLYGPU_ARITHMETIC(float, f, fmaf)
POLYGPU_ARITHMETIC(double, d, fma)
#undef POLYGPU_ARITHMETIC

// These differ from the others only where subnormal numbers are flushed to zero, which here they never are.
POLYGPU_DIRECTED(float, __fmaf_ieee, (float x, float y, float z), fused_up(x, y, z), fused_up(-x, y, -z))
POLYGPU_INTRINSIC float __fmaf_ieee_rn(float x, float y, float z) {
  return polygpu::port::directed::canonical(__builtin_fmaf(x, y, z));
}
#undef POLYGPU_DIRECTED
