#pragma once

#include <polygpu/backend/properties.hpp>

#include <cstdio>
#include <cstring>
#include <type_traits>

namespace polygpu::port {

template <class From, class To>
void copy_field(const From& from, To& to) {
  if constexpr (std::is_arithmetic_v<To>) {
    to = static_cast<To>(from);
  } else {
    static_assert(sizeof from == sizeof to);
    std::memcpy(&to, &from, sizeof to);
  }
}

/// Takes the fields that this release of the vendor's has, and clears the others.
template <class Theirs>
void copy_properties(const Theirs& theirs, Properties& ours) {
  ours = {};
  ours.arch = ported_kernel_features;  // CUDA has no such field
#define POLYGPU_COPY_FIELD(type, name, extent) \
  if constexpr (requires { theirs.name; }) copy_field(theirs.name, ours.name);
  POLYGPU_PROPERTIES(POLYGPU_COPY_FIELD)
#undef POLYGPU_COPY_FIELD
}

}  // namespace polygpu::port
