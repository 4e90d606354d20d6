// HIP's virtual memory, from the driver API. The two number their enums alike.
#include <polygpu/port/hip_mappings.hpp>

#include <bit>
#include <span>
#include <vector>

#include "compat/driver/from_hip.hpp"

namespace polygpu::port::hip_dialect {
namespace {

CUdeviceptr as_address(void* pointer) { return std::bit_cast<CUdeviceptr>(pointer); }

CUmemGenericAllocationHandle as_handle(hipMemGenericAllocationHandle_t memory) {
  return std::bit_cast<CUmemGenericAllocationHandle>(memory);
}

CUmemLocation as_location(const MemLocation& location) {
  return {static_cast<CUmemLocationType>(location.type), location.id};
}

/// Null becomes blank, which the driver refuses.
CUmemAllocationProp as_properties(const hipMemAllocationProp* properties) {
  CUmemAllocationProp converted{};
  if (properties == nullptr) return converted;
  converted.type = static_cast<CUmemAllocationType>(properties->type);
  converted.requestedHandleTypes = static_cast<CUmemAllocationHandleType>(properties->requestedHandleType);
  converted.location = as_location(properties->location);
  return converted;
}

}  // namespace

Error_t hipMemGetAllocationGranularity(std::size_t* bytes, const hipMemAllocationProp* properties,
                                       hipMemAllocationGranularity_flags which) {
  const CUmemAllocationProp converted = as_properties(properties);
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuMemGetAllocationGranularity), bytes, &converted,
                     static_cast<CUmemAllocationGranularity_flags>(which));
}

Error_t hipMemAddressReserve(void** range, std::size_t bytes, std::size_t alignment, void* wanted,
                             unsigned long long flags) {
  if (range == nullptr) return hipErrorInvalidValue;
  CUdeviceptr reserved = 0;
  const Error_t error = call_driver(POLYGPU_DRIVER_FUNCTION(cuMemAddressReserve), &reserved, bytes, alignment,
                                    as_address(wanted), flags);
  *range = std::bit_cast<void*>(reserved);
  return error;
}

Error_t hipMemAddressFree(void* range, std::size_t bytes) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuMemAddressFree), as_address(range), bytes);
}

Error_t hipMemCreate(hipMemGenericAllocationHandle_t* memory, std::size_t bytes,
                     const hipMemAllocationProp* properties, unsigned long long flags) {
  if (memory == nullptr) return hipErrorInvalidValue;
  const CUmemAllocationProp converted = as_properties(properties);
  CUmemGenericAllocationHandle created = 0;
  const Error_t error = call_driver(POLYGPU_DRIVER_FUNCTION(cuMemCreate), &created, bytes, &converted, flags);
  *memory = std::bit_cast<hipMemGenericAllocationHandle_t>(created);
  return error;
}

Error_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* memory, void* address) {
  if (memory == nullptr) return hipErrorInvalidValue;
  CUmemGenericAllocationHandle retained = 0;
  const Error_t error = call_driver(POLYGPU_DRIVER_FUNCTION(cuMemRetainAllocationHandle), &retained, address);
  *memory = std::bit_cast<hipMemGenericAllocationHandle_t>(retained);
  return error;
}

Error_t hipMemRelease(hipMemGenericAllocationHandle_t memory) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuMemRelease), as_handle(memory));
}

Error_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                hipMemGenericAllocationHandle_t memory) {
  if (properties == nullptr) return hipErrorInvalidValue;
  CUmemAllocationProp read{};
  const Error_t error =
      call_driver(POLYGPU_DRIVER_FUNCTION(cuMemGetAllocationPropertiesFromHandle), &read, as_handle(memory));
  *properties = {};
  properties->type = static_cast<MemAllocationType>(read.type);
  properties->requestedHandleType = static_cast<MemAllocationHandleType>(read.requestedHandleTypes);
  properties->location = {static_cast<MemLocationType>(read.location.type), read.location.id};
  return error;
}

Error_t hipMemMap(void* first, std::size_t bytes, std::size_t offset, hipMemGenericAllocationHandle_t memory,
                  unsigned long long flags) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuMemMap), as_address(first), bytes, offset, as_handle(memory),
                     flags);
}

Error_t hipMemUnmap(void* first, std::size_t bytes) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuMemUnmap), as_address(first), bytes);
}

Error_t hipMemSetAccess(void* first, std::size_t bytes, const MemAccessDesc* grants, std::size_t count) {
  if (grants == nullptr) return hipErrorInvalidValue;
  std::vector<CUmemAccessDesc> converted;
  for (const MemAccessDesc& grant : std::span(grants, count))
    converted.push_back({as_location(grant.location), static_cast<CUmemAccess_flags>(grant.flags)});
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuMemSetAccess), as_address(first), bytes, converted.data(),
                     count);
}

Error_t hipMemGetAccess(unsigned long long* flags, const MemLocation* location, void* address) {
  if (location == nullptr) return hipErrorInvalidValue;
  const CUmemLocation converted = as_location(*location);
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuMemGetAccess), flags, &converted, as_address(address));
}

Error_t hipMemGetAddressRange(void** first, std::size_t* bytes, void* address) {
  CUdeviceptr found = 0;
  const Error_t error =
      call_driver(POLYGPU_DRIVER_FUNCTION(cuMemGetAddressRange), &found, bytes, as_address(address));
  if (first != nullptr) *first = std::bit_cast<void*>(found);
  return error;
}

}  // namespace polygpu::port::hip_dialect
