// Runtime calls: devices and their contexts.
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "sim/kernel/printing.hpp"
#include "sim/machine/machine.hpp"
#include "sim/runtime/variables.hpp"

using namespace polygpu::sim;

namespace {

// The most local memory that a thread may have.
constexpr std::size_t max_nvidia_stack_bytes = std::size_t{512} << 10;
constexpr std::size_t max_amd_stack_bytes = (std::size_t{128} << 10) - 16;

polygpuSimDeviceProp properties_of_ordinal(Call& call, int device) {
  return properties_of(call.device(device).config, call.machine.config);
}

std::size_t& context_limit_of(Call& call, polygpuSimLimit limit) {
  Context& context = call.current_device().context;
  if (limit == polygpuSimLimitMaxL2FetchGranularity) return context.fetch_bytes;
  if (limit == polygpuSimLimitPersistingL2CacheSize) return context.persisting_bytes;
  auto& limits = context.limits;
  require(limit >= 0, polygpuSimErrorUnsupportedLimit);
  require(limit < std::ssize(limits),
          call.by_vendor(polygpuSimErrorUnsupportedLimit, polygpuSimErrorInvalidValue));
  require(limit != polygpuSimLimitPrintfFifoSize || !call.is_amd(), polygpuSimErrorUnsupportedLimit);
  return limits.at(static_cast<std::size_t>(limit));
}

/// For calls that change nothing in the simulator. They still start the device, and fail if it is lost.
polygpuSimError_t accept_ignored_hint() {
  return api([](Call& call) { call.current_device(); });
}

}  // namespace

polygpuSimError_t polygpuSimGetDeviceCount(int* count) {
  // When it fails, HIP writes 0, and CUDA leaves the count as it was.
  if (count != nullptr && Machine::instance().config.vendor == Vendor::amd) *count = 0;
  return api([&](Call& call) { output(count) = static_cast<int>(call.machine.devices.size()); });
}

polygpuSimError_t polygpuSimGetDevice(int* device) {
  return api([&](Call&) { output(device) = host_thread().device; });
}

polygpuSimError_t polygpuSimSetDevice(int device) {
  return api([&](Call& call) {
    Device& chosen = call.device(device);
    if (call.machine.config.vendor == Vendor::nvidia) start_device(chosen);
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
  return api([&](Call& call) { output(properties) = properties_of_ordinal(call, device); });
}

polygpuSimError_t polygpuSimDeviceGetAttribute(int* value, polygpuSimDeviceAttr attribute, int device) {
  return api([&](Call& call) {
    require(read_attribute(properties_of_ordinal(call, device), attribute, output(value)));
  });
}

polygpuSimError_t polygpuSimDeviceGetPCIBusId(char* text, int length, int device) {
  return api([&](Call& call) {
    const auto bus = static_cast<unsigned>(properties_of_ordinal(call, device).pciBusID);
    require(text != nullptr && length > 0);
    const auto room = static_cast<std::size_t>(length);
    require(std::snprintf(text, room, call.is_amd() ? "0000:%02x:00.0" : "0000:%02X:00.0", bus) < length);
  });
}

polygpuSimError_t polygpuSimDeviceGetByPCIBusId(int* device, const char* text) {
  return api([&](Call& call) {
    require(device != nullptr && text != nullptr && std::strchr(text, ':') != nullptr);
    // The form is domain:bus:slot.function. CUDA lets the first and the last be left out.
    const bool has_domain = std::strchr(text, ':') != std::strrchr(text, ':');
    const char* const dot = std::strchr(text, '.');
    require(!call.is_amd() || (has_domain && dot != nullptr));
    const auto number_at = [](const char* digits) { return std::strtol(digits, nullptr, 16); };
    const long bus = number_at(has_domain ? std::strchr(text, ':') + 1 : text);
    const bool is_rest_zero = (!has_domain || number_at(text) == 0) &&
                              number_at(std::strrchr(text, ':') + 1) == 0 &&
                              (dot == nullptr || number_at(dot + 1) == 0);
    for (const Device& candidate : call.machine.devices) {
      if (properties_of_ordinal(call, candidate.ordinal).pciBusID != bus || !is_rest_zero) continue;
      *device = candidate.ordinal;
      return polygpuSimSuccess;
    }
    return call.by_vendor(polygpuSimErrorInvalidDevice, polygpuSimErrorInvalidValue);
  });
}

polygpuSimError_t polygpuSimDeviceSynchronize() {
  return api([](Call& call) { call.synchronize(call.current_device()); });
}

polygpuSimError_t polygpuSimDeviceReset() {
  return api([](Call& call) {
    Machine& machine = call.machine;
    Device& device = call.device(host_thread().device);
    call.drain(device);
    flush_printed();
    machine.streams.remove_if([&](Stream& stream) {
      if (&stream.device != &device) return false;
      machine.engine.destroy(stream);
      return true;
    });
    machine.events.remove_if([&](const Event& event) { return event.device == &device; });
    machine.pools.remove_if([&](const MemoryPool& pool) { return pool.device == &device; });
    machine.memory.remove_if([&](const Allocation& allocation) {
      return &allocation.device == &device && !allocation.is_virtual() &&
             allocation.kind != Allocation::Kind::variable &&
             allocation.kind != Allocation::Kind::managed_variable;
    });
    for (Device& other : machine.devices) other.context.peers.erase(device.ordinal);
    device.context = {};
    device.started = false;
    reset_variables(machine, device);
    // A kernel's fault ends with its context, but a device that has fallen off the bus stays away.
    if (device.operations < device.config.lost_at_operation.value_or(UINT64_MAX))
      device.lost = polygpuSimSuccess;
  });
}

polygpuSimError_t polygpuSimSetDeviceFlags(unsigned flags) {
  return api([&](Call& call) {
    require(flags < 2 * polygpuSimDeviceLmemResizeToMax);  // no bit above the highest flag
    require(std::popcount(flags & polygpuSimDeviceScheduleMask) <= 1);
    call.current_device().context.flags = flags;
  });
}

polygpuSimError_t polygpuSimGetDeviceFlags(unsigned* flags) {
  return api([&](Call& call) {
    const std::optional<unsigned> given = call.device(host_thread().device).context.flags;
    if (call.is_amd()) {
      output(flags) = given.value_or(polygpuSimDeviceScheduleSpin) & polygpuSimDeviceScheduleMask;
    } else {
      output(flags) = given.value_or(polygpuSimDeviceScheduleAuto) | polygpuSimDeviceMapHost;
    }
  });
}

polygpuSimError_t polygpuSimDeviceGetLimit(std::size_t* value, polygpuSimLimit limit) {
  return api([&](Call& call) { output(value) = context_limit_of(call, limit); });
}

polygpuSimError_t polygpuSimDeviceSetLimit(polygpuSimLimit limit, std::size_t value) {
  return api([&](Call& call) {
    require(limit != polygpuSimLimitStackSize ||
            value <= (call.is_amd() ? max_amd_stack_bytes : max_nvidia_stack_bytes));
    require(limit != polygpuSimLimitMallocHeapSize || !call.is_amd() ||
            value < call.current_device().config.memory_bytes);
    require(limit != polygpuSimLimitMaxL2FetchGranularity || value <= max_fetch_bytes);
    require(limit != polygpuSimLimitPersistingL2CacheSize || call.is_amd() || value <= max_persisting_bytes);
    context_limit_of(call, limit) = value;
  });
}

polygpuSimError_t polygpuSimDeviceGetCacheConfig(polygpuSimFuncCache* preference) {
  return api([&](Call& call) { output(preference) = call.current_device().context.cache_preference; });
}

polygpuSimError_t polygpuSimDeviceSetCacheConfig(polygpuSimFuncCache preference) {
  return api([&](Call& call) {
    require(preference >= polygpuSimFuncCachePreferNone && preference <= polygpuSimFuncCachePreferEqual);
    Context& context = call.current_device().context;
    if (!call.is_amd()) context.cache_preference = preference;  // AMD GPUs have no such choice
  });
}

polygpuSimError_t polygpuSimDeviceGetSharedMemConfig(polygpuSimSharedMemConfig* banks) {
  return api([&](Call&) { output(banks) = polygpuSimSharedMemBankSizeFourByte; });
}

polygpuSimError_t polygpuSimDeviceSetSharedMemConfig(polygpuSimSharedMemConfig banks) {
  if (banks < polygpuSimSharedMemBankSizeDefault || banks > polygpuSimSharedMemBankSizeEightByte)
    return note_result(polygpuSimErrorInvalidValue);
  return accept_ignored_hint();
}

polygpuSimError_t polygpuSimProfilerStart() { return accept_ignored_hint(); }
polygpuSimError_t polygpuSimProfilerStop() { return accept_ignored_hint(); }
