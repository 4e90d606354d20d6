// It only has to compile: these headers are valid C, under each of their names.
#include <nvToolsExt.h>
#include <nvToolsExtCuda.h>
#include <nvToolsExtCudaRt.h>
#include <nvml.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <roctx.h>

int annotate(CUstream stream) {
  nvtxEventAttributes_t event = {0};
  nvmlMemory_v2_t memory = {.version = nvmlMemory_v2};
  nvmlDevice_t device;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  nvtxMarkEx(&event);
  nvtxNameCuStream(stream, "stream");
  roctxMark("mark");
  if (nvmlInit() || nvmlDeviceGetHandleByIndex(0, &device) || nvmlDeviceGetMemoryInfo_v2(device, &memory))
    return -1;
  return nvtxRangePush("range");
}
