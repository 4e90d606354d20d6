// mov, which also packs registers into a wider one, and unpacks it.
#pragma once

#include <polygpu/ptx/registers.hpp>

namespace polygpu::port::ptx {

template <class T>
__device__ T moved(T a) {
  return a;
}

template <class T, std::size_t count>
__device__ Vector<T, count> moved_vector(const T (&values)[count]) {
  Vector<T, count> result;
  for (std::size_t i = 0; i < count; ++i) result.at[i] = values[i];
  return result;
}

// The first part is the lowest, as it is in memory.

template <class T, std::size_t count>
__device__ T packed(const Register (&parts)[count]) {
  Vector<Unsigned<sizeof(T) / count>, count> narrowed;
  for (std::size_t i = 0; i < count; ++i) narrowed.at[i] = parts[i];
  return __builtin_bit_cast(T, narrowed);
}

template <class T, std::size_t count>
__device__ auto unpacked(T a) {
  using Parts = Vector<Unsigned<sizeof(T) / count>, count>;
  return __builtin_bit_cast(Parts, a);
}

}  // namespace polygpu::port::ptx
