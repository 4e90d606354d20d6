// The calls of the runtime that must know of our arrays. Each takes the place of the target's.
#pragma once

#include <polygpu/port/target.hpp>

namespace polygpu::port {

namespace textures {

/// Puts pitched pointers in the place of the copy's arrays, and bytes in the place of their texels. A copy
/// that has no array stays as it is. A failure also becomes the last error.
Error_t replace_arrays(Memcpy3DParms& copy) noexcept;

/// Makes the handles of the current device's arrays and objects invalid.
void forget_current_device() noexcept;

}  // namespace textures

inline Error_t POLYGPU_PORT_NAME(Memcpy3D)(const Memcpy3DParms* copy) {
  if (copy == nullptr) return ::POLYGPU_PORT_NAME(Memcpy3D)(copy);
  Memcpy3DParms plain = *copy;
  const Error_t error = textures::replace_arrays(plain);
  return error != 0 ? error : ::POLYGPU_PORT_NAME(Memcpy3D)(&plain);
}

inline Error_t POLYGPU_PORT_NAME(Memcpy3DAsync)(const Memcpy3DParms* copy, Stream_t stream) {
  if (copy == nullptr) return ::POLYGPU_PORT_NAME(Memcpy3DAsync)(copy, stream);
  Memcpy3DParms plain = *copy;
  const Error_t error = textures::replace_arrays(plain);
  return error != 0 ? error : ::POLYGPU_PORT_NAME(Memcpy3DAsync)(&plain, stream);
}

inline Error_t POLYGPU_PORT_NAME(DeviceReset)() {
  textures::forget_current_device();
  return ::POLYGPU_PORT_NAME(DeviceReset)();
}

}  // namespace polygpu::port
