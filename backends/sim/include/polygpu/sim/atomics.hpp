// CUDA's and HIP's atomic functions and fences.
#pragma once

#include <polygpu/sim/kernel.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace polygpu::sim {

// As on a GPU, atomics are relaxed for the checker. The thread sanitizer cannot see fences, so needs more.
#ifdef POLYGPU_CHECK
inline constexpr int atomic_order = __ATOMIC_RELAXED;
#else
inline constexpr int atomic_order = __ATOMIC_SEQ_CST;
#endif

template <class T>
using WordOf =
    std::conditional_t<sizeof(T) >= 4, std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>,
                       std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>;

template <class T>
[[gnu::always_inline]] inline T atomic_read(const T* address) {
  using Word [[gnu::may_alias]] = WordOf<T>;
  const Word word = __atomic_load_n(reinterpret_cast<const Word*>(address), atomic_order);
  hint_spinning();
  return std::bit_cast<T>(word);
}

/// Replaces *address by change(*address) and returns what it held.
template <class T, class Change>
[[gnu::always_inline]] inline T atomic_update(T* address, Change change) {
  using Word [[gnu::may_alias]] = WordOf<T>;
  auto* word = reinterpret_cast<Word*>(address);
  Word before = __atomic_load_n(word, atomic_order);
  Word after{};
  do {
    after = std::bit_cast<Word>(static_cast<T>(change(std::bit_cast<T>(before))));
  } while (!__atomic_compare_exchange_n(word, &before, after, true, atomic_order, atomic_order));
  note_update(after != before);
  return std::bit_cast<T>(before);
}

template <class T>
[[gnu::always_inline]] inline T atomic_exchange(T* address, T value) {
  using Word [[gnu::may_alias]] = WordOf<T>;
  const Word before =
      __atomic_exchange_n(reinterpret_cast<Word*>(address), std::bit_cast<Word>(value), atomic_order);
  note_update(before != std::bit_cast<Word>(value));
  return std::bit_cast<T>(before);
}

template <class T>
[[gnu::always_inline]] inline T atomic_compare_exchange(T* address, T expected, T value) {
  using Word [[gnu::may_alias]] = WordOf<T>;
  auto* word = reinterpret_cast<Word*>(address);
  Word before = __atomic_load_n(word, atomic_order);
  const bool is_exchanged = before == std::bit_cast<Word>(expected) &&
                            __atomic_compare_exchange_n(word, &before, std::bit_cast<Word>(value), false,
                                                        atomic_order, atomic_order);
  note_update(is_exchanged && before != std::bit_cast<Word>(value));
  return std::bit_cast<T>(before);
}

template <class T>
T wrapping_sum(T left, T right) {
  if constexpr (std::is_integral_v<T>) {
    const auto sum = static_cast<WordOf<T>>(left) + static_cast<WordOf<T>>(right);
    return static_cast<T>(sum);
  } else {
    return left + right;
  }
}

template <class T>
T wrapping_difference(T left, T right) {
  if constexpr (std::is_integral_v<T>) {
    const auto difference = static_cast<WordOf<T>>(left) - static_cast<WordOf<T>>(right);
    return static_cast<T>(difference);
  } else {
    return left - right;
  }
}

/// The order of atomicMin and atomicMax. As on AMD GPUs, -0 comes before +0.
template <class T>
bool comes_before(T one, T other) {
  if constexpr (std::is_floating_point_v<T>) {
    if (one == other) return std::signbit(one) && !std::signbit(other);
  }
  return one < other;
}

}  // namespace polygpu::sim

// Always inlined, so that the checker sees the caller's line.
#define POLYGPU_SIM_IN_SCOPE(name, parameters, body) \
  template <class T>                                 \
  [[gnu::always_inline]] inline T name parameters {  \
    return body;                                     \
  }
#define POLYGPU_SIM_IN_ALL_SCOPES(name, parameters, body) \
  POLYGPU_SIM_IN_SCOPE(name, parameters, body)            \
  POLYGPU_SIM_IN_SCOPE(name##_block, parameters, body)    \
  POLYGPU_SIM_IN_SCOPE(name##_system, parameters, body)
#define POLYGPU_SIM_ATOMIC(name, result)                                        \
  POLYGPU_SIM_IN_ALL_SCOPES(name, (T * address, std::type_identity_t<T> value), \
                            polygpu::sim::atomic_update(address, [&](T old) { return (result); }))

POLYGPU_SIM_IN_ALL_SCOPES(atomicExch, (T * address, std::type_identity_t<T> value),
                          polygpu::sim::atomic_exchange(address, value))
POLYGPU_SIM_IN_ALL_SCOPES(atomicCAS,
                          (T * address, std::type_identity_t<T> expected, std::type_identity_t<T> value),
                          polygpu::sim::atomic_compare_exchange(address, expected, value))
POLYGPU_SIM_ATOMIC(atomicAdd, polygpu::sim::wrapping_sum(old, value))
POLYGPU_SIM_ATOMIC(atomicSub, polygpu::sim::wrapping_difference(old, value))
POLYGPU_SIM_ATOMIC(atomicMin, polygpu::sim::comes_before(value, old) ? value : old)
POLYGPU_SIM_ATOMIC(atomicMax, polygpu::sim::comes_before(old, value) ? value : old)
POLYGPU_SIM_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
POLYGPU_SIM_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
POLYGPU_SIM_ATOMIC(atomicAnd, (old & value))
POLYGPU_SIM_ATOMIC(atomicOr, old | value)
POLYGPU_SIM_ATOMIC(atomicXor, old ^ value)

#undef POLYGPU_SIM_ATOMIC
#undef POLYGPU_SIM_IN_ALL_SCOPES
#undef POLYGPU_SIM_IN_SCOPE

inline void __threadfence() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  polygpu::sim::hint_spinning();
}
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
