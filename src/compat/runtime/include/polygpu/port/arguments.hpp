// Turns the arguments of both dialects' overloads into those of the plain calls.
#pragma once

#include <polygpu/port/target.hpp>

namespace polygpu::port {

template <class T>
void** untyped(T** pointer) {
  return static_cast<void**>(const_cast<void*>(static_cast<const volatile void*>(pointer)));
}

template <class T>
const void* address_of(const T& symbol) {
  return const_cast<const void*>(static_cast<const volatile void*>(__builtin_addressof(symbol)));
}

// Static, since only files with device code can make a kernel known.
template <class... Parameters>
static inline const void* handle_of(void (*kernel)(Parameters...)) {
#if defined(POLYGPU_PORT_ON_SIM) && defined(POLYGPU_DEVICE_SOURCE)
  sim::make_known(sim::entry_of(kernel));
#endif
  return reinterpret_cast<const void*>(kernel);
}
inline const void* handle_of(const void* kernel) { return kernel; }

inline int device_at(MemLocation location) {
  constexpr int host = -1;
  return location.type == POLYGPU_PORT_NAME(MemLocationTypeDevice) ? location.id : host;
}

}  // namespace polygpu::port
