// Accesses whose address is not a multiple of their size. NVIDIA's GPUs refuse them, AMD's refuse only
// atomics, and a CPU refuses whatever its compiler happened to give an aligned instruction.
//
// The rewriter marks the loads and stores of assignments, in the way that <polygpu/sim/arithmetic.hpp>
// describes. Only vectors, and numbers that are reached through a pointer cast, are tested: a test of every
// float would keep loops from being vectorized.
#pragma once

#include <polygpu/sim/arithmetic.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace polygpu::sim::alignment {

/// Ends the kernel with the vendor's error. On the host, returns.
[[gnu::cold]] void refuse_atomic(const volatile void* address, std::size_t bytes);
/// As NVIDIA, ends the kernel. As AMD and on the host, returns.
[[gnu::cold]] void refuse_on_nvidia(const void* address, std::size_t alignment);

template <class T>
[[gnu::always_inline]] inline void check_atomic(const volatile T* address) {
  if (reinterpret_cast<std::uintptr_t>(address) % sizeof(T) != 0) refuse_atomic(address, sizeof(T));
}

template <class T>
concept Plain = !std::is_volatile_v<T> && std::is_trivially_copy_constructible_v<T> &&
                std::is_trivially_copy_assignable_v<T> && std::is_trivially_destructible_v<T>;
/// What a GPU moves in pieces that are wider than its members, such as a float4 or a half2.
template <class T>
concept Vector =
    std::is_class_v<T> && Plain<T> && alignof(T) >= 4 && (alignof(T) == sizeof(T) || alignof(T) >= 16);

/// Marks a load of a T, or a store.
template <class T>
struct Access {
  using Anywhere [[gnu::aligned(1)]] = T;  ///< Or clang would take a reference for aligned.
  struct Bytes {
    unsigned char all[sizeof(T)];
  };

  POLYGPU_SIM_OPERATOR static bool is_misaligned(const void* address) {
    return !std::is_constant_evaluated() &&
           __builtin_expect(reinterpret_cast<std::uintptr_t>(address) % alignof(T) != 0, false);
  }
};

template <class T>
struct Load : Access<T> {
  POLYGPU_SIM_OPERATOR T operator,(const typename Load::Anywhere& source) const {
    const void* address = __builtin_addressof(source);
    if (!Load::is_misaligned(address)) return static_cast<const T&>(source);
    refuse_on_nvidia(address, alignof(T));
    const typename Load::Bytes bytes = *static_cast<const typename Load::Bytes*>(address);
    return __builtin_bit_cast(T, bytes);
  }
};

template <class T>
struct Store : Access<T> {
  struct Target {
    T* address;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    POLYGPU_SIM_OPERATOR void operator=(T value) const {
      if (Store::is_misaligned(address)) {
        refuse_on_nvidia(address, alignof(T));
        *reinterpret_cast<typename Store::Bytes*>(address) = __builtin_bit_cast(typename Store::Bytes, value);
      } else {
        *address = value;
      }
    }
  };

  POLYGPU_SIM_OPERATOR Target operator,(typename Store::Anywhere& target) const {
    return {__builtin_addressof(target)};
  }
  /// What an iterator gives by value is not in memory.
  POLYGPU_SIM_OPERATOR T&& operator,(T&& proxy) const { return static_cast<T&&>(proxy); }
};

/// Whether to test an access to Memory, which is copied to or from an Other.
template <class Memory, class Other, bool is_through_cast, class T = std::remove_const_t<Memory>>
concept Tested = (is_through_cast && std::is_arithmetic_v<T> && Plain<T> && std::is_arithmetic_v<Other>) ||
                 (std::is_same_v<T, std::remove_const_t<Other>> && Vector<T>);

// What the rewriter writes. `Declared` is the type of a new variable, and so no load if it is a reference.

template <class Memory, bool is_through_cast, class Declared = Memory>
using Loading =
    std::conditional_t<Tested<Memory, Declared, is_through_cast>, Load<std::remove_cv_t<Memory>>, void>;
template <class Memory, bool is_through_cast, class Right>
using Storing = std::conditional_t<Tested<Memory, Right, is_through_cast>, Store<Memory>, void>;

}  // namespace polygpu::sim::alignment
