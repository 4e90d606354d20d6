// The types of the driver API's functions, for what cuGetProcAddress finds.
#pragma once

#include <cuda.h>

#define POLYGPU_DRIVER_CALL(name, parameters) typedef CUresult(*PFN_##name) parameters;
#include <polygpu/port/driver_calls.inc>
