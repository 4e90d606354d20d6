// It has no include guard, since a program may have included it before libcu++ does.
#define CUDA_VERSION 12000
// Programs test for the include guard of CUDA's own header.
#define __cuda_cuda_h__

#include <polygpu/port/driver.h>

#ifdef _CUDA___DRIVER_DRIVER_API_H
#include <polygpu/port/driver_for_cccl.hpp>
#endif
