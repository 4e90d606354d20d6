// ROCm's own header, and then the names that its release lacks.
#ifdef __cplusplus
#include <polygpu/backend/before_rocm.hpp>
#endif

#include_next <hip/hip_runtime_api.h>

#ifdef __cplusplus
#include <polygpu/port/missing_in_rocm.hpp>
#endif
