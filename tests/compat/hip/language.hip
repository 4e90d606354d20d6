// What HIP's kernel language has beyond CUDA's. Nothing here depends on the width of a warp.
#ifdef __NVCC__
#pragma nv_diag_suppress 20012  // HIP 5's own hip_bfloat16 has a needless __device__
#endif
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_math_constants.h>
#include <hip/hip_runtime.h>

#include <cstdio>
#include <type_traits>

#include "language.hpp"

namespace {

constexpr int threads = 64;

/// What the kernels write. It starts as all zeros.
struct Results {
  long long vectors[12];
  float spread;
  long long bits[7];
  long long halves[5];
  long long arithmetic[6];
  unsigned long long matching;
  int ran;

  float difference, least, greatest;
  double sum, swapped;
  unsigned long count;
  int ordered, message, flag, received, exchanges[3];
};

template <int count>
__device__ void keep(const long long (&values)[count], long long (&out)[count]) {
  for (int i = 0; i < count; ++i) out[i] = values[i];
}

template <int count>
void show(const char* title, const long long (&values)[count]) {
  std::printf("%s:", title);
  for (const long long value : values) std::printf(" %lld", value);
  std::puts("");
}

static_assert(!std::is_convertible_v<float, float4>);

__global__ void vectors(Results* out, float three) {
  const int2 v = make_int2(6, 11), w = make_int2(4, 1);
  uchar3 wrapped = make_uchar3(1, 2, 255);
  const uchar3 before = wrapped++;
  longlong3 wide = make_longlong3(1, 2, 4);
  wide <<= make_longlong3(0, 0, 32);
  --wide;
  keep({(-v).y, (~v).y, (v % w).x, (v & 3).y, (v ^ w).y, (64 >> w).x, before.z, wrapped.z, wide.z,
        v == make_int2(6, 0), make_int2(7, 7) == 7, static_cast<long long>((24 / make_double3(1, 2, 3)).z)},
       out->vectors);
  out->spread = static_cast<float4>(three).w + static_cast<float>(uint3(3).z);
}

__global__ void bits(Results* out) {
  if (threadIdx.x >= 6 || threadIdx.x == 1) return;
  const auto below = static_cast<long long>(__lanemask_lt());
  const auto above = static_cast<long long>(__lanemask_gt());
#ifdef POLYGPU_PORT_ON_HIP
  const unsigned long long matching = __ballot(threadIdx.x % 2);  // ROCm 5 has no __match_any
#else
  const unsigned long long matching = __match_any(threadIdx.x % 2);
#endif
  if (__lane_id() != 3) return;
  out->matching = matching;
  keep({below, above, static_cast<long long>(__lanemask_eq()), __bitextract_u32(0xabcd, 4, 8),
        static_cast<long long>(__bitinsert_u64(1, 0xff, 32, 2)), __lastbit_u32_u64(0x50),
        static_cast<__half_raw>(__float2half(-2)).x},
       out->bits);
}

__global__ void halves(Results* out) {
  const __half one = __float2half(1), two = __float2half(2);
  const __half2 pair = __halves2half2(one, two);
  keep({__hltu(one, two), __hgeu(one, two), __hequ(two, two), pair < __hadd2(pair, pair),
        pair < __halves2half2(two, two)},
       out->halves);
}

__global__ void arithmetic(Results* out) {
  hip_bfloat16 older(257.0F);
  older += hip_bfloat16(259.0F, hip_bfloat16::truncate);
  HIP_vector_type<int, 2> pair = make_int2(3, 4);
  pair *= make_int2(2, 2) + pair;
#if __HIP_ARCH_HAS_DOUBLES__
  const auto power = static_cast<long long>(powi(-2.0, 5));
#else
  const long long power = 0;
#endif
  keep({static_cast<long long>(older * 2.0F), older.data, pair.y, power, __smid() < 1024,
        static_cast<long long>(HIP_TWO_TO_23_F)},
       out->arithmetic);
#ifndef POLYGPU_PORT_ON_HIP  // ROCm has these only for some GPUs
  if (amd_mixed_dot(make_char4(1, -2, 3, 4), make_char4(5, 6, 7, -8), 100, false) != 82 ||
      amd_mixed_dot(make_short2(32767, 32767), make_short2(32767, 32767), 1 << 30, true) != INT_MAX ||
      amd_mixed_dot(0xf2, 0x33, 0, false) != 3 || amd_mixed_dot(0xf2U, 0x33U, 0U, false) != 51)
    printf("amd_mixed_dot is wrong\n");
#endif
}

// On the simulator, as on AMD GPUs, a vector is a HIP_vector_type. On NVIDIA's it is CUDA's plain struct.
#ifdef POLYGPU_PORT_ON_SIM
static_assert(alignof(double4) == 32 && sizeof(float3) == 12 && alignof(uchar2) == 2);
static_assert(std::is_trivial_v<float4> && std::is_same_v<char4::value_type, char>);

template <class T, unsigned size>
__device__ T last_of(const HIP_vector_type<T, size>& vector) {
  return vector[size - 1];
}

__global__ void use_members() {
  int4 squares = make_int4(1, 2, 3, 4);
  squares.data *= squares.data;
  squares[0] = 7;
  if (squares.x != 7 || squares.data[2] != 9 || last_of(squares) != 16 || last_of(make_float3(1, 2, 3)) != 3)
    printf("the members of a vector are wrong\n");
}
#endif

__global__ void atomics(Results* out) {
  const auto own = static_cast<float>(threadIdx.x);
  atomicSub(&out->difference, 0.25F);
  atomicMin(&out->least, 0.5F - own);
  atomicMax_system(&out->greatest, own - 0.5F);
#ifdef POLYGPU_PORT_ON_HIP
  atomicAdd(&out->sum, 0.5);  // Debian's ROCm 6.4 does not declare the unsafe form
#else
  unsafeAtomicAdd(&out->sum, 0.5);
#endif
  atomicAdd(&out->count, 1UL << 32);
  __hip_atomic_fetch_add(&out->ordered, 2, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  if (threadIdx.x != 0) return;
  atomicCAS(&out->swapped, 0.0, 1.5);
  int expected = 5;
  for (int attempt = 0; attempt < 2; ++attempt) {
    out->exchanges[attempt] = __hip_atomic_compare_exchange_strong(
        &out->exchanges[2], &expected, 9, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
  }
}

// The reader comes first, so on the simulator it has to let the writer run.
__global__ void pass_message(Results* out) {
  if (threadIdx.x == 0) {
    for (int seen = 0; seen == 0;)
      seen = __hip_atomic_load(&out->flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP);
    out->received = out->message;
  } else if (threadIdx.x == threads) {
    out->message = 42;
    __hip_atomic_store(&out->flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  }
}

template <int most>
__global__ void __launch_bounds__(most, 1) bounded(Results* out) {
  atomicAdd(&out->ran, 1);
}

/// A vector that is made from one number has it in every component only where porting.md says so.
constexpr bool spreads_numbers() {
#if defined(POLYGPU_PORT_ON_SIM)
  return true;
#elif defined(__HIP_PLATFORM_AMD__)
  return HIP_VERSION_MAJOR < 7;
#else
  return false;
#endif
}

}  // namespace

void show_language() {
  Results* out = nullptr;
  Results results{};
  CHECK(hipMalloc(&out, sizeof results));
  CHECK(hipMemset(out, 0, sizeof results));
  vectors<<<1, 1>>>(out, 3);
  bits<<<1, threads>>>(out);
  halves<<<1, 1>>>(out);
  arithmetic<<<1, 1>>>(out);
#ifdef POLYGPU_PORT_ON_SIM
  use_members<<<1, 1>>>();
#endif
  atomics<<<1, threads>>>(out);
  pass_message<<<1, 2 * threads>>>(out);
  bounded<threads><<<1, threads>>>(out);
  CHECK(hipGetLastError());
  bounded<threads><<<1, dim3(threads, 2)>>>(out);
  const bool is_refused = hipGetLastError() != hipSuccess;
  hipFuncAttributes attributes{};
  CHECK(hipFuncGetAttributes(&attributes, reinterpret_cast<const void*>(&bounded<threads>)));
  CHECK(hipMemcpy(&results, out, sizeof results, hipMemcpyDeviceToHost));
  CHECK(hipFree(out));

  show("vectors", results.vectors);
  std::printf("from a number: %d\n", results.spread == (spreads_numbers() ? 6.0F : 0.0F));
  show("bits", results.bits);
  std::printf("matching lanes: %llu\n", results.matching);
  show("halves", results.halves);
  show("arithmetic", results.arithmetic);
  std::printf("constants: %.5f %.9f\n", HIP_PI_F, HIP_LN2);
  std::printf("atomics: %g %g %g %g %g %lu\n", results.difference, results.least, results.greatest,
              results.sum, results.swapped, results.count >> 32);
  std::printf("ordered atomics: %d %d %d %d %d\n", results.ordered, results.exchanges[0],
              results.exchanges[1], results.exchanges[2], results.received);
  std::printf("launch bounds: %d %d %d\n", results.ran, is_refused, attributes.maxThreadsPerBlock);
}
