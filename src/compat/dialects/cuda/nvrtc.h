// NVRTC, for the simulator and for AMD GPUs. C may include it too.
#pragma once
#define __NVRTC_H__

#include <stdlib.h>

// NOLINTBEGIN(modernize-use-using, performance-enum-size)
typedef enum {
#define POLYGPU_RTC_RESULT(name, number) NVRTC_##name = number,
#include <polygpu/port/rtc_results.inc>
} nvrtcResult;

typedef struct _nvrtcProgram* nvrtcProgram;
// NOLINTEND(modernize-use-using, performance-enum-size)

#ifdef __cplusplus
extern "C" {
#endif

// The symbols have our prefix, so that a process may hold NVIDIA's library as well.
// clang-format off
#define POLYGPU_NVRTC_CALL(name, parameters) nvrtcResult name parameters __asm__("polygpu_" #name);
const char* nvrtcGetErrorString(nvrtcResult result) __asm__("polygpu_nvrtcGetErrorString");
POLYGPU_NVRTC_CALL(nvrtcVersion, (int* major, int* minor))
POLYGPU_NVRTC_CALL(nvrtcGetNumSupportedArchs, (int* count))
POLYGPU_NVRTC_CALL(nvrtcGetSupportedArchs, (int* architectures))
POLYGPU_NVRTC_CALL(nvrtcCreateProgram, (nvrtcProgram* program, const char* source, const char* name, int count, const char* const* headers, const char* const* names))
POLYGPU_NVRTC_CALL(nvrtcDestroyProgram, (nvrtcProgram* program))
POLYGPU_NVRTC_CALL(nvrtcAddNameExpression, (nvrtcProgram program, const char* expression))
POLYGPU_NVRTC_CALL(nvrtcCompileProgram, (nvrtcProgram program, int count, const char* const* options))
POLYGPU_NVRTC_CALL(nvrtcGetLoweredName, (nvrtcProgram program, const char* expression, const char** name))
POLYGPU_NVRTC_CALL(nvrtcGetProgramLogSize, (nvrtcProgram program, size_t* bytes))
POLYGPU_NVRTC_CALL(nvrtcGetProgramLog, (nvrtcProgram program, char* log))
// Both give the image that cuModuleLoadData takes. It is a string.
POLYGPU_NVRTC_CALL(nvrtcGetPTXSize, (nvrtcProgram program, size_t* bytes))
POLYGPU_NVRTC_CALL(nvrtcGetPTX, (nvrtcProgram program, char* image))
POLYGPU_NVRTC_CALL(nvrtcGetCUBINSize, (nvrtcProgram program, size_t* bytes))
POLYGPU_NVRTC_CALL(nvrtcGetCUBIN, (nvrtcProgram program, char* image))
#undef POLYGPU_NVRTC_CALL
// clang-format on

#ifdef __cplusplus
}

#if NVRTC_GET_TYPE_NAME
#include <cxxabi.h>

#include <string>
#include <typeinfo>

inline nvrtcResult nvrtcGetTypeName(const std::type_info& type, std::string* name) {
  char* spelled = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
  if (spelled == nullptr) return NVRTC_ERROR_INTERNAL_ERROR;
  *name = spelled;
  free(spelled);
  return NVRTC_SUCCESS;
}

/// As its argument, a type keeps the const and the reference that typeid would drop.
template <class T>
struct polygpu_named {};

template <class T>
nvrtcResult nvrtcGetTypeName(std::string* name) {
  const nvrtcResult result = nvrtcGetTypeName(typeid(polygpu_named<T>), name);
  if (result == NVRTC_SUCCESS) name->erase(name->rfind('>')).erase(0, name->find('<') + 1);
  return result;
}
#endif
#endif
