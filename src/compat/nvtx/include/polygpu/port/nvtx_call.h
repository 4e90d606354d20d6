// How NVTX's functions are declared. `if_disabled` is what one returns under NVTX_DISABLE.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef NVTX_DISABLE
#define POLYGPU_NVTX_CALL(Result, name, parameters, if_disabled)                                      \
  _Pragma("GCC diagnostic push")                                                                      \
      _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"") static inline Result name parameters { \
    return if_disabled;                                                                               \
  }                                                                                                   \
  _Pragma("GCC diagnostic pop")
#else
// The symbols have our prefix, so that a process may hold NVIDIA's library as well.
#define POLYGPU_NVTX_CALL(Result, name, parameters, if_disabled) \
  Result name parameters __asm__("polygpu_" #name);
#endif
