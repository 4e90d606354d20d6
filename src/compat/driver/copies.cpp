// Copies and fills.
#include "compat/driver/contexts.hpp"
#include "compat/textures/arrays.hpp"

using namespace polygpu::port::driver;

namespace {

CUresult copy_bytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return run_in_context([&] { return cudaMemcpy(to, from, bytes, kind); });
}

CUresult copy_bytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, CUstream stream) {
  return run([&] { return cudaMemcpyAsync(to, from, bytes, kind, runtime_stream(stream)); });
}

/// One end of a copy of rows or of a box, whose corner and size are in bytes.
cudaPitchedPtr memory_of(CUmemorytype type, const void* on_host, CUdeviceptr on_device, CUarray array,
                         cudaPitchedPtr layout, cudaPos corner, cudaExtent size) {
  require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED);
  if (type == CU_MEMORYTYPE_ARRAY) {
    check(polygpu::port::textures::find_box(reinterpret_cast<cudaArray_t>(array), corner, size, layout));
    return layout;
  }
  layout.ptr = type == CU_MEMORYTYPE_HOST ? const_cast<void*>(on_host) : pointer_of(on_device);
  // One row needs no pitch.
  if (layout.pitch == 0 && size.height == 1 && size.depth == 1) layout.pitch = corner.x + size.width;
  return layout;
}

/// `Copy` is a CUDA_MEMCPY3D or a CUDA_MEMCPY3D_PEER.
template <class Copy>
cudaMemcpy3DParms box_of(const Copy* given) {
  const Copy& copy = output(given);
  require(copy.srcLOD == 0 && copy.dstLOD == 0);
  cudaMemcpy3DParms box{};
  box.srcPos = {copy.srcXInBytes, copy.srcY, copy.srcZ};
  box.dstPos = {copy.dstXInBytes, copy.dstY, copy.dstZ};
  box.extent = {copy.WidthInBytes, copy.Height, copy.Depth};
  box.srcPtr = memory_of(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray,
                         {nullptr, copy.srcPitch, 0, copy.srcHeight != 0 ? copy.srcHeight : copy.Height},
                         box.srcPos, box.extent);
  box.dstPtr = memory_of(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray,
                         {nullptr, copy.dstPitch, 0, copy.dstHeight != 0 ? copy.dstHeight : copy.Height},
                         box.dstPos, box.extent);
  box.kind = cudaMemcpyDefault;
  return box;
}

template <class Copy>
CUresult copy_box(const Copy* copy) {
  return run_in_context([&] {
    const cudaMemcpy3DParms box = box_of(copy);
    return cudaMemcpy3D(&box);
  });
}

template <class Copy>
CUresult copy_box(const Copy* copy, CUstream stream) {
  return run([&] {
    const cudaMemcpy3DParms box = box_of(copy);
    return cudaMemcpy3DAsync(&box, runtime_stream(stream));
  });
}

/// Each side of a copy of rows, from its first byte on.
struct Corners {
  explicit Corners(const CUDA_MEMCPY2D* given) {
    const CUDA_MEMCPY2D& copy = output(given);
    const cudaExtent size{copy.WidthInBytes, copy.Height, 1};
    to = memory_of(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray,
                   {nullptr, copy.dstPitch, 0, 0}, {copy.dstXInBytes, copy.dstY, 0}, size);
    from = memory_of(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray,
                     {nullptr, copy.srcPitch, 0, 0}, {copy.srcXInBytes, copy.srcY, 0}, size);
    to.ptr = pointer_of(address_of(to.ptr) + copy.dstY * to.pitch + copy.dstXInBytes);
    from.ptr = pointer_of(address_of(from.ptr) + copy.srcY * from.pitch + copy.srcXInBytes);
  }

  cudaPitchedPtr to, from;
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
    return cudaMemcpy2D(corners.to.ptr, corners.to.pitch, corners.from.ptr, corners.from.pitch,
                        copy->WidthInBytes, copy->Height, cudaMemcpyDefault);
  });
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return run([&] {
    const Corners corners(copy);
    return cudaMemcpy2DAsync(corners.to.ptr, corners.to.pitch, corners.from.ptr, corners.from.pitch,
                             copy->WidthInBytes, copy->Height, cudaMemcpyDefault, runtime_stream(stream));
  });
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return cuMemcpy2D(copy); }

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) { return copy_box(copy); }
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) { return copy_box(copy, stream); }
CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) { return copy_box(copy); }
CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  return copy_box(copy, stream);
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
