// HIP's older type for bfloat16. Unlike __hip_bfloat16 it converts to float alone, and from it only when told
// to.
#pragma once

#include <hip/hip_bf16.h>

#include <cstdint>

struct hip_bfloat16 {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // POSIX has a function of this name
  enum truncate_t { truncate };
#pragma GCC diagnostic pop

  hip_bfloat16() = default;
  __host__ __device__ explicit hip_bfloat16(float value)
      : data(__bfloat16_as_ushort(__float2bfloat16(value))) {}
  __host__ __device__ explicit hip_bfloat16(float value, truncate_t)
      : data(__bfloat16_as_ushort(__float2bfloat16_rz(value))) {}
  __host__ __device__ hip_bfloat16& operator=(const float& value) { return *this = hip_bfloat16(value); }

  __host__ __device__ static hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }
  __host__ __device__ static hip_bfloat16 round_to_bfloat16(float value, truncate_t) {
    return hip_bfloat16(value, truncate);
  }

  __host__ __device__ operator float() const { return __bfloat162float(__ushort_as_bfloat16(data)); }

  std::uint16_t data;
};

// Comparisons are those of float.
#define POLYGPU_OPERATOR(op)                                                                        \
  __host__ __device__ inline hip_bfloat16 operator op(hip_bfloat16 one, hip_bfloat16 other) {       \
    return hip_bfloat16(static_cast<float>(one) op static_cast<float>(other));                      \
  }                                                                                                 \
  __host__ __device__ inline hip_bfloat16& operator op##=(hip_bfloat16 & one, hip_bfloat16 other) { \
    return one = one op other;                                                                      \
  }
#define POLYGPU_STEP(op, assignment)                                              \
  __host__ __device__ inline hip_bfloat16& operator op(hip_bfloat16 & value) {    \
    return value assignment hip_bfloat16(1.0F);                                   \
  }                                                                               \
  __host__ __device__ inline hip_bfloat16 operator op(hip_bfloat16& value, int) { \
    const hip_bfloat16 before = value;                                            \
    op value;                                                                     \
    return before;                                                                \
  }
POLYGPU_OPERATOR(+)
POLYGPU_OPERATOR(-)
POLYGPU_OPERATOR(*)
POLYGPU_OPERATOR(/)
POLYGPU_STEP(++, +=)
POLYGPU_STEP(--, -=)
#undef POLYGPU_OPERATOR
#undef POLYGPU_STEP

__host__ __device__ inline hip_bfloat16 operator+(hip_bfloat16 value) { return value; }
__host__ __device__ inline hip_bfloat16 operator-(hip_bfloat16 value) {
  return hip_bfloat16(-static_cast<float>(value));
}
