// What the instructions need of an AMD GPU. on_sim.hpp has the same functions, and says more about them.
#pragma once

#include <polygpu/ptx/registers.hpp>
#include <polygpu/source_location.hpp>

namespace polygpu::port::ptx::platform {

// ---- Threads

__device__ inline u32 thread_number() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline u32 compute_unit() { return __smid(); }

__device__ inline u32 dynamic_shared_size() {
  constexpr int place_of_shared_size = 7;  // group_segment_size, among the words of HSA's dispatch packet
  return ((const u32*)__builtin_amdgcn_dispatch_ptr())[place_of_shared_size] -
         __builtin_amdgcn_groupstaticsize();
}

/// The flag outlives its asm statement, and even its function, and a thread has no variable that does. The
/// optimizer passes it from one instruction to the next in a register.
__device__ inline bool& carry_flag() {
  constexpr int most_threads = 1024;
  __shared__ bool flags[most_threads];
  return flags[thread_number()];
}
__device__ inline bool carry() { return carry_flag(); }
__device__ inline void set_carry(bool is_set) { carry_flag() = is_set; }

__device__ inline void after_looking(bool are_done, SourceLocation) {
  if (!are_done) __builtin_amdgcn_s_sleep(1);
}

__device__ inline void require(bool holds, const char*) {
  if (!holds) __trap();
}

// ---- Arithmetic

template <class Real>
__device__ Real nearest_sum(Real x, Real y) {
#pragma clang fp contract(off)
  return x + y;
}
template <class Real>
__device__ Real nearest_product(Real x, Real y) {
#pragma clang fp contract(off)
  return x * y;
}

template <class Real>
__device__ Real greater(Real x, Real y) {
  return std::fmax(x, y);
}
template <class Real>
__device__ Real lesser(Real x, Real y) {
  return std::fmin(x, y);
}

__device__ inline _Float16 native(f16 x) { return __builtin_bit_cast(_Float16, x); }
__device__ inline f32 float_of_half(f16 x) { return native(x); }
__device__ inline f16 nearest_half(f32 x) { return __builtin_bit_cast(f16, static_cast<_Float16>(x)); }
__device__ inline f16 fused_halves(f16 x, f16 y, f16 z) {
  return __builtin_bit_cast(f16, __builtin_fmaf16(native(x), native(y), native(z)));
}

// ---- Memory

template <Scope scope>
inline constexpr int atomic_scope = scope == Scope::cta   ? __HIP_MEMORY_SCOPE_WORKGROUP
                                    : scope == Scope::gpu ? __HIP_MEMORY_SCOPE_AGENT
                                                          : __HIP_MEMORY_SCOPE_SYSTEM;

/// What one instruction moves.
template <std::size_t bytes>
struct Unit {
  using Type [[gnu::vector_size(bytes), gnu::may_alias]] = Unsigned<(bytes < 4 ? bytes : 4)>;
};
template <class Values>
using UnitOf = typename Unit<sizeof(Values)>::Type;

__device__ inline void check_alignment(const void*, std::size_t) {}

template <class Values>
POLYGPU_PTX_INLINED Values weak_load(const void* address) {
  return __builtin_bit_cast(Values, *static_cast<const UnitOf<Values>*>(address));
}

template <class Values>
POLYGPU_PTX_INLINED void weak_store(void* address, const Values& values) {
  *static_cast<UnitOf<Values>*>(address) = __builtin_bit_cast(UnitOf<Values>, values);
}

/// A volatile access passes the caches of its compute unit by, and a vector stays in one piece.
template <class Values>
POLYGPU_PTX_INLINED Values load_past_l1(const void* address) {
  const UnitOf<Values> unit = *static_cast<const volatile UnitOf<Values>*>(address);
  return __builtin_bit_cast(Values, unit);
}

template <Scope scope, class Values>
POLYGPU_PTX_INLINED Values relaxed_load(const void* address) {
  if constexpr (sizeof(Values) <= sizeof(u64)) {
    const auto* word = static_cast<const Unsigned<sizeof(Values)>*>(address);
    return from_raw_bits<Values>(__hip_atomic_load(word, __ATOMIC_RELAXED, atomic_scope<scope>));
  } else {
    return load_past_l1<Values>(address);
  }
}

template <Scope scope, class Values>
POLYGPU_PTX_INLINED void relaxed_store(void* address, const Values& values) {
  if constexpr (sizeof(Values) <= sizeof(u64)) {
    auto* word = static_cast<Unsigned<sizeof(Values)>*>(address);
    __hip_atomic_store(word, raw_bits(values), __ATOMIC_RELAXED, atomic_scope<scope>);
  } else {
    *static_cast<volatile UnitOf<Values>*>(address) = __builtin_bit_cast(UnitOf<Values>, values);
  }
}

template <Scope scope, class T>
POLYGPU_PTX_INLINED T relaxed_compare_and_swap(T* address, T expected, T value) {
  __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       atomic_scope<scope>);
  return expected;
}

template <Operation operation, Scope scope, class T, class Change>
POLYGPU_PTX_INLINED T relaxed_update(T* address, T value, Change change) {
#define POLYGPU_NATIVE(name, builtin, has_type)                            \
  if constexpr (operation == Operation::name && (has_type)) {              \
    return builtin(address, value, __ATOMIC_RELAXED, atomic_scope<scope>); \
  } else
  POLYGPU_NATIVE(add, __hip_atomic_fetch_add, std::is_arithmetic_v<T>)
  POLYGPU_NATIVE(min, __hip_atomic_fetch_min, std::is_integral_v<T>)
  POLYGPU_NATIVE(max, __hip_atomic_fetch_max, std::is_integral_v<T>)
  POLYGPU_NATIVE(and_, __hip_atomic_fetch_and, std::is_integral_v<T>)
  POLYGPU_NATIVE(or_, __hip_atomic_fetch_or, std::is_integral_v<T>)
  POLYGPU_NATIVE(xor_, __hip_atomic_fetch_xor, std::is_integral_v<T>)
  POLYGPU_NATIVE(exch, __hip_atomic_exchange, std::is_integral_v<T>)
#undef POLYGPU_NATIVE
  {
    auto* word = reinterpret_cast<Unsigned<sizeof(T)>*>(address);
    for (T guess = relaxed_load<scope, T>(address);;) {
      const auto found = relaxed_compare_and_swap<scope>(word, raw_bits(guess), raw_bits(change(guess)));
      if (found == raw_bits(guess)) return guess;
      guess = from_raw_bits<T>(found);
    }
  }
}

// The builtin takes only literals.
#define POLYGPU_FENCE(name, order)                                                 \
  template <Scope scope>                                                           \
  __device__ void name() {                                                         \
    if constexpr (scope == Scope::cta) __builtin_amdgcn_fence(order, "workgroup"); \
    if constexpr (scope == Scope::gpu) __builtin_amdgcn_fence(order, "agent");     \
    if constexpr (scope == Scope::sys) __builtin_amdgcn_fence(order, "");          \
  }
POLYGPU_FENCE(full_fence, __ATOMIC_SEQ_CST)
POLYGPU_FENCE(release_fence, __ATOMIC_RELEASE)
POLYGPU_FENCE(acquire_fence, __ATOMIC_ACQUIRE)
#undef POLYGPU_FENCE

// ---- Asynchronous copies, which here end at once

POLYGPU_PTX_INLINED void deliver_later(void* destination, const void* data, u32 size) {
  __builtin_memcpy(__builtin_assume_aligned(destination, sizeof(u32)), data, size);
}
__device__ inline void close_copy_group() {}
__device__ inline void deliver_copies(int) {}

}  // namespace polygpu::port::ptx::platform
