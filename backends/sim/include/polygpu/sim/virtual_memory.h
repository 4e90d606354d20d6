// The simulator's virtual memory, beneath CUDA's cuMemMap and its kin. Addresses are reserved, physical
// memory is created apart from them, and a mapping joins the two.
#pragma once

#include <polygpu/sim/runtime_types.h>

#include <cstddef>

using polygpuSimMemHandle_t = struct polygpuSimMemHandle*;

/// The unit of all these sizes and addresses, as on an H100.
inline constexpr std::size_t polygpuSimMemGranularity = std::size_t{2} << 20;

extern "C" {

/// `alignment` may be 0, and `wanted` is a hint.
polygpuSimError_t polygpuSimMemAddressReserve(void** range, std::size_t bytes, std::size_t alignment,
                                              void* wanted);
polygpuSimError_t polygpuSimMemAddressFree(void* range, std::size_t bytes);

polygpuSimError_t polygpuSimMemCreate(polygpuSimMemHandle_t* memory, std::size_t bytes, int device);
polygpuSimError_t polygpuSimMemRetainAllocationHandle(polygpuSimMemHandle_t* memory, void* address);
/// The memory lasts until it is unmapped too.
polygpuSimError_t polygpuSimMemRelease(polygpuSimMemHandle_t memory);
polygpuSimError_t polygpuSimMemGetDevice(int* device, polygpuSimMemHandle_t memory);

polygpuSimError_t polygpuSimMemMap(void* first, std::size_t bytes, std::size_t offset,
                                   polygpuSimMemHandle_t memory);
polygpuSimError_t polygpuSimMemUnmap(void* first, std::size_t bytes);
polygpuSimError_t polygpuSimMemSetAccess(void* first, std::size_t bytes,
                                         const polygpuSimMemAccessDesc* grants, std::size_t count);
polygpuSimError_t polygpuSimMemGetAccess(unsigned long long* flags, const polygpuSimMemLocation* location,
                                         void* address);

/// The allocation or the mapping that holds `address`.
polygpuSimError_t polygpuSimMemGetAddressRange(void** first, std::size_t* bytes, void* address);

}  // extern "C"
