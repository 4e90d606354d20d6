#pragma once

#include <polygpu/backend/properties.hpp>

#include <cstdio>
#include <cstring>
#include <type_traits>

namespace polygpu::port {

template <class From, class To>
void copy_field(const From& from, To& to) {
  if constexpr (std::is_arithmetic<To>::value) {
    to = static_cast<To>(from);
  } else {
    static_assert(sizeof from == sizeof to);
    std::memcpy(&to, &from, sizeof to);
  }
}

/// `field_of` cannot be called with a structure that lacks the field, and then the second form is chosen.
template <class Field, class Theirs, class To>
auto copy_if_present(Field field_of, const Theirs& theirs, To& to, int) -> decltype(void(field_of(theirs))) {
  copy_field(field_of(theirs), to);
}
template <class Field, class Theirs, class To>
void copy_if_present(Field, const Theirs&, To&, long) {}

/// Takes the fields that this release of the vendor's has, and clears the others.
template <class Theirs>
void copy_properties(const Theirs& theirs, Properties& ours) {
  ours = {};
  ours.arch = ported_kernel_features;  // CUDA has no such field
#define POLYGPU_COPY_FIELD(type, name, extent) \
  copy_if_present([](const auto& all) -> decltype((all.name)) { return all.name; }, theirs, ours.name, 0);
  POLYGPU_PROPERTIES(POLYGPU_COPY_FIELD)
#undef POLYGPU_COPY_FIELD
}

}  // namespace polygpu::port
