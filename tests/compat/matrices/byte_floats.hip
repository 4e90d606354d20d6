// hip/hip_fp8.h. expected_byte_floats.txt is what ROCm 7's own header gives on the host. With IN_KERNEL set,
// a kernel converts too, and must agree.
#include <hip/hip_fp8.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

struct Hash {
  unsigned long long value = 1;

  void add_bits(unsigned long long bits) { value = (value ^ bits ^ value >> 29) * 1099511628211ULL; }
  /// NaNs differ in their bits.
  void add(double number) {
    unsigned long long bits = 0;
    std::memcpy(&bits, &number, sizeof number);
    add_bits(std::isnan(number) ? 1 : bits);
  }
};

/// Each sign, exponent and first 5 bits of a fraction, with the least and the greatest rest, and none.
Hash from_wider_types(__hip_saturation_t saturation, __hip_fp8_interpretation_t kind) {
  Hash hash;
  for (unsigned leading = 0; leading < 1U << 14; ++leading) {
    for (const unsigned rest : {0U, 1U, (1U << 18) - 1}) {
      const unsigned bits = leading << 18 | rest;
      float number = 0;
      std::memcpy(&number, &bits, sizeof number);
      // For smaller numbers, ROCm shifts by more bits than a word has.
      if (number != 0 && std::fabs(number) < 0x1p-24F) continue;
      hash.add_bits(__hip_cvt_float_to_fp8(number, saturation, kind));
      hash.add_bits(__hip_cvt_double_to_fp8(number * (1 + 0x1p-40), saturation, kind));
    }
  }
  return hash;
}

template <class One, class Two, class Four>
void try_format(const char* name) {
  Hash widened, narrowed, vectors;
  for (int code = 0; code < 256; ++code) {
    One one;
    one.__x = static_cast<__hip_fp8_storage_t>(code);
    const float number = one;
    const __half as_half = one.operator __half();
    const __hip_bfloat16 as_bfloat16 = one.operator __hip_bfloat16();
    for (const double each :
         {double{number}, double{__half2float(as_half)}, double{__bfloat162float(as_bfloat16)}})
      widened.add(each);
    widened.add(static_cast<bool>(one));
    // ROCm's host code makes an infinity finite in a double or a vector, and an integer of it is undefined.
    if (std::isinf(number)) continue;
    widened.add(one);
    for (const int each :
         {static_cast<int>(one), int{static_cast<short>(one)}, int{static_cast<signed char>(one)},
          int{static_cast<unsigned char>(one)}, int{static_cast<unsigned short>(one)}})
      widened.add(each);
    widened.add_bits(static_cast<unsigned long long>(one) + static_cast<unsigned>(one) +
                     static_cast<long>(one));
    if (std::isnan(number)) continue;

    for (const One each :
         {One(as_half), One(as_bfloat16), One(3 * code - 300), One(300UL * code), One(number * 1.07)})
      narrowed.add_bits(each.__x);

    const float4 floats = make_float4(number, 1, -number / 3, 500);
    const __half2 halves = __floats2half2_rn(number, 3);
    const __hip_bfloat162 bfloats = __float22bfloat162_rn(make_float2(-5, number));
    for (const Two two :
         {Two(make_float2(number, 2)), Two(make_double2(7, number)), Two(halves), Two(bfloats)}) {
      const float2 pair = two;
      vectors.add_bits(two.__x);
      vectors.add(pair.x + 1e6 * pair.y - __high2float(two.operator __half2()));
    }
    for (const Four four :
         {Four(floats), Four(make_double4(1, 2, 3, number)), Four(halves, __floats2half2_rn(8, 9)),
          Four(bfloats, __float22bfloat162_rn(make_float2(8, 9)))}) {
      const float4 all = four;
      vectors.add_bits(four.__x);
      for (const float each : {all.x, all.y, all.z, all.w}) vectors.add(each);
    }
  }
  std::printf("%s has %u and %u bits in %zu byte\n", name, One::__we, One::__wm, sizeof(One));
  std::printf("  saturating %016llx, not saturating %016llx\n",
              from_wider_types(__HIP_SATFINITE, One::__default_interpret).value,
              from_wider_types(__HIP_NOSAT, One::__default_interpret).value);
  std::printf("  widened %016llx, narrowed %016llx, vectors %016llx\n", widened.value, narrowed.value,
              vectors.value);
}

/// Both families have the same numbers between these powers of two.
__host__ __device__ float rounded(unsigned step) {
  const float number = 1 + static_cast<float>(step) * 0.37F;
#if HIP_FP8_TYPE_FNUZ
  return __hip_fp8_e4m3_fnuz(number);
#else
  return __hip_fp8_e4m3(number);
#endif
}

__global__ void round_all(float* numbers) { numbers[threadIdx.x] = rounded(threadIdx.x); }

bool does_kernel_agree() {
  constexpr unsigned threads = 256;
  float* numbers = nullptr;
  if (hipMallocManaged(&numbers, threads * sizeof(float)) != hipSuccess) return false;
  round_all<<<1, threads>>>(numbers);
  bool agrees = hipDeviceSynchronize() == hipSuccess;
  for (unsigned i = 0; i < threads && agrees; ++i) agrees = numbers[i] == rounded(i);
  return hipFree(numbers) == hipSuccess && agrees;
}

}  // namespace

int main() {
  try_format<__hip_fp8_e4m3, __hip_fp8x2_e4m3, __hip_fp8x4_e4m3>("e4m3");
  try_format<__hip_fp8_e5m2, __hip_fp8x2_e5m2, __hip_fp8x4_e5m2>("e5m2");
  try_format<__hip_fp8_e4m3_fnuz, __hip_fp8x2_e4m3_fnuz, __hip_fp8x4_e4m3_fnuz>("e4m3_fnuz");
  try_format<__hip_fp8_e5m2_fnuz, __hip_fp8x2_e5m2_fnuz, __hip_fp8x4_e5m2_fnuz>("e5m2_fnuz");
  return std::getenv("IN_KERNEL") == nullptr || does_kernel_agree() ? 0 : 1;
}
