// Virtual memory, on the simulator's or on HIP's. Neither can share it with another process.
#include <bit>

#include "compat/driver/locations.hpp"

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/sim/virtual_memory.h>
#endif

using namespace polygpu::port::driver;

namespace {

// The calls of the two targets that differ by more than their prefix.
#ifdef POLYGPU_PORT_ON_SIM

using PhysicalHandle = polygpuSimMemHandle_t;

std::size_t granularity_on(CUdevice device, CUmemAllocationGranularity_flags /*which*/) {
  require_device(device);
  return polygpuSimMemGranularity;
}

cudaError_t reserve_addresses(void** range, size_t bytes, size_t alignment, void* wanted) {
  return polygpuSimMemAddressReserve(range, bytes, alignment, wanted);
}

cudaError_t create_physical(PhysicalHandle* memory, size_t bytes, CUdevice device) {
  return polygpuSimMemCreate(memory, bytes, device);
}

cudaError_t map_physical(void* first, size_t bytes, size_t offset, PhysicalHandle memory) {
  return polygpuSimMemMap(first, bytes, offset, memory);
}

CUdevice owner_of(PhysicalHandle memory) {
  CUdevice device = 0;
  check(polygpuSimMemGetDevice(&device, memory));
  return device;
}

#else

using PhysicalHandle = hipMemGenericAllocationHandle_t;

hipMemAllocationProp memory_of(CUdevice device) {
  require_device(device);
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, device};
  return properties;
}

std::size_t granularity_on(CUdevice device, CUmemAllocationGranularity_flags which) {
  const hipMemAllocationProp properties = memory_of(device);
  std::size_t bytes = 0;
  check(hipMemGetAllocationGranularity(&bytes, &properties,
                                       static_cast<hipMemAllocationGranularity_flags>(which)));
  return bytes;
}

cudaError_t reserve_addresses(void** range, size_t bytes, size_t alignment, void* wanted) {
  return hipMemAddressReserve(range, bytes, alignment, wanted, 0);
}

cudaError_t create_physical(PhysicalHandle* memory, size_t bytes, CUdevice device) {
  const hipMemAllocationProp properties = memory_of(device);
  return hipMemCreate(memory, bytes, &properties, 0);
}

cudaError_t map_physical(void* first, size_t bytes, size_t offset, PhysicalHandle memory) {
  return hipMemMap(first, bytes, offset, memory, 0);
}

CUdevice owner_of(PhysicalHandle memory) {
  hipMemAllocationProp properties{};
  check(hipMemGetAllocationPropertiesFromHandle(&properties, memory));
  return properties.location.id;
}

#endif

PhysicalHandle physical_of(CUmemGenericAllocationHandle memory) {
  return std::bit_cast<PhysicalHandle>(memory);
}

CUdevice device_in(const CUmemAllocationProp* properties) {
  require(properties != nullptr && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
  return runtime_location(properties->location).id;
}

}  // namespace

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags which) {
  return run([&] {
    require(which == CU_MEM_ALLOC_GRANULARITY_MINIMUM || which == CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    output(bytes) = granularity_on(device_in(properties), which);
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* range, size_t bytes, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
  return run([&] {
    require(range != nullptr && flags == 0);
    void* reserved = nullptr;
    check(reserve_addresses(&reserved, bytes, alignment, pointer_of(wanted)));
    *range = address_of(reserved);
  });
}

CUresult cuMemAddressFree(CUdeviceptr range, size_t bytes) {
  return run([&] { return POLYGPU_PORT_NAME(MemAddressFree)(pointer_of(range), bytes); });
}

// Compression is a hint, which cuMemGetAllocationPropertiesFromHandle shows not to have been taken.
CUresult cuMemCreate(CUmemGenericAllocationHandle* memory, size_t bytes,
                     const CUmemAllocationProp* properties, unsigned long long flags) {
  return run([&] {
    const CUdevice device = device_in(properties);
    require(memory != nullptr && flags == 0);
    require(properties->requestedHandleTypes == CU_MEM_HANDLE_TYPE_NONE, CUDA_ERROR_NOT_SUPPORTED);
    PhysicalHandle created = nullptr;
    check(create_physical(&created, bytes, device));
    *memory = address_of(created);
  });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* memory, void* address) {
  return run([&] {
    require(memory != nullptr);
    PhysicalHandle retained = nullptr;
    check(POLYGPU_PORT_NAME(MemRetainAllocationHandle)(&retained, address));
    *memory = address_of(retained);
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle memory) {
  return run([&] { return POLYGPU_PORT_NAME(MemRelease)(physical_of(memory)); });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                CUmemGenericAllocationHandle memory) {
  return run([&] {
    const CUdevice device = owner_of(physical_of(memory));
    output(properties) = {};
    properties->type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties->location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  });
}

CUresult cuMemMap(CUdeviceptr first, size_t bytes, size_t offset, CUmemGenericAllocationHandle memory,
                  unsigned long long flags) {
  return run([&] {
    require(flags == 0);
    return map_physical(pointer_of(first), bytes, offset, physical_of(memory));
  });
}

CUresult cuMemUnmap(CUdeviceptr first, size_t bytes) {
  return run([&] { return POLYGPU_PORT_NAME(MemUnmap)(pointer_of(first), bytes); });
}

CUresult cuMemSetAccess(CUdeviceptr first, size_t bytes, const CUmemAccessDesc* grants, size_t count) {
  return run([&] {
    return POLYGPU_PORT_NAME(MemSetAccess)(pointer_of(first), bytes, runtime_grants(grants, count).data(),
                                           count);
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr address) {
  return run([&] {
    const cudaMemLocation accessor = runtime_location(output(location));
    return POLYGPU_PORT_NAME(MemGetAccess)(flags, &accessor, pointer_of(address));
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* first, size_t* bytes, CUdeviceptr address) {
  if (first == nullptr && bytes == nullptr) return CUDA_SUCCESS;
  return run([&] {
    void* found = nullptr;
    size_t size = 0;
    check(POLYGPU_PORT_NAME(MemGetAddressRange)(&found, &size, pointer_of(address)));
    if (first != nullptr) *first = address_of(found);
    if (bytes != nullptr) *bytes = size;
  });
}
