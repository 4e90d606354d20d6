// The atomic functions that only HIP has, on CUDA and the simulator, made from those that both have.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

#ifdef POLYGPU_PORT_ON_SIM
// Always inlined, so that the checker sees the caller's line.
#define POLYGPU_ATOMIC_FUNCTION [[gnu::always_inline]] inline
#else
#include <polygpu/port/atomic_types_on_cuda.hpp>
#define POLYGPU_ATOMIC_FUNCTION __device__
#endif

// On AMD GPUs the unsafe forms are faster, and fail on some kinds of memory. Here all forms are the same.
#define POLYGPU_OTHER_NAME(name, plain)                                       \
  template <class T>                                                          \
  POLYGPU_ATOMIC_FUNCTION T name(T* address, std::type_identity_t<T> value) { \
    return plain(address, value);                                             \
  }
POLYGPU_OTHER_NAME(atomicAddNoRet, atomicAdd)
POLYGPU_OTHER_NAME(safeAtomicAdd, atomicAdd)
POLYGPU_OTHER_NAME(safeAtomicMin, atomicMin)
POLYGPU_OTHER_NAME(safeAtomicMax, atomicMax)
POLYGPU_OTHER_NAME(unsafeAtomicAdd, atomicAdd)
POLYGPU_OTHER_NAME(unsafeAtomicMin, atomicMin)
POLYGPU_OTHER_NAME(unsafeAtomicMax, atomicMax)
#undef POLYGPU_OTHER_NAME

#ifndef __HIP_MEMORY_SCOPE_SYSTEM
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#endif

/// HIP's atomics with a memory order and a scope. Each is a relaxed atomic between the fences that its order
/// needs. A scope that is narrower than the device is widened to the device, or on the simulator to the
/// block.
namespace polygpu::port::ordered {

#ifdef POLYGPU_PORT_ON_SIM
constexpr sim::AtomicScope simulated(int scope) {
  if (scope == __HIP_MEMORY_SCOPE_SYSTEM) return sim::AtomicScope::system;
  return scope == __HIP_MEMORY_SCOPE_AGENT ? sim::AtomicScope::device : sim::AtomicScope::block;
}
// Each simulated atomic acquires. A fence after it would also release, which would hide races.
inline constexpr bool acquiring_needs_fence = false;
#define POLYGPU_IN_SCOPE(scope, function, ...)                            \
  ((scope) == __HIP_MEMORY_SCOPE_SYSTEM  ? function##_system(__VA_ARGS__) \
   : (scope) == __HIP_MEMORY_SCOPE_AGENT ? function(__VA_ARGS__)          \
                                         : function##_block(__VA_ARGS__))
#else
inline constexpr bool acquiring_needs_fence = true;
#define POLYGPU_IN_SCOPE(scope, function, ...) \
  ((scope) == __HIP_MEMORY_SCOPE_SYSTEM ? function##_system(__VA_ARGS__) : function(__VA_ARGS__))
#endif

/// The fence before an operation while it is made, and the fence after it while it is destroyed.
class Fences {
 public:
  POLYGPU_ATOMIC_FUNCTION Fences(int order, int scope) : order_(order), scope_(scope) {
    if (order == __ATOMIC_RELEASE || order == __ATOMIC_ACQ_REL || order == __ATOMIC_SEQ_CST) fence();
  }
  Fences(const Fences&) = delete;
  Fences& operator=(const Fences&) = delete;
  POLYGPU_ATOMIC_FUNCTION ~Fences() {
    if (acquiring_needs_fence && order_ != __ATOMIC_RELAXED && order_ != __ATOMIC_RELEASE) fence();
  }

 private:
  // NOLINTNEXTLINE(bugprone-branch-clone): only the simulator has a fence for the block here
  POLYGPU_ATOMIC_FUNCTION void fence() const { POLYGPU_IN_SCOPE(scope_, __threadfence, ); }

  int order_, scope_;
};

template <class T>
POLYGPU_ATOMIC_FUNCTION T load(const volatile T* address, int order, int scope) {
  const Fences fences(order, scope);
#ifdef POLYGPU_PORT_ON_SIM
  return sim::atomic_read(const_cast<const T*>(address), simulated(scope));
#else
  return *address;
#endif
}

template <class T>
POLYGPU_ATOMIC_FUNCTION void store(volatile T* address, std::type_identity_t<T> value, int order, int scope) {
  const Fences fences(order, scope);
#ifdef POLYGPU_PORT_ON_SIM
  sim::atomic_write(const_cast<T*>(address), simulated(scope), value);
#else
  *address = value;
#endif
}

template <class T>
POLYGPU_ATOMIC_FUNCTION bool compare_exchange(volatile T* address, T* expected, std::type_identity_t<T> value,
                                              int order_on_success, int order_on_failure, int scope) {
  // The strongest order serves for both outcomes.
  const int with_acquire = order_on_success == __ATOMIC_RELEASE ? __ATOMIC_ACQ_REL : __ATOMIC_ACQUIRE;
  const bool lacks_acquire = order_on_success == __ATOMIC_RELAXED || order_on_success == __ATOMIC_RELEASE;
  const Fences fences(order_on_failure != __ATOMIC_RELAXED && lacks_acquire ? with_acquire : order_on_success,
                      scope);
  T* const plain = const_cast<T*>(address);
  const T wanted = *expected;
  const T found = POLYGPU_IN_SCOPE(scope, atomicCAS, plain, wanted, value);
  // Bits are compared, since a NaN is not equal to itself.
  using Bits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  Bits found_bits = 0, wanted_bits = 0;
  memcpy(&found_bits, &found, sizeof found);
  memcpy(&wanted_bits, &wanted, sizeof wanted);
  if (found_bits == wanted_bits) return true;
  *expected = found;
  return false;
}

#define POLYGPU_ORDERED(name, plain)                                                                         \
  template <class T>                                                                                         \
  POLYGPU_ATOMIC_FUNCTION T name(volatile T* address, std::type_identity_t<T> value, int order, int scope) { \
    const Fences fences(order, scope);                                                                       \
    return POLYGPU_IN_SCOPE(scope, plain, const_cast<T*>(address), value);                                   \
  }
POLYGPU_ORDERED(exchange, atomicExch)
POLYGPU_ORDERED(fetch_add, atomicAdd)
POLYGPU_ORDERED(fetch_sub, atomicSub)
POLYGPU_ORDERED(fetch_and, atomicAnd)
POLYGPU_ORDERED(fetch_or, atomicOr)
POLYGPU_ORDERED(fetch_xor, atomicXor)
POLYGPU_ORDERED(fetch_min, atomicMin)
POLYGPU_ORDERED(fetch_max, atomicMax)
#undef POLYGPU_ORDERED
#undef POLYGPU_IN_SCOPE

}  // namespace polygpu::port::ordered

#undef POLYGPU_ATOMIC_FUNCTION

// Macros, since clang keeps these names for its built-in functions in every language.
#define __hip_atomic_load(...) polygpu::port::ordered::load(__VA_ARGS__)
#define __hip_atomic_store(...) polygpu::port::ordered::store(__VA_ARGS__)
#define __hip_atomic_exchange(...) polygpu::port::ordered::exchange(__VA_ARGS__)
#define __hip_atomic_compare_exchange_strong(...) polygpu::port::ordered::compare_exchange(__VA_ARGS__)
#define __hip_atomic_compare_exchange_weak(...) polygpu::port::ordered::compare_exchange(__VA_ARGS__)
#define __hip_atomic_fetch_add(...) polygpu::port::ordered::fetch_add(__VA_ARGS__)
#define __hip_atomic_fetch_sub(...) polygpu::port::ordered::fetch_sub(__VA_ARGS__)
#define __hip_atomic_fetch_and(...) polygpu::port::ordered::fetch_and(__VA_ARGS__)
#define __hip_atomic_fetch_or(...) polygpu::port::ordered::fetch_or(__VA_ARGS__)
#define __hip_atomic_fetch_xor(...) polygpu::port::ordered::fetch_xor(__VA_ARGS__)
#define __hip_atomic_fetch_min(...) polygpu::port::ordered::fetch_min(__VA_ARGS__)
#define __hip_atomic_fetch_max(...) polygpu::port::ordered::fetch_max(__VA_ARGS__)
