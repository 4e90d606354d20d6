// The same in HIP's dialect, whose calls have no data for edges, and in places other forms.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

namespace {

void check_hip(hipError_t error, int line) {
  if (error == hipSuccess) return;
  std::printf("hip_dialect.cpp:%d: %s\n", line, hipGetErrorName(error));
  std::exit(1);
}
#define CHECK_HIP(...) check_hip((__VA_ARGS__), __LINE__)

}  // namespace

void show_hip_dialect() {
  int *value = nullptr, *host = nullptr;
  CHECK_HIP(hipMalloc(&value, sizeof *value));
  CHECK_HIP(hipHostMalloc(&host, sizeof *host));
  hipStream_t stream = nullptr;
  hipGraph_t graph = nullptr;
  hipStreamCaptureStatus status{};
  unsigned long long id = 0;
  CHECK_HIP(hipStreamCreate(&stream));
  CHECK_HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  CHECK_HIP(hipMemcpyAsync(host, value, sizeof *host, hipMemcpyDeviceToHost, stream));
  CHECK_HIP(hipStreamGetCaptureInfo(stream, &status, &id));
  CHECK_HIP(hipStreamEndCapture(stream, &graph));

  hipMemsetParams fill{};
  fill.dst = value;
  fill.value = 1000;
  fill.elementSize = sizeof *value;
  fill.width = fill.height = 1;
  hipGraphNode_t first = nullptr, copy = nullptr, failed = nullptr;
  std::size_t count = 1;
  CHECK_HIP(hipGraphGetRootNodes(graph, &copy, &count));
  CHECK_HIP(hipGraphAddMemsetNode(&first, graph, nullptr, 0, &fill));
  CHECK_HIP(hipGraphAddDependencies(graph, &first, &copy, 1));
  CHECK_HIP(hipGraphGetEdges(graph, nullptr, nullptr, &count));
  hipGraphExec_t executable = nullptr;
  CHECK_HIP(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  fill.value = 2000;
  CHECK_HIP(hipGraphMemsetNodeSetParams(first, &fill));
  hipGraphExecUpdateResult result = hipGraphExecUpdateError;
  CHECK_HIP(hipGraphExecUpdate(executable, graph, &failed, &result));
  CHECK_HIP(hipGraphLaunch(executable, stream));
  CHECK_HIP(hipStreamSynchronize(stream));
  std::printf("in HIP: %d %zu %d %d\n", status == hipStreamCaptureStatusActive, count,
              result == hipGraphExecUpdateSuccess, *host);
}
