// HIP's runtime on CUDA or the simulator. Its functions are static, since what the null stream means in them
// is chosen for each file.
#pragma once

#include <polygpu/port/hip_flags.hpp>
#include <polygpu/port/target.hpp>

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
static Error_t call(Call target) {
  [[maybe_unused]] const DefaultStreamRule rule;
  return target();
}

inline Error_t hipPeekAtLastError() { return POLYGPU_PORT_NAME(PeekAtLastError)(); }
inline Error_t hipGetLastError() { return POLYGPU_PORT_NAME(GetLastError)(); }

inline const char* hipGetErrorName(Error_t error) {
  switch (static_cast<int>(error)) {
#define PG_ERROR(c, h, number, text) \
  case number: return "hip" #h;
#include <polygpu/backend/names.inc>
    default: return POLYGPU_PORT_NAME(GetErrorName)(error);
  }
}

// The parentheses keep the vendor's function from being found beside one that takes its place.
#define PG_T(name) name
#define PG_CALL(c, h, parameters, arguments)                                               \
  static inline Error_t hip##h parameters {                                                \
    return call([&] { return (POLYGPU_PORT_TARGET(cuda##c, , polygpuSim##c))arguments; }); \
  }
#define PG_CUDA_ONLY(...)
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>

#define PG_NAME(name) hip##name
#define PG_MAKE(name) make_hip##name
#define PG_PROPERTIES hipDeviceProp_t
#define PG_POINTER_ATTRIBUTES hipPointerAttribute_t
#define PG_WARP_SIZE hipDeviceAttributeWarpSize
#define PG_MULTIPROCESSORS hipDeviceAttributeMultiprocessorCount
#include <polygpu/port/by_hand.inc>

// ---- What CUDA has in its driver API, or not at all

template <class T>
static Error_t hipHostMalloc(T** memory, std::size_t bytes, unsigned flags = hipHostMallocDefault) {
  return hipHostAlloc(memory, bytes, flags);
}

static inline Error_t hipInit(unsigned flags) {
  if (flags != 0) return hipErrorInvalidValue;
  int count = 0;
  return hipGetDeviceCount(&count);
}

template <class Read>
static Error_t with_properties(int device, Read read) {
  hipDeviceProp_t properties;
  const Error_t error = hipGetDeviceProperties(&properties, device);
  if (error == hipSuccess) read(properties);
  return error;
}

static inline Error_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return with_properties(ordinal, [&](const Properties&) { *device = ordinal; });
}

static inline Error_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  if (length <= 0) return hipErrorInvalidValue;
  return with_properties(device, [&](const Properties& all) {
    snprintf(name, static_cast<std::size_t>(length), "%s", all.name);
  });
}

static inline Error_t hipDeviceTotalMem(std::size_t* bytes, hipDevice_t device) {
  return with_properties(device, [&](const Properties& all) { *bytes = all.totalGlobalMem; });
}

static inline Error_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return with_properties(device, [&](const Properties& all) {
    *major = all.major;
    *minor = all.minor;
  });
}

static inline Error_t hipMemcpyWithStream(void* to, const void* from, std::size_t bytes, MemcpyKind kind,
                                          Stream_t stream) {
  const Error_t error = hipMemcpyAsync(to, from, bytes, kind, stream);
  if (error != hipSuccess) return error;
  return hipStreamSynchronize(stream);
}

#define POLYGPU_DIRECTED_COPY(name, kind)                                                             \
  static inline Error_t name(void* to, const void* from, std::size_t bytes) {                         \
    return hipMemcpy(to, from, bytes, kind);                                                          \
  }                                                                                                   \
  static inline Error_t name##Async(void* to, const void* from, std::size_t bytes, Stream_t stream) { \
    return hipMemcpyAsync(to, from, bytes, kind, stream);                                             \
  }
POLYGPU_DIRECTED_COPY(hipMemcpyHtoD, hipMemcpyHostToDevice)
POLYGPU_DIRECTED_COPY(hipMemcpyDtoH, hipMemcpyDeviceToHost)
POLYGPU_DIRECTED_COPY(hipMemcpyDtoD, hipMemcpyDeviceToDevice)
#undef POLYGPU_DIRECTED_COPY

static inline Error_t hipMemsetD8(void* memory, unsigned char value, std::size_t count) {
  return hipMemset(memory, value, count);
}

static inline Error_t hipMemsetD8Async(void* memory, unsigned char value, std::size_t count,
                                       Stream_t stream = nullptr) {
  return hipMemsetAsync(memory, value, count, stream);
}

}  // namespace polygpu::port::hip_dialect

using namespace polygpu::port::hip_dialect;

#define hipStreamPerThread POLYGPU_PORT_NAME(StreamPerThread)
#define hipStreamLegacy POLYGPU_PORT_NAME(StreamLegacy)
#define HIP_SYMBOL(symbol) symbol

// As under hipcc for an NVIDIA GPU, unless the program asks for its AMD branches.
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_NVIDIA__ 1
#endif
