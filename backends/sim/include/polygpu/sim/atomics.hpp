// CUDA's and HIP's atomic functions and fences. As on a GPU, the atomics are relaxed.
#pragma once

#include <polygpu/sim/kernel.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>

namespace polygpu::sim {

template <class T>
using WordOf = std::conditional_t<sizeof(T) == 8, std::uint64_t,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>>;

/// Replaces *address by change(*address) and returns what it held.
template <class T, class Change>
T atomic_update(T* address, Change change) {
  using Word [[gnu::may_alias]] = WordOf<T>;
  auto* word = reinterpret_cast<Word*>(address);
  Word before = __atomic_load_n(word, __ATOMIC_RELAXED);
  Word after{};
  do {
    after = std::bit_cast<Word>(static_cast<T>(change(std::bit_cast<T>(before))));
  } while (!__atomic_compare_exchange_n(word, &before, after, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  // An update that changes nothing is how a spinning thread reads.
  if (after == before) hint_spinning();
  return std::bit_cast<T>(before);
}

template <class T>
T wrapping_sum(T left, T right) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<WordOf<T>>(left) + static_cast<WordOf<T>>(right));
  } else {
    return left + right;
  }
}

}  // namespace polygpu::sim

#define POLYGPU_SIM_ATOMIC_IN_SCOPE(name, result)                                                  \
  template <class T>                                                                               \
  T name(T* address, std::type_identity_t<T> value) {                                              \
    return polygpu::sim::atomic_update(address, [&]([[maybe_unused]] T old) { return (result); }); \
  }
#define POLYGPU_SIM_ATOMIC(name, result)            \
  POLYGPU_SIM_ATOMIC_IN_SCOPE(name, result)         \
  POLYGPU_SIM_ATOMIC_IN_SCOPE(name##_block, result) \
  POLYGPU_SIM_ATOMIC_IN_SCOPE(name##_system, result)

POLYGPU_SIM_ATOMIC(atomicAdd, polygpu::sim::wrapping_sum(old, value))
POLYGPU_SIM_ATOMIC(atomicSub, polygpu::sim::WordOf<T>(old) - polygpu::sim::WordOf<T>(value))
POLYGPU_SIM_ATOMIC(atomicExch, value)
POLYGPU_SIM_ATOMIC(atomicMin, value < old ? value : old)
POLYGPU_SIM_ATOMIC(atomicMax, value > old ? value : old)
POLYGPU_SIM_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
POLYGPU_SIM_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
POLYGPU_SIM_ATOMIC(atomicAnd, (old & value))
POLYGPU_SIM_ATOMIC(atomicOr, old | value)
POLYGPU_SIM_ATOMIC(atomicXor, old ^ value)

#undef POLYGPU_SIM_ATOMIC
#undef POLYGPU_SIM_ATOMIC_IN_SCOPE

template <class T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return polygpu::sim::atomic_update(address, [&](T old) { return old == expected ? value : old; });
}

template <class T>
T atomicCAS_block(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return atomicCAS(address, expected, value);
}

template <class T>
T atomicCAS_system(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return atomicCAS(address, expected, value);
}

inline void __threadfence() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  polygpu::sim::hint_spinning();
}
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
