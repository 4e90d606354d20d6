// Streams and events. Their handles and flags are the runtime's.
#include <memory>

#include "compat/driver/contexts.hpp"

using namespace polygpu::port::driver;

namespace {

struct PendingCallback {
  CUstream stream;
  CUstreamCallback function;
  void* data;
};

void run_callback(cudaStream_t /*stream*/, cudaError_t error, void* data) {
  const std::unique_ptr<PendingCallback> pending(static_cast<PendingCallback*>(data));
  pending->function(pending->stream, result_of(error), pending->data);
}

CUdevice device_of_stream(cudaStream_t stream) {
  CUdevice device = 0;
#ifdef POLYGPU_PORT_ON_SIM
  check(polygpuSimStreamGetDevice(stream, &device));
#else
  device = hipGetStreamDeviceId(stream);
#endif
  return device;
}

}  // namespace

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return run_in_context([&] { return cudaStreamCreateWithFlags(stream, flags); });
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return run_in_context([&] { return cudaStreamCreateWithPriority(stream, flags, priority); });
}

CUresult cuStreamDestroy(CUstream stream) {
  return run([&] { return cudaStreamDestroy(stream); });
}

// A stream knows only its device. Of that device's contexts, the current one is the likeliest to have made
// it.
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return run([&] {
    const CUdevice device = device_of_stream(runtime_stream(stream));
    CUcontext current = nullptr;
    const bool is_current =
        cuCtxGetCurrent(&current) == CUDA_SUCCESS && current != nullptr && device_of(current) == device;
    output(context) = is_current ? current : primary_context(device);
  });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return run([&] { return cudaStreamGetFlags(runtime_stream(stream), flags); });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return run([&] { return cudaStreamGetPriority(runtime_stream(stream), priority); });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return run([&] {
    cudaStreamCaptureStatus found{};
    check(cudaStreamIsCapturing(runtime_stream(stream), &found));
    output(status) = static_cast<CUstreamCaptureStatus>(found);
  });
}

CUresult cuStreamQuery(CUstream stream) {
  return run([&] { return cudaStreamQuery(runtime_stream(stream)); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return run([&] { return cudaStreamSynchronize(runtime_stream(stream)); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return run([&] { return cudaStreamWaitEvent(runtime_stream(stream), event, flags); });
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data, unsigned flags) {
  return run([&] {
    require(callback != nullptr);
    auto pending = std::make_unique<PendingCallback>(PendingCallback{stream, callback, data});
    check(cudaStreamAddCallback(runtime_stream(stream), run_callback, pending.get(), flags));
    std::ignore = pending.release();  // run_callback owns it now
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return run([&] { return cudaLaunchHostFunc(runtime_stream(stream), function, data); });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return run_in_context([&] { return cudaEventCreateWithFlags(event, flags); });
}

CUresult cuEventDestroy(CUevent event) {
  return run([&] { return cudaEventDestroy(event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return run([&] { return cudaEventRecord(event, runtime_stream(stream)); });
}

CUresult cuEventQuery(CUevent event) {
  return run([&] { return cudaEventQuery(event); });
}

CUresult cuEventSynchronize(CUevent event) {
  return run([&] { return cudaEventSynchronize(event); });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  return run([&] { return cudaEventElapsedTime(milliseconds, start, stop); });
}
