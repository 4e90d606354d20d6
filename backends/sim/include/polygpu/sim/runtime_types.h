// The types of the simulator's runtime. Codes and flags have CUDA's values.
#pragma once

#include <polygpu/backend/properties.hpp>
#include <polygpu/sim/vector_struct.hpp>

#include <cstddef>

POLYGPU_SIM_VECTOR(uint3, unsigned, 3, alignof(unsigned), x, y, z)

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) noexcept
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

enum polygpuSimError_t : int {
#define PG_ERROR(cuda, hip, number, text) polygpuSim##cuda = number,
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>
};

enum polygpuSimDeviceAttr : int {
#define PG_ATTRIBUTE(cuda, hip, number, field) polygpuSim##cuda = number,
#include <polygpu/backend/names.inc>
};

// clang-format off
#define PG_ENUM(cuda, hip) enum polygpuSim##cuda : int {
#define PG_ENUMERATOR(cuda, hip, number) polygpuSim##cuda = number,
#define PG_END_ENUM() };
// clang-format on
#define PG_FLAG(cuda, hip, number) inline constexpr unsigned polygpuSim##cuda = number;
#include <polygpu/backend/names.inc>

using polygpuSimStream_t = struct polygpuSimStream*;
using polygpuSimEvent_t = struct polygpuSimEvent*;
using polygpuSimGraph_t = struct polygpuSimGraph*;
using polygpuSimGraphExec_t = struct polygpuSimGraphExec*;
using polygpuSimGraphNode_t = struct polygpuSimGraphNode*;
using polygpuSimUserObject_t = struct polygpuSimUserObject*;
using polygpuSimMemPool_t = struct polygpuSimMemPool*;
using polygpuSimStreamCallback_t = void (*)(polygpuSimStream_t, polygpuSimError_t, void*);
using polygpuSimHostFn_t = void (*)(void*);
using polygpuSimDeviceProp = polygpu::port::Properties;

#define polygpuSimStreamLegacy (reinterpret_cast<polygpuSimStream_t>(1))
#define polygpuSimStreamPerThread (reinterpret_cast<polygpuSimStream_t>(2))

struct polygpuSimPointerAttributes {
  polygpuSimMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
  unsigned allocationFlags;
};

struct polygpuSimExtent {
  std::size_t width, height, depth;
};

struct polygpuSimPos {
  std::size_t x, y, z;
};

struct polygpuSimPitchedPtr {
  void* ptr;
  std::size_t pitch, xsize, ysize;
};

struct polygpuSimMemcpy3DParms {
  void* srcArray;  ///< There are no arrays, so this must be null.
  polygpuSimPos srcPos;
  polygpuSimPitchedPtr srcPtr;
  void* dstArray;
  polygpuSimPos dstPos;
  polygpuSimPitchedPtr dstPtr;
  polygpuSimExtent extent;
  polygpuSimMemcpyKind kind;
};

struct polygpuSimMemLocation {
  polygpuSimMemLocationType type;
  int id;
};

struct polygpuSimMemAccessDesc {
  polygpuSimMemLocation location;
  polygpuSimMemAccessFlags flags;
};

struct polygpuSimMemPoolProps {
  polygpuSimMemAllocationType allocType;
  polygpuSimMemAllocationHandleType handleTypes;
  polygpuSimMemLocation location;
  void* win32SecurityAttributes;
  std::size_t maxSize = 0;  ///< In bytes, or 0 for no limit.
};

struct polygpuSimFuncAttributes {
  std::size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
  int maxDynamicSharedSizeBytes, preferredShmemCarveout;
};

// clang-format off
#define PG_T(name) polygpuSim##name
#define PG_STRUCT(cuda, hip, ...) struct polygpuSim##cuda { __VA_ARGS__ };
#define PG_UNION(cuda, hip, ...) union polygpuSim##cuda { __VA_ARGS__ };
// clang-format on
#include <polygpu/backend/names.inc>
