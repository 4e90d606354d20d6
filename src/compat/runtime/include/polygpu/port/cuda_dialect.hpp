// CUDA's runtime on HIP or the simulator. Its functions are static, since what the null stream means in them
// is chosen for each file. They are inline, so that an unoptimized file which calls none needs no runtime.
#pragma once

#include <polygpu/port/arguments.hpp>
#include <polygpu/port/as_cuda_allows.hpp>
#include <polygpu/port/cuda_flags.hpp>
#include <polygpu/port/nvidia_hints.hpp>
#include <polygpu/port/target.hpp>
#include <polygpu/port/textures/runtime_hooks.hpp>

// Global, so that a program may declare them too.
struct cudaDeviceProp : polygpu::port::Properties {};
struct cudaPointerAttributes : polygpu::port::PointerFacts {};

namespace polygpu::port {

// CUDA keeps an error until it is read, but before ROCm 7 every HIP call overwrites it. So polygpu_call()
// saves the target's last error here before each call, and the call's own after it.
inline thread_local Error_t last_cuda_error = POLYGPU_PORT_NAME(Success);

inline Error_t keep_error(Error_t error) {
  if (error != POLYGPU_PORT_NAME(Success) && error != POLYGPU_PORT_NAME(ErrorNotReady))
    last_cuda_error = error;
  return error;
}

/// Null unless the driver API has a call of that name.
void* driver_function(const char* name);

}  // namespace polygpu::port

// Programs see all that is in here, so every name has CUDA's prefix or ours.
namespace polygpu::port::cuda_dialect {

#define PG_T(name) name
#define PG_TYPE(c, h) using cuda##c = c;
#define PG_ENUM(c, h) using cuda##c = c;
#define PG_ENUMERATOR(c, h, number) \
  inline constexpr auto cuda##c = POLYGPU_PORT_TARGET(, hip##h, polygpuSim##c);
#define PG_FLAG(c, h, number) static_assert(cuda##c == (number));
#define PG_ERROR(c, h, number, text) inline constexpr auto cuda##c = static_cast<Error_t>(number);
#define PG_ATTRIBUTE(c, h, number, field) inline constexpr auto cuda##c = static_cast<DeviceAttr>(number);
#include <polygpu/backend/names.inc>

using cudaError = Error_t;
using cudaUUID_t = Uuid;

// What a program may compare a device's attributes with.
enum cudaFlushGPUDirectRDMAWritesOptions {
  cudaFlushGPUDirectRDMAWritesOptionHost = 1,
  cudaFlushGPUDirectRDMAWritesOptionMemOps
};
enum cudaGPUDirectRDMAWritesOrdering {
  cudaGPUDirectRDMAWritesOrderingNone = 0,
  cudaGPUDirectRDMAWritesOrderingOwner = 100,
  cudaGPUDirectRDMAWritesOrderingAllDevices = 200
};

enum cudaGetDriverEntryPointFlags {
  cudaEnableDefault,
  cudaEnableLegacyStream,
  cudaEnablePerThreadDefaultStream
};
enum cudaDriverEntryPointQueryResult {
  cudaDriverEntryPointSuccess,
  cudaDriverEntryPointSymbolNotFound,
  cudaDriverEntryPointVersionNotSufficent
};

// In percent.
inline constexpr int cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1 = 0,
                     cudaSharedmemCarveoutMaxShared = 100;

template <class Call>
static inline Error_t polygpu_call(Call target) {
  [[maybe_unused]] const DefaultStreamRule rule;
  static_cast<void>(keep_error(POLYGPU_PORT_NAME(PeekAtLastError)()));
  return keep_error(target());
}

inline Error_t cudaPeekAtLastError() {
  static_cast<void>(keep_error(POLYGPU_PORT_NAME(PeekAtLastError)()));
  return last_cuda_error;
}

inline Error_t cudaGetLastError() {
  static_cast<void>(keep_error(POLYGPU_PORT_NAME(GetLastError)()));
  return std::exchange(last_cuda_error, cudaSuccess);
}

inline const char* cudaGetErrorName(Error_t error) {
  switch (static_cast<int>(error)) {
#define PG_ERROR(c, h, number, text) \
  case number: return "cuda" #c;
#include <polygpu/backend/names.inc>
    default: return POLYGPU_PORT_NAME(GetErrorName)(error);
  }
}

// The parentheses keep the vendor's function from being found beside one that takes its place. It does what
// polygpu_call() does, because a lambda for each row would be slow to compile.
#define PG_T(name) name
#define PG_CALL(c, h, parameters, arguments)                                    \
  static inline Error_t cuda##c parameters {                                    \
    using namespace as_cuda_allows;                                             \
    [[maybe_unused]] const DefaultStreamRule rule;                              \
    static_cast<void>(cudaPeekAtLastError());                                   \
    return keep_error((POLYGPU_PORT_TARGET(, hip##h, polygpuSim##c))arguments); \
  }
#include <polygpu/backend/names.inc>

#define PG_NAME(name) cuda##name
#define PG_MAKE(name) make_cuda##name
#define PG_PROPERTIES cudaDeviceProp
#define PG_WARP_SIZE cudaDevAttrWarpSize
#define PG_MULTIPROCESSORS cudaDevAttrMultiProcessorCount
#include <polygpu/port/by_hand.inc>

static inline Error_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* memory) {
  return polygpu_call([&] {
    if (attributes == nullptr) return cudaErrorInvalidValue;
    // ROCm 6 refuses a null pointer, which is as unregistered as this one.
    const Error_t error = read_pointer(*attributes, memory != nullptr ? memory : &memory);
    if (memory == nullptr) attributes->hostPointer = nullptr;
    return error;
  });
}

/// `found` may be null. A name that is not found is no error: the function is then null.
static inline Error_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long /*flags*/,
                                              cudaDriverEntryPointQueryResult* found = nullptr) {
  if (name == nullptr || function == nullptr) return polygpu_call([] { return cudaErrorInvalidValue; });
  *function = port::driver_function(name);
  if (found != nullptr)
    *found = *function != nullptr ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
  return cudaSuccess;
}

static inline Error_t cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                                       unsigned /*version*/, unsigned long long flags,
                                                       cudaDriverEntryPointQueryResult* found = nullptr) {
  return cudaGetDriverEntryPoint(name, function, flags, found);
}

static inline Error_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

#include <polygpu/port/cuda_graph_calls.inc>
#include <polygpu/port/extended_launch.inc>

}  // namespace polygpu::port::cuda_dialect

using namespace polygpu::port::cuda_dialect;

#define cudaStreamPerThread POLYGPU_PORT_NAME(StreamPerThread)
#if defined(POLYGPU_PORT_ON_SIM) || HIP_VERSION >= 60400000
#define cudaStreamLegacy POLYGPU_PORT_NAME(StreamLegacy)
#elif !defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define cudaStreamLegacy (static_cast<hipStream_t>(nullptr))
#endif

// Macros, so that `enum`, `struct` or a scope may stand before them. Only code that is compiled at run time,
// which has no use for them, lacks the header.
#if __has_include(<polygpu/port/cuda_type_names.hpp>)
#include <polygpu/port/cuda_type_names.hpp>
#endif
#ifdef POLYGPU_PORT_ON_SIM
#define cudaError polygpuSimError_t
#else
#define cudaError hipError_t
#define cudaDeviceAttr polygpuDeviceAttr
#define cudaMemoryType polygpuMemoryType
using polygpu::port::polygpuDeviceAttr, polygpu::port::polygpuMemoryType;
#endif

#define CUDART_VERSION 12000
#define CUDART_CB
#define CUDARTAPI
// Programs test for the include guards of CUDA's own headers.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
