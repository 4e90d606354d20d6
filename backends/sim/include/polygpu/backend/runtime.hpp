#pragma once

#include <polygpu/sim/runtime_api.h>

#define POLYGPU_BACKEND_SIM 1
/// The vendor's spelling of a runtime name: POLYGPU_VENDOR(Malloc) is polygpuSimMalloc.
#define POLYGPU_VENDOR(name) polygpuSim##name
