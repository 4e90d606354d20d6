// The operators of HIP's vector types, on CUDA and the simulator. They work component by component, and a
// number stands for a vector that has it in every component. A program's own operators win over these
// templates.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

namespace polygpu::port {

template <class T>
inline constexpr bool is_vector = false;

#ifdef POLYGPU_SIM_IS_HIP_FILE
template <class T, unsigned size>
inline constexpr bool is_vector<HIP_vector_type<T, size>> = true;
#endif

/// CUDA's vector of `size` components of type T.
template <class T, unsigned size>
struct VectorOf;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // CUDA 13 would rather have double4_16a
#define POLYGPU_IS_VECTOR(name, size)                 \
  template <>                                         \
  inline constexpr bool is_vector<name##size> = true; \
  template <>                                         \
  struct VectorOf<decltype(name##size::x), size> {    \
    using Type = name##size;                          \
  };
#define POLYGPU_ARE_VECTORS(name) \
  POLYGPU_IS_VECTOR(name, 1) POLYGPU_IS_VECTOR(name, 2) POLYGPU_IS_VECTOR(name, 3) POLYGPU_IS_VECTOR(name, 4)
POLYGPU_ARE_VECTORS(char)
POLYGPU_ARE_VECTORS(uchar)
POLYGPU_ARE_VECTORS(short)
POLYGPU_ARE_VECTORS(ushort)
POLYGPU_ARE_VECTORS(int)
POLYGPU_ARE_VECTORS(uint)
POLYGPU_ARE_VECTORS(long)
POLYGPU_ARE_VECTORS(ulong)
POLYGPU_ARE_VECTORS(longlong)
POLYGPU_ARE_VECTORS(ulonglong)
POLYGPU_ARE_VECTORS(float)
POLYGPU_ARE_VECTORS(double)
#undef POLYGPU_ARE_VECTORS
#undef POLYGPU_IS_VECTOR
#pragma GCC diagnostic pop

template <class V>
concept Vector = is_vector<V>;
template <class V>
concept IntegerVector = Vector<V> && std::is_integral_v<decltype(V::x)>;

/// What may stand beside a vector V: another V, or anything that converts to a component.
template <class Operand, class V>
concept OperandFor = (Vector<Operand> && std::is_convertible_v<const Operand&, V>) ||
                     std::is_convertible_v<const Operand&, decltype(V::x)>;

template <Vector V, class Combine>
__host__ __device__ constexpr V by_component(V one, const V& other, Combine combine) {
  using Scalar = decltype(V::x);
  one.x = static_cast<Scalar>(combine(one.x, other.x));
  if constexpr (sizeof(V) >= 2 * sizeof(Scalar)) one.y = static_cast<Scalar>(combine(one.y, other.y));
  if constexpr (sizeof(V) >= 3 * sizeof(Scalar)) one.z = static_cast<Scalar>(combine(one.z, other.z));
  if constexpr (sizeof(V) >= 4 * sizeof(Scalar)) one.w = static_cast<Scalar>(combine(one.w, other.w));
  return one;
}

template <Vector V, class Operand>
__host__ __device__ constexpr V as_vector(const Operand& operand) {
  if constexpr (Vector<Operand>) {
    return operand;
  } else {
    const auto number = static_cast<decltype(V::x)>(operand);
    return by_component(V{}, V{}, [number](auto, auto) { return number; });
  }
}

}  // namespace polygpu::port

#ifndef POLYGPU_SIM_IS_HIP_FILE
template <class T, unsigned size>
using HIP_vector_type =
    typename polygpu::port::VectorOf<std::conditional_t<std::is_same_v<T, char>, signed char, T>, size>::Type;
#endif

/// A vector that has one number in every component, in each release of HIP.
template <class T, unsigned size>
__host__ __device__ constexpr HIP_vector_type<T, size> make_vector_type(T number) {
  return polygpu::port::as_vector<HIP_vector_type<T, size>>(number);
}

#define POLYGPU_VECTOR_OPERATOR(Kind, op)                                                    \
  template <polygpu::port::Kind V, polygpu::port::OperandFor<V> Operand>                     \
  __host__ __device__ constexpr V operator op(const V& one, const Operand& other) {          \
    return polygpu::port::by_component(one, polygpu::port::as_vector<V>(other),              \
                                       [](auto left, auto right) { return left op right; }); \
  }                                                                                          \
  template <polygpu::port::Kind V, polygpu::port::OperandFor<V> Number>                      \
    requires(!polygpu::port::Vector<Number>)                                                 \
  __host__ __device__ constexpr V operator op(const Number& one, const V& other) {           \
    return polygpu::port::as_vector<V>(one) op other;                                        \
  }                                                                                          \
  template <polygpu::port::Kind V, polygpu::port::OperandFor<V> Operand>                     \
  __host__ __device__ constexpr V& operator op##=(V & one, const Operand & other) {          \
    return one = one op other;                                                               \
  }
POLYGPU_VECTOR_OPERATOR(Vector, +)
POLYGPU_VECTOR_OPERATOR(Vector, -)
POLYGPU_VECTOR_OPERATOR(Vector, *)
POLYGPU_VECTOR_OPERATOR(Vector, /)
POLYGPU_VECTOR_OPERATOR(IntegerVector, %)
POLYGPU_VECTOR_OPERATOR(IntegerVector, &)
POLYGPU_VECTOR_OPERATOR(IntegerVector, |)
POLYGPU_VECTOR_OPERATOR(IntegerVector, ^)
POLYGPU_VECTOR_OPERATOR(IntegerVector, <<)
POLYGPU_VECTOR_OPERATOR(IntegerVector, >>)
#undef POLYGPU_VECTOR_OPERATOR

#define POLYGPU_VECTOR_STEP(op, assignment)                     \
  template <polygpu::port::Vector V>                            \
  __host__ __device__ constexpr V& operator op(V & vector) {    \
    return vector assignment 1;                                 \
  }                                                             \
  template <polygpu::port::Vector V>                            \
  __host__ __device__ constexpr V operator op(V& vector, int) { \
    const V before = vector;                                    \
    op vector;                                                  \
    return before;                                              \
  }
POLYGPU_VECTOR_STEP(++, +=)
POLYGPU_VECTOR_STEP(--, -=)
#undef POLYGPU_VECTOR_STEP

template <polygpu::port::Vector V>
__host__ __device__ constexpr V operator-(const V& vector) {
  return polygpu::port::by_component(vector, vector, [](auto value, auto) { return -value; });
}

template <polygpu::port::IntegerVector V>
__host__ __device__ constexpr V operator~(const V& vector) {
  return polygpu::port::by_component(vector, vector, [](auto value, auto) { return ~value; });
}

// C++20 derives != and the form with the number on the left.
template <polygpu::port::Vector V, polygpu::port::OperandFor<V> Operand>
__host__ __device__ constexpr bool operator==(const V& one, const Operand& other) {
  bool are_equal = true;
  polygpu::port::by_component(one, polygpu::port::as_vector<V>(other), [&](auto left, auto right) {
    are_equal = are_equal && left == right;
    return left;
  });
  return are_equal;
}
