// HIP's virtual memory, where the toolchain lacks it. The calls are made from those of CUDA's driver API.
#pragma once

#include <polygpu/port/target.hpp>

struct ihipMemGenericAllocationHandle;

namespace polygpu::port::hip_dialect {

using hipMemGenericAllocationHandle_t = ihipMemGenericAllocationHandle*;

enum hipMemAllocationGranularity_flags {
  hipMemAllocationGranularityMinimum,
  hipMemAllocationGranularityRecommended
};

struct hipMemAllocationProp {
  MemAllocationType type;
  union {
    MemAllocationHandleType requestedHandleType;
    MemAllocationHandleType requestedHandleTypes;
  };
  MemLocation location;
  void* win32HandleMetaData;
  struct {
    unsigned char compressionType, gpuDirectRDMACapable;
    unsigned short usage;
  } allocFlags;
};

Error_t hipMemGetAllocationGranularity(std::size_t* bytes, const hipMemAllocationProp* properties,
                                       hipMemAllocationGranularity_flags which);
Error_t hipMemAddressReserve(void** range, std::size_t bytes, std::size_t alignment, void* wanted,
                             unsigned long long flags);
Error_t hipMemAddressFree(void* range, std::size_t bytes);
Error_t hipMemCreate(hipMemGenericAllocationHandle_t* memory, std::size_t bytes,
                     const hipMemAllocationProp* properties, unsigned long long flags);
Error_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* memory, void* address);
Error_t hipMemRelease(hipMemGenericAllocationHandle_t memory);
Error_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                hipMemGenericAllocationHandle_t memory);
Error_t hipMemMap(void* first, std::size_t bytes, std::size_t offset, hipMemGenericAllocationHandle_t memory,
                  unsigned long long flags);
Error_t hipMemUnmap(void* first, std::size_t bytes);
Error_t hipMemSetAccess(void* first, std::size_t bytes, const MemAccessDesc* grants, std::size_t count);
Error_t hipMemGetAccess(unsigned long long* flags, const MemLocation* location, void* address);
Error_t hipMemGetAddressRange(void** first, std::size_t* bytes, void* address);

}  // namespace polygpu::port::hip_dialect
