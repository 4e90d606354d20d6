// Copies and fills.
#include "compat/driver/contexts.hpp"

using namespace polygpu::port::driver;

namespace {

CUresult copy_bytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return run_in_context([&] { return cudaMemcpy(to, from, bytes, kind); });
}

CUresult copy_bytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, CUstream stream) {
  return run([&] { return cudaMemcpyAsync(to, from, bytes, kind, runtime_stream(stream)); });
}

/// The first byte of each side of a copy of rows.
struct Corners {
  explicit Corners(const CUDA_MEMCPY2D* copy) {
    require(copy != nullptr);
    to = pointer_of(base_of(copy->dstMemoryType, copy->dstHost, copy->dstDevice) +
                    copy->dstY * copy->dstPitch + copy->dstXInBytes);
    from = pointer_of(base_of(copy->srcMemoryType, copy->srcHost, copy->srcDevice) +
                      copy->srcY * copy->srcPitch + copy->srcXInBytes);
  }

  static CUdeviceptr base_of(CUmemorytype type, const void* on_host, CUdeviceptr on_device) {
    require(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE || type == CU_MEMORYTYPE_UNIFIED);
    return type == CU_MEMORYTYPE_HOST ? address_of(on_host) : on_device;
  }

  void* to;
  const void* from;
};

template <class Element>
void* aligned_for(CUdeviceptr memory) {
  require(memory % sizeof(Element) == 0);
  return pointer_of(memory);
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(pointer_of(to), pointer_of(from), bytes, cudaMemcpyDefault);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(pointer_of(to), pointer_of(from), bytes, cudaMemcpyDefault, stream);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return copy_bytes(pointer_of(to), from, bytes, cudaMemcpyHostToDevice);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy_bytes(pointer_of(to), from, bytes, cudaMemcpyHostToDevice, stream);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(to, pointer_of(from), bytes, cudaMemcpyDeviceToHost);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(to, pointer_of(from), bytes, cudaMemcpyDeviceToHost, stream);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(pointer_of(to), pointer_of(from), bytes, cudaMemcpyDeviceToDevice);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(pointer_of(to), pointer_of(from), bytes, cudaMemcpyDeviceToDevice, stream);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                      size_t bytes) {
  return run([&] {
    return cudaMemcpyPeer(pointer_of(to), device_of(to_context), pointer_of(from), device_of(from_context),
                          bytes);
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                           size_t bytes, CUstream stream) {
  return run([&] {
    return cudaMemcpyPeerAsync(pointer_of(to), device_of(to_context), pointer_of(from),
                               device_of(from_context), bytes, runtime_stream(stream));
  });
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) {
  return run_in_context([&] {
    const Corners corners(copy);
    return cudaMemcpy2D(corners.to, copy->dstPitch, corners.from, copy->srcPitch, copy->WidthInBytes,
                        copy->Height, cudaMemcpyDefault);
  });
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return run([&] {
    const Corners corners(copy);
    return cudaMemcpy2DAsync(corners.to, copy->dstPitch, corners.from, copy->srcPitch, copy->WidthInBytes,
                             copy->Height, cudaMemcpyDefault, runtime_stream(stream));
  });
}

CUresult cuMemsetD8(CUdeviceptr memory, unsigned char value, size_t count) {
  return run_in_context([&] { return cudaMemset(pointer_of(memory), value, count); });
}

CUresult cuMemsetD8Async(CUdeviceptr memory, unsigned char value, size_t count, CUstream stream) {
  return run([&] { return cudaMemsetAsync(pointer_of(memory), value, count, runtime_stream(stream)); });
}

CUresult cuMemsetD16(CUdeviceptr memory, unsigned short value, size_t count) {
  return run_in_context([&] { return hipMemsetD16(aligned_for<short>(memory), value, count); });
}

CUresult cuMemsetD16Async(CUdeviceptr memory, unsigned short value, size_t count, CUstream stream) {
  return run(
      [&] { return hipMemsetD16Async(aligned_for<short>(memory), value, count, runtime_stream(stream)); });
}

CUresult cuMemsetD32(CUdeviceptr memory, unsigned value, size_t count) {
  return run_in_context(
      [&] { return hipMemsetD32(aligned_for<int>(memory), static_cast<int>(value), count); });
}

CUresult cuMemsetD32Async(CUdeviceptr memory, unsigned value, size_t count, CUstream stream) {
  return run([&] {
    return hipMemsetD32Async(aligned_for<int>(memory), static_cast<int>(value), count,
                             runtime_stream(stream));
  });
}
