// The members of a vector type such as float4.
//
// In CUDA it is a plain struct, so float4(3) sets x alone. In HIP for AMD GPUs, before HIP 7, it has a
// constructor that sets every component. A file gets HIP's form if POLYGPU_SIM_HIP_VECTORS is defined. Both
// forms have the same name, layout and calling convention, so the files of one program may differ.
#pragma once

#ifdef POLYGPU_SIM_HIP_VECTORS

#include <type_traits>

namespace polygpu::sim {

/// A constructor's argument. Like HIP's it may narrow. Being a conversion itself, it lets `float4 v = {0}`
/// compile, without making every number convertible to a vector.
template <class T>
struct Component {
  template <class Number>
    requires std::is_convertible_v<const Number&, T>
  [[gnu::always_inline]] constexpr Component(const Number& number) : value(static_cast<T>(number)) {}

  T value;
};

}  // namespace polygpu::sim

// clang-format off
#define POLYGPU_SIM_COMPONENT(T) polygpu::sim::Component<T>
#define POLYGPU_SIM_VECTOR_2(Vector, T) \
  T x, y; \
  Vector() = default; \
  constexpr Vector(POLYGPU_SIM_COMPONENT(T) all_) : x(all_.value), y(all_.value) {} \
  constexpr Vector(POLYGPU_SIM_COMPONENT(T) x_, POLYGPU_SIM_COMPONENT(T) y_) : x(x_.value), y(y_.value) {}
#define POLYGPU_SIM_VECTOR_3(Vector, T) \
  T x, y, z; \
  Vector() = default; \
  constexpr Vector(POLYGPU_SIM_COMPONENT(T) all_) : x(all_.value), y(all_.value), z(all_.value) {} \
  constexpr Vector(POLYGPU_SIM_COMPONENT(T) x_, POLYGPU_SIM_COMPONENT(T) y_, POLYGPU_SIM_COMPONENT(T) z_ = 0) \
      : x(x_.value), y(y_.value), z(z_.value) {}
#define POLYGPU_SIM_VECTOR_4(Vector, T) \
  T x, y, z, w; \
  Vector() = default; \
  constexpr Vector(POLYGPU_SIM_COMPONENT(T) all_) : x(all_.value), y(all_.value), z(all_.value), w(all_.value) {} \
  constexpr Vector(POLYGPU_SIM_COMPONENT(T) x_, POLYGPU_SIM_COMPONENT(T) y_, POLYGPU_SIM_COMPONENT(T) z_ = 0, \
                   POLYGPU_SIM_COMPONENT(T) w_ = 0) \
      : x(x_.value), y(y_.value), z(z_.value), w(w_.value) {}
// clang-format on

#else

#define POLYGPU_SIM_VECTOR_2(Vector, T) T x, y;
#define POLYGPU_SIM_VECTOR_3(Vector, T) T x, y, z;
#define POLYGPU_SIM_VECTOR_4(Vector, T) T x, y, z, w;

#endif
