// What lets a program overload the shuffles for its own types, as it can the vendors'.
//
// Like the vendors, we have a plain function for each type of number. Two templates take all other types: one
// for those that would otherwise be converted to a number, and a fallback that loses to any overload of the
// program's.
#pragma once

#include <type_traits>

/// Calls macro(type, ...) for each type that the vendors' shuffles take.
#define POLYGPU_FOR_SHUFFLED_NUMBERS(macro, ...)                                                             \
  macro(int, __VA_ARGS__) macro(unsigned, __VA_ARGS__) macro(long, __VA_ARGS__)                              \
      macro(unsigned long, __VA_ARGS__) macro(long long, __VA_ARGS__) macro(unsigned long long, __VA_ARGS__) \
          macro(float, __VA_ARGS__) macro(double, __VA_ARGS__)

namespace polygpu::port {

template <class T>
concept ConvertsToNumber = std::is_convertible_v<T, int> || std::is_convertible_v<T, unsigned> ||
                           std::is_convertible_v<T, float> || std::is_convertible_v<T, double>;

/// An integer parameter of a fallback. It takes a user-defined conversion, and so is a worse match than any
/// integer type.
struct FallbackInt {
  template <class Integer>
    requires std::is_convertible_v<Integer, int>
  __device__ FallbackInt(Integer given) : value(static_cast<int>(given)) {}

  int value;
};

}  // namespace polygpu::port
