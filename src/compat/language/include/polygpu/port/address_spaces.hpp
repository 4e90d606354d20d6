// CUDA's functions that tell kinds of memory apart, and that convert the addresses which inline PTX takes.
// Only shared memory has addresses of its own, which fit 32 bits.
#pragma once

#include <polygpu/backend/kernel_language.hpp>

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/sim/address_spaces.hpp>
#endif

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(performance-no-int-to-ptr)
#ifdef POLYGPU_PORT_ON_SIM

inline unsigned __isShared(const void* pointer) { return polygpu::sim::is_shared(pointer); }
inline unsigned __isLocal(const void* pointer) { return polygpu::sim::is_local(pointer); }
inline std::size_t __cvta_generic_to_shared(const void* pointer) {
  return polygpu::sim::shared_address_of(pointer);
}
inline void* __cvta_shared_to_generic(std::size_t address) {
  return polygpu::sim::at_shared_address(address);
}

#else

// On AMD GPUs, address space 0 is the generic one, and 3 is shared memory.
__device__ inline unsigned __isShared(const void* pointer) {
  return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void*)pointer);
}
__device__ inline unsigned __isLocal(const void* pointer) {
  return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void*)pointer);
}
__device__ inline std::size_t __cvta_generic_to_shared(const void* pointer) {
  return static_cast<std::uint32_t>(
      reinterpret_cast<std::uintptr_t>((const __attribute__((address_space(3))) void*)pointer));
}
__device__ inline void* __cvta_shared_to_generic(std::size_t address) {
  return (void*)reinterpret_cast<__attribute__((address_space(3))) void*>(address);
}

#endif

// No block can reach the shared memory of another.
__device__ inline unsigned __isCtaShared(const void* pointer) { return __isShared(pointer); }
__device__ inline unsigned __isClusterShared(const void* pointer) { return __isShared(pointer); }

__device__ inline unsigned __isGlobal(const void* pointer) {
  return __isLocal(pointer) == 0 && __isShared(pointer) == 0;
}

#define POLYGPU_SAME_ADDRESSES(space)                                            \
  __device__ inline std::size_t __cvta_generic_to_##space(const void* pointer) { \
    return reinterpret_cast<std::uintptr_t>(pointer);                            \
  }                                                                              \
  __device__ inline void* __cvta_##space##_to_generic(std::size_t address) {     \
    return reinterpret_cast<void*>(address);                                     \
  }
POLYGPU_SAME_ADDRESSES(global)
POLYGPU_SAME_ADDRESSES(constant)
POLYGPU_SAME_ADDRESSES(grid_constant)
POLYGPU_SAME_ADDRESSES(local)
#undef POLYGPU_SAME_ADDRESSES
// NOLINTEND(performance-no-int-to-ptr)
