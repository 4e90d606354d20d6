// HIP's runtime on CUDA or the simulator. Its functions are static, since what the null stream means in them
// is chosen for each file.
#pragma once

#include <polygpu/port/arguments.hpp>
#include <polygpu/port/hip_flags.hpp>
#include <polygpu/port/hip_mappings.hpp>
#include <polygpu/port/target.hpp>

#ifdef POLYGPU_PORT_ON_SIM
#include <memory>  // AMD's headers bring it along, and programs have come to count on it.
#endif

// Global, so that a program may declare them too.
struct hipDeviceProp_t : polygpu::port::Properties {};
struct hipPointerAttribute_t : polygpu::port::PointerFacts {};

// Programs see all that is in here, so every name has HIP's prefix or ours.
namespace polygpu::port::hip_dialect {

#define PG_TYPE(c, h) using hip##h = c;
#define PG_ENUM(c, h) using hip##h = c;
#define PG_ENUMERATOR(c, h, number) \
  inline constexpr auto hip##h = POLYGPU_PORT_TARGET(cuda##c, , polygpuSim##c);
#define PG_FLAG(c, h, number) static_assert(hip##h == (number));
#define PG_ERROR(c, h, number, text) inline constexpr auto hip##h = static_cast<Error_t>(number);
#define PG_ATTRIBUTE(c, h, number, field) inline constexpr auto hip##h = static_cast<DeviceAttr>(number);
#define PG_CUDA_ONLY(...)
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>

using hipDevice_t = int;
using hipDeviceptr_t = void*;
using hipUUID = Uuid;

inline constexpr Error_t hipErrorMemoryAllocation = hipErrorOutOfMemory;
inline constexpr Error_t hipErrorInitializationError = hipErrorNotInitialized;
inline constexpr Error_t hipErrorInvalidResourceHandle = hipErrorInvalidHandle;

template <class Call>
static inline Error_t polygpu_call(Call target) {
  [[maybe_unused]] const DefaultStreamRule rule;
  return target();
}

inline Error_t hipPeekAtLastError() { return POLYGPU_PORT_NAME(PeekAtLastError)(); }
inline Error_t hipGetLastError() { return POLYGPU_PORT_NAME(GetLastError)(); }

inline const char* hipGetErrorName(Error_t error) {
  switch (static_cast<int>(error)) {
#define PG_ERROR(c, h, number, text) \
  case number: return "hip" #h;
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>
    default: return POLYGPU_PORT_NAME(GetErrorName)(error);
  }
}

// The parentheses keep the vendor's function from being found beside one that takes its place.
#define PG_T(name) name
#define PG_CALL(c, h, parameters, arguments)                         \
  static inline Error_t hip##h parameters {                          \
    [[maybe_unused]] const DefaultStreamRule rule;                   \
    return (POLYGPU_PORT_TARGET(cuda##c, , polygpuSim##c))arguments; \
  }
#define PG_CUDA_ONLY(...)
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>

#define PG_NAME(name) hip##name
#define PG_MAKE(name) make_hip##name
#define PG_PROPERTIES hipDeviceProp_t
#define PG_WARP_SIZE hipDeviceAttributeWarpSize
#define PG_MULTIPROCESSORS hipDeviceAttributeMultiprocessorCount
#include <polygpu/port/by_hand.inc>

static inline Error_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* memory) {
  return polygpu_call([&] {
    if (attributes == nullptr) return hipErrorInvalidValue;
    return read_pointer(*attributes, memory);
  });
}

#include <polygpu/port/hip_only_calls.inc>

}  // namespace polygpu::port::hip_dialect

using namespace polygpu::port::hip_dialect;

#define hipStreamPerThread POLYGPU_PORT_NAME(StreamPerThread)
#define hipStreamLegacy POLYGPU_PORT_NAME(StreamLegacy)
#define HIP_SYMBOL(symbol) symbol

// Macros, so that `enum`, `struct` or a scope may stand before them. Only code that is compiled at run time,
// which has no use for them, lacks the header.
#if __has_include(<polygpu/port/hip_type_names.hpp>)
#include <polygpu/port/hip_type_names.hpp>
#endif
// Code that was translated from CUDA often has a variable named cudaError, which must not hide this type.
#ifdef POLYGPU_PORT_ON_SIM
#undef cudaError
#define hipError_t polygpuSimError_t
#else
#define hipError_t polygpu::port::cudaError
#endif

// As under hipcc for an NVIDIA GPU, unless the program asks for its AMD branches.
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_NVIDIA__ 1
#endif
