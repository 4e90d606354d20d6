// Memory in stream order. A pool's handle is the runtime's, and the numbers of the enums are the same.
#include "compat/driver/contexts.hpp"
#include "compat/driver/locations.hpp"

using namespace polygpu::port::driver;

namespace {

/// `allocate` takes the place for a pointer.
template <class Allocate>
CUresult allocate_in_stream(CUdeviceptr* memory, Allocate allocate) {
  return run([&] {
    require(memory != nullptr);
    void* allocated = nullptr;
    check(allocate(&allocated));
    *memory = address_of(allocated);
  });
}

}  // namespace

CUresult cuMemAllocAsync(CUdeviceptr* memory, size_t bytes, CUstream stream) {
  return allocate_in_stream(
      memory, [&](void** place) { return cudaMallocAsync(place, bytes, runtime_stream(stream)); });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* memory, size_t bytes, CUmemoryPool pool, CUstream stream) {
  return allocate_in_stream(memory, [&](void** place) {
    return cudaMallocFromPoolAsync(place, bytes, pool, runtime_stream(stream));
  });
}

CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream stream) {
  return run([&] {
    note_freed(pointer_of(memory));
    return cudaFreeAsync(pointer_of(memory), runtime_stream(stream));
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return run([&] { return cudaDeviceGetDefaultMemPool(pool, device); });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return run([&] { return cudaDeviceGetMemPool(pool, device); });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  return run([&] { return cudaDeviceSetMemPool(device, pool); });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return run([&] {
    require(properties != nullptr && properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED);
    require(properties->handleTypes == CU_MEM_HANDLE_TYPE_NONE, CUDA_ERROR_NOT_SUPPORTED);
    cudaMemPoolProps wanted{};
    wanted.allocType = cudaMemAllocationTypePinned;
    wanted.location = runtime_location(properties->location);
    return cudaMemPoolCreate(pool, &wanted);
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return run([&] { return cudaMemPoolDestroy(pool); });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return run([&] { return cudaMemPoolGetAttribute(pool, static_cast<cudaMemPoolAttr>(attribute), value); });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return run([&] { return cudaMemPoolSetAttribute(pool, static_cast<cudaMemPoolAttr>(attribute), value); });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* access, CUmemoryPool pool, CUmemLocation* location) {
  return run([&] {
    cudaMemLocation accessor = runtime_location(output(location));
    cudaMemAccessFlags granted{};
    check(cudaMemPoolGetAccess(&granted, pool, &accessor));
    output(access) = static_cast<CUmemAccess_flags>(granted);
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* grants, size_t count) {
  return run([&] { return cudaMemPoolSetAccess(pool, runtime_grants(grants, count).data(), count); });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep_bytes) {
  return run([&] { return cudaMemPoolTrimTo(pool, keep_bytes); });
}
