// NVML's answers against the runtime's, and its results for misuse. It prints the same for any card.
#include <array>
#include <cstddef>
#include <cstring>

#include "succeed.hpp"

namespace {

using Text = std::array<char, NVML_DEVICE_UUID_V2_BUFFER_SIZE>;

/// Calls a query with one output. A card may lack the sensor, but then the output must stay as it was.
template <class Query>
bool is_within_or_absent(unsigned least, unsigned most, Query query) {
  constexpr unsigned untouched = 0xabcdef01;
  unsigned value = untouched;
  const nvmlReturn_t result = query(&value);
  if (result == NVML_ERROR_NOT_SUPPORTED) return value == untouched;
  return result == NVML_SUCCESS && value >= least && value <= most;
}

void show_counting() {
  unsigned count = 0;
  Text version{};
  show("before the start", nvmlDeviceGetCount(&count), nvmlShutdown(),
       nvmlSystemGetDriverVersion(version.data(), version.size()),
       nvmlSystemGetNVMLVersion(version.data(), version.size()));
  SUCCEED(nvmlInit());
  SUCCEED(nvmlInitWithFlags(0));
  SUCCEED(nvmlShutdown());
  const nvmlReturn_t after_one = nvmlDeviceGetCount(&count);
  SUCCEED(nvmlShutdown());
  show("after two starts and each shutdown", after_one, nvmlDeviceGetCount(&count));
  for (const nvmlReturn_t result : {NVML_SUCCESS, NVML_ERROR_UNINITIALIZED, NVML_ERROR_INVALID_ARGUMENT,
                                    NVML_ERROR_NOT_SUPPORTED, static_cast<nvmlReturn_t>(500)})
    show("a result", result, nvmlErrorString(result));
}

/// The card of the runtime's device 0.
nvmlDevice_t show_identity() {
  cudaDeviceProp properties{};
  Text address{}, name{};
  CHECK(cudaGetDeviceProperties(&properties, 0));
  CHECK(cudaDeviceGetPCIBusId(address.data(), address.size(), 0));
  nvmlDevice_t card = nullptr, by_index = nullptr, by_own_address = nullptr;
  nvmlPciInfo_t place{};
  unsigned index = 0;
  int major = 0, minor = 0;
  SUCCEED(nvmlDeviceGetHandleByPciBusId(address.data(), &card));
  SUCCEED(nvmlDeviceGetIndex(card, &index));
  SUCCEED(nvmlDeviceGetHandleByIndex_v2(index, &by_index));
  SUCCEED(nvmlDeviceGetPciInfo_v3(card, &place));
  SUCCEED(nvmlDeviceGetHandleByPciBusId_v2(place.busId, &by_own_address));
  SUCCEED(nvmlDeviceGetName(card, name.data(), name.size()));
  SUCCEED(nvmlDeviceGetCudaComputeCapability(card, &major, &minor));
  show("the same card", by_index == card, by_own_address == card,
       static_cast<int>(place.bus) == properties.pciBusID, std::strcmp(name.data(), properties.name) == 0,
       major == properties.major && minor == properties.minor);

  Text uuid{};
  nvmlDevice_t by_uuid = nullptr;
  const nvmlReturn_t result = nvmlDeviceGetUUID(card, uuid.data(), uuid.size());
  if (result == NVML_SUCCESS) SUCCEED(nvmlDeviceGetHandleByUUID(uuid.data(), &by_uuid));
  show("by its UUID, if it has one", by_uuid == card || result == NVML_ERROR_NOT_SUPPORTED);

  const auto length = static_cast<unsigned>(std::strlen(name.data()));
  show("room for the name", nvmlDeviceGetName(card, name.data(), length),
       nvmlDeviceGetName(card, name.data(), length + 1));
  return card;
}

/// Only an AMD machine without monitoring libraries may refuse this.
bool follows_an_allocation(nvmlDevice_t card) {
  constexpr std::size_t bytes = std::size_t{64} << 20;
  nvmlMemory_t before{}, after{};
  nvmlMemory_v2_t detailed{};
  detailed.version = nvmlMemory_v2;
  CHECK(cudaFree(nullptr));
#ifdef POLYGPU_PORT_ON_HIP
  if (nvmlDeviceGetMemoryInfo(card, &before) == NVML_ERROR_NOT_SUPPORTED) return true;
#endif
  SUCCEED(nvmlDeviceGetMemoryInfo(card, &before));
  const Results<char> allocation(bytes);
  SUCCEED(nvmlDeviceGetMemoryInfo(card, &after));
  SUCCEED(nvmlDeviceGetMemoryInfo_v2(card, &detailed));
  return after.used >= before.used + bytes && after.free + after.used == after.total &&
         detailed.total == after.total && detailed.used >= bytes;
}

void show_readings(nvmlDevice_t card) {
  show("memory", follows_an_allocation(card));
  show("sensors",
       is_within_or_absent(
           1, 120,
           [&](unsigned* celsius) { return nvmlDeviceGetTemperature(card, NVML_TEMPERATURE_GPU, celsius); }),
       is_within_or_absent(1'000, 2'000'000,
                           [&](unsigned* power) { return nvmlDeviceGetPowerUsage(card, power); }),
       is_within_or_absent(
           100, 5'000, [&](unsigned* rate) { return nvmlDeviceGetMaxClockInfo(card, NVML_CLOCK_SM, rate); }),
       is_within_or_absent(0, 100, [&](unsigned* percent) { return nvmlDeviceGetFanSpeed(card, percent); }));
  nvmlGpuP2PStatus_t status = NVML_P2P_STATUS_OK;
  SUCCEED(nvmlDeviceGetP2PStatus(card, card, NVML_P2P_CAPS_INDEX_READ, &status));
  show("its own peer", status);
}

void show_misuse(nvmlDevice_t card) {
  nvmlDevice_t none = nullptr;
  nvmlMemory_v2_t unversioned{};
  unsigned count = 0, value = 0;
  SUCCEED(nvmlDeviceGetCount(&count));
  show("no such card", nvmlDeviceGetHandleByIndex(count, &none), nvmlDeviceGetHandleByUUID("GPU-0", &none),
       nvmlDeviceGetHandleByPciBusId("0fff:fe:1f.0", &none), nvmlDeviceGetHandleByPciBusId("nonsense", &none),
       none == nullptr);
  show("null", nvmlDeviceGetCount(nullptr), nvmlDeviceGetIndex(nullptr, &value),
       nvmlDeviceGetMemoryInfo(card, nullptr), nvmlDeviceGetName(card, nullptr, 64),
       nvmlDeviceGetHandleByUUID(nullptr, &none), nvmlDeviceGetFanSpeed(card, nullptr),
       nvmlDeviceGetFanSpeed(nullptr, &value), nvmlDeviceGetFieldValues(card, 1, nullptr));
  show("out of range", nvmlDeviceGetTemperature(card, NVML_TEMPERATURE_COUNT, &value),
       nvmlDeviceGetMaxClockInfo(card, NVML_CLOCK_COUNT, &value),
       nvmlDeviceGetMemoryInfo_v2(card, &unversioned));
}

}  // namespace

int main() {
  show("layouts", sizeof(nvmlPciInfo_t), offsetof(nvmlPciInfo_t, busId), nvmlMemory_v2,
       sizeof(nvmlProcessInfo_t), sizeof(nvmlSample_t), offsetof(nvmlFieldValue_t, value),
       nvmlClocksThrottleReasonAll);
  show_counting();
  SUCCEED(nvmlInit_v2());
  nvmlDevice_t card = show_identity();
  show_readings(card);
  show_misuse(card);
  SUCCEED(nvmlShutdown());
}
