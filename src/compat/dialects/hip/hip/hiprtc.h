// hiprtc, for the simulator and for NVIDIA GPUs. C may include it too.
#pragma once

#include <stdlib.h>

// NOLINTBEGIN(modernize-use-using, performance-enum-size)
typedef enum hiprtcResult {
#define POLYGPU_RTC_RESULT(name, number) HIPRTC_##name = number,
#include <polygpu/port/rtc_results.inc>
  HIPRTC_ERROR_LINKING = 100
} hiprtcResult;

typedef struct _hiprtcProgram* hiprtcProgram;
// NOLINTEND(modernize-use-using, performance-enum-size)

#ifdef __cplusplus
extern "C" {
#endif

// The symbols have our prefix, so that a process may hold AMD's library as well.
// clang-format off
#define POLYGPU_HIPRTC_CALL(name, parameters) hiprtcResult name parameters __asm__("polygpu_" #name);
const char* hiprtcGetErrorString(hiprtcResult result) __asm__("polygpu_hiprtcGetErrorString");
POLYGPU_HIPRTC_CALL(hiprtcVersion, (int* major, int* minor))
POLYGPU_HIPRTC_CALL(hiprtcCreateProgram, (hiprtcProgram* program, const char* source, const char* name, int count, const char* const* headers, const char* const* names))
POLYGPU_HIPRTC_CALL(hiprtcDestroyProgram, (hiprtcProgram* program))
POLYGPU_HIPRTC_CALL(hiprtcAddNameExpression, (hiprtcProgram program, const char* expression))
POLYGPU_HIPRTC_CALL(hiprtcCompileProgram, (hiprtcProgram program, int count, const char* const* options))
POLYGPU_HIPRTC_CALL(hiprtcGetLoweredName, (hiprtcProgram program, const char* expression, const char** name))
POLYGPU_HIPRTC_CALL(hiprtcGetProgramLogSize, (hiprtcProgram program, size_t* bytes))
POLYGPU_HIPRTC_CALL(hiprtcGetProgramLog, (hiprtcProgram program, char* log))
POLYGPU_HIPRTC_CALL(hiprtcGetCodeSize, (hiprtcProgram program, size_t* bytes))
POLYGPU_HIPRTC_CALL(hiprtcGetCode, (hiprtcProgram program, char* image))
#undef POLYGPU_HIPRTC_CALL
// clang-format on

#ifdef __cplusplus
}
#endif
