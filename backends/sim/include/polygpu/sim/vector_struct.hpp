// The members of a vector type such as float4.
//
// In CUDA it is a plain struct, so float4(3) sets x alone. In HIP for AMD GPUs, before HIP 7, it is a
// HIP_vector_type, whose constructor sets every component. A file gets HIP's form if POLYGPU_SIM_HIP_VECTORS
// is defined. Both forms have the same name, size and calling convention, so the files of one program may
// differ. That is why HIP's float4 is derived from HIP_vector_type here, and is not another name for it.
#pragma once

#ifdef POLYGPU_SIM_HIP_VECTORS

#include <cstddef>
#include <type_traits>

/// Defined if this file has HIP's form. POLYGPU_SIM_HIP_VECTORS may have come too late for that.
#define POLYGPU_SIM_IS_HIP_FILE

namespace polygpu::sim {

/// A constructor's argument. Like HIP's it may narrow. Being a conversion itself, it lets `float4 v = {0}`
/// compile, without making every number convertible to a vector.
template <class T>
struct Component {
  template <class Number, class = std::enable_if_t<std::is_convertible<const Number&, T>::value>>
  [[gnu::always_inline]] constexpr Component(const Number& number) : value(static_cast<T>(number)) {}

  T value;
};

}  // namespace polygpu::sim

template <class T, unsigned size>
struct HIP_vector_type;

// clang-format off
/// What vectors of all sizes have. `data` is another view of the named components.
#define POLYGPU_SIM_HIP_MEMBERS(Native, ...) \
  using value_type = T; \
  using Native_vec_ Native; \
  __extension__ union { struct { T __VA_ARGS__; }; Native_vec_ data; }; \
  HIP_vector_type() = default; \
  [[gnu::always_inline]] T& operator[](std::size_t index) { return reinterpret_cast<T*>(this)[index]; } \
  [[gnu::always_inline]] const T& operator[](std::size_t index) const { return reinterpret_cast<const T*>(this)[index]; } \
  using Given = polygpu::sim::Component<T>;

template <class T>
struct HIP_vector_type<T, 1> {
  POLYGPU_SIM_HIP_MEMBERS(= T[1], x)
  constexpr HIP_vector_type(Given x_) : x(x_.value) {}
};

template <class T>
struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
  POLYGPU_SIM_HIP_MEMBERS([[gnu::vector_size(2 * sizeof(T))]] = T, x, y)
  constexpr HIP_vector_type(Given all) : x(all.value), y(all.value) {}
  constexpr HIP_vector_type(Given x_, Given y_) : x(x_.value), y(y_.value) {}
};

template <class T>
struct HIP_vector_type<T, 3> {
  POLYGPU_SIM_HIP_MEMBERS(= T[3], x, y, z)
  constexpr HIP_vector_type(Given all) : x(all.value), y(all.value), z(all.value) {}
  constexpr HIP_vector_type(Given x_, Given y_, Given z_ = 0) : x(x_.value), y(y_.value), z(z_.value) {}
};

template <class T>
struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
  POLYGPU_SIM_HIP_MEMBERS([[gnu::vector_size(4 * sizeof(T))]] = T, x, y, z, w)
  constexpr HIP_vector_type(Given all) : x(all.value), y(all.value), z(all.value), w(all.value) {}
  constexpr HIP_vector_type(Given x_, Given y_, Given z_ = 0, Given w_ = 0)
      : x(x_.value), y(y_.value), z(z_.value), w(w_.value) {}
};
#undef POLYGPU_SIM_HIP_MEMBERS

#define POLYGPU_SIM_VECTOR(Vector, T, size, alignment, ...) \
  struct Vector : HIP_vector_type<T, size> { \
    using HIP_vector_type::HIP_vector_type; \
    Vector() = default; \
    template <class Base, class = std::enable_if_t<std::is_same<Base, HIP_vector_type>::value>> \
    constexpr Vector(const Base& base) : HIP_vector_type(base) {} \
  };
// clang-format on

#else

#define POLYGPU_SIM_VECTOR(Vector, T, size, alignment, ...) \
  struct alignas(alignment) Vector {                        \
    T __VA_ARGS__;                                          \
  };

#endif
