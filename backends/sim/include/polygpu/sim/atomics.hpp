// CUDA's and HIP's atomic functions and fences.
#pragma once

#include <polygpu/sim/alignment.hpp>
#include <polygpu/sim/atomic_words.hpp>
#include <polygpu/sim/kernel.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace polygpu::sim {

template <class T>
using WordOf =
    std::conditional_t<sizeof(T) >= 4, std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>,
                       std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>;

template <class T>
[[gnu::always_inline]] inline T atomic_read(const T* address, AtomicScope scope) {
  alignment::check_atomic(address);
  const WordOf<T> word = atomic_words::load<WordOf<T>>(address, scope);
  hint_spinning();
  return std::bit_cast<T>(word);
}

template <class T>
[[gnu::always_inline]] inline void atomic_write(T* address, AtomicScope scope, T value) {
  alignment::check_atomic(address);
  atomic_words::store(address, scope, std::bit_cast<WordOf<T>>(value));
  note_update(true);
}

/// Replaces *address by change(*address) and returns what it held.
template <class T, class Change>
[[gnu::always_inline]] inline T atomic_update(T* address, AtomicScope scope, Change change) {
  alignment::check_atomic(address);
  using Word = WordOf<T>;
  const auto change_word = [&](Word word) {
    return std::bit_cast<Word>(static_cast<T>(change(std::bit_cast<T>(word))));
  };
  const auto [before, after] = atomic_words::update<Word>(address, scope, change_word);
  note_update(after != before);
  return std::bit_cast<T>(before);
}

template <class T>
[[gnu::always_inline]] inline T atomic_exchange(T* address, AtomicScope scope, T value) {
  alignment::check_atomic(address);
  const auto after = std::bit_cast<WordOf<T>>(value);
  const auto before = atomic_words::exchange(address, scope, after);
  note_update(after != before);
  return std::bit_cast<T>(before);
}

template <class T>
[[gnu::always_inline]] inline T atomic_compare_exchange(T* address, AtomicScope scope, T expected, T value) {
  alignment::check_atomic(address);
  const auto guess = std::bit_cast<WordOf<T>>(expected);
  const auto after = std::bit_cast<WordOf<T>>(value);
  const auto before = atomic_words::compare_exchange(address, scope, guess, after);
  note_update(before == guess && before != after);
  return std::bit_cast<T>(before);
}

inline void fence(AtomicScope scope) {
  atomic_words::fence(scope);
  hint_spinning();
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
#define POLYGPU_SIM_IN_SCOPE(name, its_scope, parameters, body)  \
  template <class T>                                             \
  [[gnu::always_inline]] inline T name parameters {              \
    constexpr auto scope = polygpu::sim::AtomicScope::its_scope; \
    return body;                                                 \
  }
#define POLYGPU_SIM_IN_ALL_SCOPES(name, parameters, body)     \
  POLYGPU_SIM_IN_SCOPE(name, device, parameters, body)        \
  POLYGPU_SIM_IN_SCOPE(name##_block, block, parameters, body) \
  POLYGPU_SIM_IN_SCOPE(name##_system, system, parameters, body)
#define POLYGPU_SIM_ATOMIC(name, result)                                        \
  POLYGPU_SIM_IN_ALL_SCOPES(name, (T * address, std::type_identity_t<T> value), \
                            polygpu::sim::atomic_update(address, scope, [&](T old) { return (result); }))

POLYGPU_SIM_IN_ALL_SCOPES(atomicExch, (T * address, std::type_identity_t<T> value),
                          polygpu::sim::atomic_exchange(address, scope, value))
POLYGPU_SIM_IN_ALL_SCOPES(atomicCAS,
                          (T * address, std::type_identity_t<T> expected, std::type_identity_t<T> value),
                          polygpu::sim::atomic_compare_exchange(address, scope, expected, value))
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

inline void __threadfence() { polygpu::sim::fence(polygpu::sim::AtomicScope::device); }
inline void __threadfence_block() { polygpu::sim::fence(polygpu::sim::AtomicScope::block); }
inline void __threadfence_system() { polygpu::sim::fence(polygpu::sim::AtomicScope::system); }
