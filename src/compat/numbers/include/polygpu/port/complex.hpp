// The simulator's cuComplex.h.
#pragma once

#include <cuda_runtime.h>

#include <cmath>

using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using cuComplex = cuFloatComplex;

// clang-format off
#define POLYGPU_COMPLEX_FUNCTIONS(Complex, Real, make, real, imaginary, conjugate, add, subtract, multiply, divide, magnitude, multiply_add) \
  __host__ __device__ inline Complex make(Real x, Real y) { return {x, y}; } \
  __host__ __device__ inline Real real(Complex a) { return a.x; } \
  __host__ __device__ inline Real imaginary(Complex a) { return a.y; } \
  __host__ __device__ inline Complex conjugate(Complex a) { return {a.x, -a.y}; } \
  __host__ __device__ inline Complex add(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
  __host__ __device__ inline Complex subtract(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
  __host__ __device__ inline Complex multiply(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
  __host__ __device__ inline Complex multiply_add(Complex a, Complex b, Complex c) { return add(multiply(a, b), c); } \
  __host__ __device__ inline Real magnitude(Complex a) { return std::hypot(a.x, a.y); } \
  __host__ __device__ inline Complex divide(Complex a, Complex b) { \
    const Real scale = std::abs(b.x) + std::abs(b.y); /* so that the squares neither overflow nor vanish */ \
    const Complex divisor{b.x / scale, b.y / scale}; \
    const Complex product = multiply({a.x / scale, a.y / scale}, conjugate(divisor)); \
    const Real norm = divisor.x * divisor.x + divisor.y * divisor.y; \
    return {product.x / norm, product.y / norm}; \
  }
POLYGPU_COMPLEX_FUNCTIONS(cuFloatComplex, float, make_cuFloatComplex, cuCrealf, cuCimagf, cuConjf, cuCaddf, cuCsubf, cuCmulf, cuCdivf, cuCabsf, cuCfmaf)
POLYGPU_COMPLEX_FUNCTIONS(cuDoubleComplex, double, make_cuDoubleComplex, cuCreal, cuCimag, cuConj, cuCadd, cuCsub, cuCmul, cuCdiv, cuCabs, cuCfma)
#undef POLYGPU_COMPLEX_FUNCTIONS
// clang-format on

__host__ __device__ inline cuComplex make_cuComplex(float x, float y) { return {x, y}; }

__host__ __device__ inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return {static_cast<double>(a.x), static_cast<double>(a.y)};
}

__host__ __device__ inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return {static_cast<float>(a.x), static_cast<float>(a.y)};
}
