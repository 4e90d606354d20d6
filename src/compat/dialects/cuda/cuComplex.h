#pragma once

#include <cuda_runtime.h>

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/port/complex.hpp>
#else
#include <hip/hip_complex.h>

#include <polygpu/port/complex_on_hip.hpp>
#endif

#define CU_COMPLEX_H_
