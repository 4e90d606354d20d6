// Runtime calls: errors, devices and peer access.
#include <cstdio>
#include <utility>

#include "sim/machine.hpp"

using namespace polygpu::sim;

polygpuSimError_t polygpuSimGetLastError() {
  return std::exchange(host_thread().last_error, polygpuSimSuccess);
}

polygpuSimError_t polygpuSimPeekAtLastError() { return host_thread().last_error; }

const char* polygpuSimGetErrorName(polygpuSimError_t error) {
  switch (error) {
#define POLYGPU_SIM_CASE(name, code, text) \
  case polygpuSim##name: return "polygpuSim" #name;
    POLYGPU_SIM_ERRORS(POLYGPU_SIM_CASE)
#undef POLYGPU_SIM_CASE
  }
  return "unrecognized error code";
}

const char* polygpuSimGetErrorString(polygpuSimError_t error) {
  const std::string& config_error = Machine::instance().config_error;
  if (error == polygpuSimErrorInitializationError && !config_error.empty()) return config_error.c_str();
  switch (error) {
#define POLYGPU_SIM_CASE(name, code, text) \
  case polygpuSim##name: return text;
    POLYGPU_SIM_ERRORS(POLYGPU_SIM_CASE)
#undef POLYGPU_SIM_CASE
  }
  return "unrecognized error code";
}

polygpuSimError_t polygpuSimDriverGetVersion(int* version) {
  if (version == nullptr) return note_result(polygpuSimErrorInvalidValue);
  const Driver driver = Machine::instance().config.driver;
  *version = driver == Driver::ok ? 13000 : driver == Driver::old ? 11000 : 0;
  return polygpuSimSuccess;
}

polygpuSimError_t polygpuSimGetDeviceCount(int* count) {
  if (count != nullptr && Machine::instance().config.vendor == Vendor::amd) *count = 0;
  return api([&](Call& call) { output(count) = static_cast<int>(call.machine.devices.size()); });
}

polygpuSimError_t polygpuSimGetDevice(int* device) {
  return api([&](Call&) { output(device) = host_thread().device; });
}

polygpuSimError_t polygpuSimSetDevice(int device) {
  return api([&](Call& call) {
    Device& chosen = call.device(device);
    if (call.machine.config.vendor == Vendor::nvidia) start(chosen);
    host_thread().device = device;
  });
}

polygpuSimError_t polygpuSimRestoreDevice(int device) {
  return api([&](Call& call) { host_thread().device = call.device(device).ordinal; });
}

polygpuSimError_t polygpuSimDeviceIsStarted(int* started, int device) {
  return api([&](Call& call) { output(started) = call.device(device).started ? 1 : 0; });
}

polygpuSimError_t polygpuSimGetDeviceProperties(polygpuSimDeviceProp* properties, int device) {
  return api([&](Call& call) {
    const DeviceConfig& config = call.device(device).config;
    const Limits& limits = call.machine.limits;
    const bool is_amd = call.machine.config.vendor == Vendor::amd;
    const auto fill = [](auto& sizes, dim3 limit) {
      sizes[0] = static_cast<int>(limit.x);
      sizes[1] = static_cast<int>(limit.y);
      sizes[2] = static_cast<int>(limit.z);
    };
    polygpuSimDeviceProp& out = output(properties) = {};
    std::snprintf(out.name, sizeof out.name, "Simulated %s GPU %d", is_amd ? "AMD" : "NVIDIA", config.number);
    std::snprintf(out.gcnArchName, sizeof out.gcnArchName, "sim");
    out.totalGlobalMem = config.memory_bytes;
    out.sharedMemPerBlock = limits.shared_bytes;
    out.sharedMemPerBlockOptin = limits.shared_bytes_on_request;
    out.warpSize = config.warp_size;
    out.maxThreadsPerBlock = max_block_threads;
    fill(out.maxThreadsDim, limits.block);
    fill(out.maxGridSize, limits.grid);
    out.multiProcessorCount = compute_units;
    out.integrated = config.integrated ? 1 : 0;
  });
}

polygpuSimError_t polygpuSimDeviceCanAccessPeer(int* possible, int device, int peer) {
  return api([&](Call& call) {
    output(possible) = call.machine.are_wired(call.device(device), call.device(peer)) ? 1 : 0;
  });
}

polygpuSimError_t polygpuSimDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api([&](Call& call) {
    Device& accessor = call.current_device();
    require(flags == 0);
    require(call.machine.are_wired(accessor, call.device(peer)), polygpuSimErrorInvalidDevice);
    require(!accessor.peers.contains(peer), polygpuSimErrorPeerAccessAlreadyEnabled);
    require(accessor.peers.size() < call.machine.config.max_peers, polygpuSimErrorTooManyPeers);
    start(call.device(peer));
    accessor.peers.insert(peer);
  });
}

polygpuSimError_t polygpuSimDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api([&](Call& call) {
    call.current_device();
    if (least != nullptr) *least = call.machine.limits.lowest_priority;
    if (greatest != nullptr) *greatest = call.machine.limits.highest_priority;
  });
}
