// The rows for CUDA's mathematical library, in the type Real. NAMED(name) is a function's name for that type.
//
// The bounds are those of the CUDA C++ Programming Guide, "Mathematical Functions". They are distances from the
// true value, from which the host's C library may be further off in the other direction.

#define EXACT(name, ...) SAME_VALUE(NAMED(name)(__VA_ARGS__))
#define ULPS(of_float, of_double) (by_size<Real>(of_float, of_double) + host_ulps)
#define BOUNDED(of_float, of_double, name, ...) WITHIN_ULPS(ULPS(of_float, of_double), NAMED(name)(__VA_ARGS__))
#define BESSEL(name, ...) WITHIN_EITHER(ULPS(9, 7), sizeof(Real) == 4 ? 2.2e-6 : 5e-12, NAMED(name)(__VA_ARGS__))

constexpr int host_ulps = 1;
const auto x = from_bits<Real>(given.x), y = from_bits<Real>(given.y), z = from_bits<Real>(given.z);
const int power = static_cast<int>(given.z % 601) - 300;
int exponent = 0;
Real first = 0, second = 0;

EXACT(sqrt, x);
EXACT(fabs, x);
EXACT(trunc, x);
EXACT(round, x);
EXACT(rint, x);
EXACT(nearbyint, x);
EXACT(ceil, x);
EXACT(floor, x);
EXACT(logb, x);
EXACT(fmin, x, y);
EXACT(fmax, x, y);
EXACT(fdim, x, y);
EXACT(fmod, x, y);
EXACT(remainder, x, y);
EXACT(copysign, x, y);
EXACT(nextafter, x, y);
EXACT(fdivide, x, y);
EXACT(fma, x, y, z);
EXACT(ldexp, x, power);
EXACT(scalbn, x, power);
EXACT(scalbln, x, power);
EXACT(frexp, x, &exponent);
SAME_BITS(isfinite(x) ? exponent : 0);
EXACT(modf, x, &first);
SAME_VALUE(first);
EXACT(remquo, x, y, &exponent);
SAME_BITS(isnan(NAMED(remainder)(x, y)) ? 0 : exponent % 8);
SAME_BITS(NAMED(lrint)(x));
SAME_BITS(NAMED(llrint)(x));
SAME_BITS(NAMED(lround)(x));
SAME_BITS(NAMED(llround)(x));
SAME_BITS(NAMED(ilogb)(x));
SAME_VALUE(min(x, y));
SAME_VALUE(max(x, y));
SAME_BITS(make_uchar4(isnan(x) != 0, isinf(x) != 0, isfinite(x) != 0, signbit(x) != 0));

BOUNDED(2, 1, rsqrt, x);
BOUNDED(1, 1 + 3, cbrt, x);  // glibc documents 4 ulps for its own
BOUNDED(1, 1, rcbrt, x);
BOUNDED(2, 1, exp, x);
BOUNDED(2, 1, exp2, x);
BOUNDED(2, 1, exp10, x);
BOUNDED(1, 1, expm1, x);
BOUNDED(1, 1, log, x);
BOUNDED(1, 1, log2, x);
BOUNDED(2, 1, log10, x);
BOUNDED(1, 1, log1p, x);
BOUNDED(2, 2, sin, x);
BOUNDED(2, 2, cos, x);
BOUNDED(4, 2, tan, x);
BOUNDED(1, 2, sinpi, x);
BOUNDED(1, 2, cospi, x);
BOUNDED(2, 2, asin, x);
BOUNDED(2, 2, acos, x);
BOUNDED(2, 2, atan, x);
BOUNDED(3, 2, sinh, x);
BOUNDED(2, 1, cosh, x);
BOUNDED(2, 1, tanh, x);
BOUNDED(3, 3, asinh, x);
BOUNDED(4, 3, acosh, x);
BOUNDED(3, 2, atanh, x);
BOUNDED(2, 2, erf, x);
BOUNDED(4, 5, erfc, x);
BOUNDED(2, 5, erfinv, x);
BOUNDED(4, 6, erfcinv, x);
BOUNDED(4, 4, erfcx, x);
BOUNDED(5, 5, normcdf, x);
BOUNDED(5, 8, normcdfinv, x);
BOUNDED(5, 10, tgamma, x);
BOUNDED(6, 6, cyl_bessel_i0, x);
BOUNDED(6, 6, cyl_bessel_i1, x);
BOUNDED(6, 4, lgamma, only_if(!is_between(x, -23.0001, -2.2637), x));
BOUNDED(3, 2, atan2, x, y);
// Where a NaN should not matter, the C library still passes on a signalling one.
BOUNDED(4, 2, pow, with_one_nan(x), with_one_nan(y));
BOUNDED(3, 2, hypot, with_one_nan(x), with_one_nan(y));
BOUNDED(2, 1, rhypot, x, y);
BOUNDED(3, 2, norm3d, x, y, z);
BOUNDED(2, 1, rnorm3d, x, y, z);
BOUNDED(3, 2, norm4d, x, y, z, x);
BOUNDED(2, 1, rnorm4d, x, y, z, x);
WITHIN_ULPS(ULPS(2, 2), (NAMED(sincos)(x, &first, &second), first));
WITHIN_ULPS(ULPS(2, 2), (NAMED(sincos)(x, &first, &second), second));
WITHIN_ULPS(ULPS(1, 2), (NAMED(sincospi)(x, &first, &second), first));
WITHIN_ULPS(ULPS(1, 2), (NAMED(sincospi)(x, &first, &second), second));
BESSEL(j0, x);
BESSEL(j1, x);
BESSEL(y0, x);
BESSEL(y1, x);
// Near 0, where the guide gives no bound, CUDA's jn is NaN.
BESSEL(jn, 3, only_if(!(fabs(x) < 0x1p-20), x));
BESSEL(yn, 3, only_if(!is_between(x, 0, 4.5), x));

// The guide gives no bound for these, so they are held to that of norm3d.
const Real coordinates[] = {x, y, z};
BOUNDED(3, 2, norm, 3, coordinates);
BOUNDED(3, 2, rnorm, 3, coordinates);

#undef EXACT
#undef ULPS
#undef BOUNDED
#undef BESSEL
#undef NAMED
