// What the ROCTx of ROCprofiler-SDK has beyond the older one. Each call returns 0 for success.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint64_t roctx_thread_id_t;  // NOLINT(modernize-use-using)
struct hsa_agent_s;
struct ihipStream_t;

#ifdef __cplusplus
extern "C" {
#endif

int roctxGetThreadId(roctx_thread_id_t* thread) __asm__("polygpu_roctxGetThreadId");
int roctxProfilerPause(roctx_thread_id_t thread) __asm__("polygpu_roctxProfilerPause");
int roctxProfilerResume(roctx_thread_id_t thread) __asm__("polygpu_roctxProfilerResume");
int roctxNameOsThread(const char* name) __asm__("polygpu_roctxNameOsThread");
int roctxNameHsaAgent(const char* name, const struct hsa_agent_s* agent) __asm__("polygpu_roctxNameHsaAgent");
int roctxNameHipDevice(const char* name, int device) __asm__("polygpu_roctxNameHipDevice");
int roctxNameHipStream(const char* name,
                       const struct ihipStream_t* stream) __asm__("polygpu_roctxNameHipStream");

#ifdef __cplusplus
}
#endif
