// The properties of a simulated device. Those that the simulator does not enforce have plausible values, so
// that programs that print them or divide by them work.
#include <polygpu/backend/texture_limits.hpp>
#include <polygpu/sim/device_facts.hpp>
#include <polygpu/sim/kernel.hpp>

#include <cstdio>
#include <cstring>

#include "sim/machine/device.hpp"
#include "sim/machine/machine.hpp"

namespace polygpu::sim {
namespace {

// In kilohertz: 1 GHz, so that clock64() counts nanoseconds.
constexpr int simulated_clock_rate = 1'000'000;
void store_dimensions(int (&sizes)[3], dim3 limit) {
  sizes[0] = static_cast<int>(limit.x);
  sizes[1] = static_cast<int>(limit.y);
  sizes[2] = static_cast<int>(limit.z);
}

}  // namespace

polygpuSimDeviceProp properties_of(const DeviceConfig& device, const Config& machine) {
  const Vendor vendor = machine.vendor;
  const Limits limits = limits_of(vendor);
  polygpuSimDeviceProp out{};
  std::snprintf(out.name, sizeof out.name, "%s %d", usual_model_name(vendor), device.number);
  if (!device.name.empty()) std::snprintf(out.name, sizeof out.name, "%s", device.name.c_str());
  std::snprintf(out.gcnArchName, sizeof out.gcnArchName, "sim");
  std::memcpy(out.uuid.bytes, "polygpu sim GPU", sizeof out.uuid.bytes);
  out.uuid.bytes[sizeof out.uuid.bytes - 1] = static_cast<char>(device.number);
  out.pciBusID = device.number + 1;
  out.major = machine.architecture / 10;
  out.minor = machine.architecture % 10;
  out.arch = port::ported_kernel_features;
  out.integrated = device.integrated ? 1 : 0;

  out.multiProcessorCount = compute_units;
  out.warpSize = device.warp_size;
  out.clockRate = out.clockInstructionRate = out.memoryClockRate = simulated_clock_rate;
  out.singleToDoublePrecisionPerfRatio = 2;
  out.maxThreadsPerBlock = max_block_threads;
  store_dimensions(out.maxThreadsDim, limits.block);
  store_dimensions(out.maxGridSize, limits.grid);
  out.maxThreadsPerMultiProcessor = max_unit_threads;
  out.maxBlocksPerMultiProcessor = max_unit_blocks;
  out.regsPerBlock = out.regsPerMultiprocessor = 64 << 10;

  out.totalGlobalMem = device.memory_bytes;
  out.totalConstMem = constant_memory_bytes;
  out.sharedMemPerBlock = limits.shared_bytes;
  out.sharedMemPerBlockOptin = limits.shared_bytes_on_request;
  out.sharedMemPerMultiprocessor = out.maxSharedMemoryPerMultiProcessor = limits.shared_bytes_on_request;
  out.memPitch = 0x7fffffff;
  out.memoryBusWidth = 64;
  out.l2CacheSize = 1 << 20;
  if (vendor == Vendor::nvidia) {
    out.persistingL2CacheMaxSize = max_persisting_bytes;
    out.accessPolicyMaxWindowSize = max_window_bytes;
  }
  out.textureAlignment = out.surfaceAlignment = 512;
  out.texturePitchAlignment = 32;
  port::set_texture_limits(out);

  out.asyncEngineCount = 2;
  out.hostNativeAtomicSupported = vendor == Vendor::amd ? 1 : 0;
  for (int* ability : {&out.concurrentKernels, &out.deviceOverlap, &out.streamPrioritiesSupported,
                       &out.cooperativeLaunch, &out.unifiedAddressing, &out.canMapHostMemory,
                       &out.hostRegisterSupported, &out.canUseHostPointerForRegisteredMem, &out.managedMemory,
                       &out.concurrentManagedAccess, &out.memoryPoolsSupported, &out.globalL1CacheSupported,
                       &out.localL1CacheSupported, &out.imageSupport})
    *ability = 1;
  return out;
}

bool is_amd_machine() noexcept { return Machine::instance().config.is_amd(); }

unsigned compute_unit_count() noexcept { return compute_units; }

unsigned compute_unit() noexcept {
  return (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)) % compute_units;
}

}  // namespace polygpu::sim
