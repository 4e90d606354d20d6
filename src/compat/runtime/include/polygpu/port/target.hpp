// The runtime that a dialect stands on, with its types under names without a prefix.
#pragma once

#ifndef __cplusplus
#error "polygpu's CUDA and HIP headers are C++: rename this file to .cpp"
#endif

// C++20's <math.h> adds a global lerp, which collides with the one that many older programs define.
#include <cmath>
// Its `using std::lerp` is turned into a harmless repeat of `using std::abs`.
#define lerp abs
#include <math.h>
#undef lerp

#if defined(POLYGPU_PORT_ON_SIM)
#include <polygpu/port/on_sim.hpp>
#elif defined(POLYGPU_PORT_ON_HIP)
#include <polygpu/port/on_hip.hpp>
#else
#include <polygpu/port/on_cuda.hpp>
#endif

// The vendors' headers bring these along, and programs have come to count on it.
#include <assert.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <utility>

/// The target's spelling of a name that differs by its prefix alone.
#define POLYGPU_PORT_NAME(name) POLYGPU_PORT_TARGET(cuda##name, hip##name, polygpuSim##name)

namespace polygpu::port {

#define PG_TYPE(c, h) using c = POLYGPU_PORT_TARGET(cuda##c, hip##h, polygpuSim##c);
#define PG_ENUM(c, h) using c = POLYGPU_PORT_TARGET(cuda##c, hip##h, polygpuSim##c);
#include <polygpu/backend/names.inc>

/// With the fields of CUDA, HIP 5 and HIP 6.
struct PointerFacts {
  MemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
  MemoryType memoryType;
  int isManaged;
  unsigned allocationFlags;
};

inline Error_t read_pointer(PointerFacts& facts, const void* memory) {
  POLYGPU_PORT_TARGET(cudaPointerAttributes, hipPointerAttribute_t, polygpuSimPointerAttributes) theirs{};
  const Error_t error = POLYGPU_PORT_NAME(PointerGetAttributes)(&theirs, memory);
  facts = {theirs.type,
           theirs.device,
           theirs.devicePointer,
           theirs.hostPointer,
           theirs.type,
           theirs.type == POLYGPU_PORT_NAME(MemoryTypeManaged),
           0};
#ifdef POLYGPU_PORT_ON_SIM
  facts.allocationFlags = theirs.allocationFlags;
#endif
  return error;
}

}  // namespace polygpu::port
