#pragma once

#include <hip/hip_runtime.h>

// They do nothing in HIP either.
#define HIP_SCOPED_MARKER(name, group)
#define HIP_BEGIN_MARKER(name, group)
#define HIP_END_MARKER()
