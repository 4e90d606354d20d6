// What both dialects need of the simulator, which has the calls of the vendor that it stands for.
#pragma once

#include <polygpu/backend/runtime.hpp>
#include <polygpu/sim/default_stream.hpp>
#include <polygpu/sim/qualifiers.hpp>
#include <polygpu/sim/vector_types.hpp>

#ifdef POLYGPU_DEVICE_SOURCE
#include <polygpu/sim/language.hpp>
#endif

#define POLYGPU_PORT_TARGET(cuda, hip, sim) sim

namespace polygpu::port {

using sim::DefaultStreamRule;

inline polygpuSimError_t read_properties(Properties& properties, int device) {
  return polygpuSimGetDeviceProperties(&properties, device);
}

}  // namespace polygpu::port
