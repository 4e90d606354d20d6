// Allocating memory, and asking about it.
#include "compat/driver/contexts.hpp"

using namespace polygpu::port::driver;

namespace {

/// `allocate` takes the place for a pointer. Unlike the runtime, the driver refuses to allocate nothing.
template <class Allocate>
CUresult allocate_in_context(CUdeviceptr* memory, size_t bytes, Allocate allocate) {
  return run_in_context([&] {
    require(memory != nullptr && bytes != 0);
    void* allocated = nullptr;
    check(allocate(&allocated));
    note_allocated(allocated);
    *memory = address_of(allocated);
  });
}

cudaPointerAttributes facts_about(CUdeviceptr memory) {
  cudaPointerAttributes facts{};
  check(cudaPointerGetAttributes(&facts, pointer_of(memory)));
  return facts;
}

/// Memory that the driver does not know has 0 for each attribute, and no device.
void write_attribute(void* value, CUpointer_attribute attribute, CUdeviceptr memory,
                     const cudaPointerAttributes& facts) {
  const auto write = [&]<class T>(T known) { output(static_cast<T*>(value)) = known; };
  const bool is_known = facts.type != cudaMemoryTypeUnregistered;
  const CUmemorytype type = facts.type == cudaMemoryTypeHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  const auto range = [&] {
    std::pair<CUdeviceptr, size_t> found{};
    if (is_known) require(cuMemGetAddressRange(&found.first, &found.second, memory) == CUDA_SUCCESS);
    return found;
  };
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return write(is_known ? primary_context(facts.device) : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return write(is_known ? unsigned{type} : 0U);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return write(address_of(facts.devicePointer));
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return write(facts.hostPointer);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return write(facts.type == cudaMemoryTypeManaged ? 1U : 0U);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return write(is_known ? facts.device : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return write(range().first);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return write(range().second);
    case CU_POINTER_ATTRIBUTE_MAPPED: return write(is_known);
    // The runtime does not say which pool memory came from.
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return write(CUmemoryPool{});
  }
  throw Failure{CUDA_ERROR_INVALID_VALUE};
}

}  // namespace

CUresult cuMemGetInfo(size_t* available, size_t* total) {
  return run_in_context([&] { return cudaMemGetInfo(available, total); });
}

CUresult cuMemAlloc(CUdeviceptr* memory, size_t bytes) {
  return allocate_in_context(memory, bytes, [&](void** place) { return cudaMalloc(place, bytes); });
}

CUresult cuMemAllocPitch(CUdeviceptr* memory, size_t* pitch, size_t row_bytes, size_t rows,
                         unsigned element_bytes) {
  return allocate_in_context(memory, row_bytes, [&](void** place) {
    return hipMemAllocPitch(place, pitch, row_bytes, rows, element_bytes);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* memory, size_t bytes, unsigned flags) {
  return allocate_in_context(memory, bytes,
                             [&](void** place) { return cudaMallocManaged(place, bytes, flags); });
}

CUresult cuMemFree(CUdeviceptr memory) {
  return run([&] {
    note_freed(pointer_of(memory));
    return cudaFree(pointer_of(memory));
  });
}

CUresult cuMemAllocHost(void** memory, size_t bytes) { return cuMemHostAlloc(memory, bytes, 0); }

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned flags) {
  return run_in_context([&] { return cudaHostAlloc(memory, bytes, flags); });
}

CUresult cuMemFreeHost(void* memory) {
  return run([&] { return cudaFreeHost(memory); });
}

CUresult cuMemHostRegister(void* memory, size_t bytes, unsigned flags) {
  return run_in_context([&] { return cudaHostRegister(memory, bytes, flags); });
}

CUresult cuMemHostUnregister(void* memory) {
  return run_in_context([&] { return cudaHostUnregister(memory); });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* on_device, void* memory, unsigned flags) {
  return run_in_context([&] {
    void* mapped = nullptr;
    check(cudaHostGetDevicePointer(&mapped, memory, flags));
    output(on_device) = address_of(mapped);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* memory) {
  return run([&] { return cudaHostGetFlags(flags, memory); });
}

CUresult cuMemPrefetchAsync(CUdeviceptr memory, size_t bytes, CUdevice device, CUstream stream) {
  return run([&] { return cudaMemPrefetchAsync(pointer_of(memory), bytes, device, runtime_stream(stream)); });
}

// Unlike the call for several, it refuses memory that it does not know.
CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr memory) {
  return run([&] {
    const cudaPointerAttributes facts = facts_about(memory);
    require(facts.type != cudaMemoryTypeUnregistered);
    require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || facts.hostPointer != nullptr);
    write_attribute(value, attribute, memory, facts);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr memory) {
  return run([&] {
    require(count != 0 && attributes != nullptr && values != nullptr);
    const cudaPointerAttributes facts = facts_about(memory);
    for (unsigned i = 0; i < count; ++i) write_attribute(values[i], attributes[i], memory, facts);
  });
}
