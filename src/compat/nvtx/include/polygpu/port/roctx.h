// ROCTx, on polygpu's timeline and on NVTX. C may include it too. Its guard is AMD's.
#ifndef ROCTX_H_
#define ROCTX_H_ 1

#include <stdint.h>

#define ROCTX_VERSION_MAJOR 4
#define ROCTX_VERSION_MINOR 1

typedef uint64_t roctx_range_id_t;  // NOLINT(modernize-use-using)

#ifdef __cplusplus
extern "C" {
#endif

// The symbols have our prefix, so that a process may hold AMD's library as well.
uint32_t roctx_version_major(void) __asm__("polygpu_roctx_version_major");
uint32_t roctx_version_minor(void) __asm__("polygpu_roctx_version_minor");
void roctxMarkA(const char* message) __asm__("polygpu_roctxMarkA");
int roctxRangePushA(const char* message) __asm__("polygpu_roctxRangePushA");
int roctxRangePop(void) __asm__("polygpu_roctxRangePop");
roctx_range_id_t roctxRangeStartA(const char* message) __asm__("polygpu_roctxRangeStartA");
void roctxRangeStop(roctx_range_id_t range) __asm__("polygpu_roctxRangeStop");

#ifdef __cplusplus
}
#endif

#define roctxMark(message) roctxMarkA(message)
#define roctxRangePush(message) roctxRangePushA(message)
#define roctxRangeStart(message) roctxRangeStartA(message)

#endif
