// One file of a program may turn NVTX off.
#define NVTX_DISABLE
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

#include "parts.hpp"

void show_disabled() {
  nvtxMarkA("disabled");
  const int pushed = nvtxRangePushA("disabled");
  const int popped = nvtxRangePop();
  const nvtxRangeId_t range = nvtxRangeStartA("disabled");
  nvtxRangeEnd(range);
  std::printf("disabled: %d %d %d %d\n", pushed, popped, range == 0,
              nvtxDomainCreateA("disabled") == nullptr);
}
