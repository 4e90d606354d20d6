// What a card's sensors say now.
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <span>

#include "compat/nvml/cards.hpp"

using namespace polygpu::port::nvml;

namespace {

using polygpu::DeviceReading;

constexpr auto not_available = static_cast<unsigned>(NVML_VALUE_NOT_AVAILABLE);

unsigned rounded(double value) { return static_cast<unsigned>(std::lround(value)); }

/// From the first monitoring library that reports the value.
template <class T>
T read_sensor(const Card& card, std::optional<T> DeviceReading::* sensor, const char* what) {
  std::optional<T> value;
  for (const auto& monitor : card.monitors) {
    if (!value) value = monitor.read().*sensor;
  }
  return reported(value, what);
}

std::optional<double> memory_utilization_of(const Card& card) {
  std::optional<double> percent;
  for (const auto& monitor : card.monitors) {
    if (!percent && monitor.read_memory_utilization_percent)
      percent = monitor.read_memory_utilization_percent();
  }
  return percent;
}

unsigned utilization_of(const Card& card) {
  return rounded(read_sensor(card, &DeviceReading::utilization_percent, "utilization"));
}

unsigned milliwatts_of(const Card& card) {
  return rounded(read_sensor(card, &DeviceReading::power_watts, "power") * 1e3);
}

unsigned celsius_of(const Card& card, nvmlTemperatureSensors_t sensor) {
  require(sensor == NVML_TEMPERATURE_GPU);
  return rounded(read_sensor(card, &DeviceReading::temperature_celsius, "temperature"));
}

nvmlMemory_t memory_of(const Card& card) {
  const std::size_t total = read_sensor(card, &DeviceReading::memory_total_bytes, "memory");
  const std::size_t used = read_sensor(card, &DeviceReading::memory_used_bytes, "memory in use");
  return {.total = total, .free = total - std::min(used, total), .used = used};
}

unsigned highest_megahertz_of(const Card& card, nvmlClockType_t clock) {
  require(clock < NVML_CLOCK_COUNT);
  int core = 0;
  int memory = 0;
  if (const auto* facts = simulated(card)) {
    core = memory = facts->kilohertz;
  } else {
    polygpu::backend::read_clocks(visible(card).ordinal, core, memory);
  }
  const int kilohertz = clock == NVML_CLOCK_MEM ? memory : core;
  if (kilohertz <= 0 || clock == NVML_CLOCK_VIDEO) refuse("polygpu's monitor does not report that clock");
  return rounded(kilohertz / 1e3);
}

// A simulated card always runs at its highest rate.
unsigned present_megahertz_of(const Card& card, nvmlClockType_t clock) {
  if (simulated(card) == nullptr) refuse("polygpu's monitor reports only this card's highest clock rates");
  return highest_megahertz_of(card, clock);
}

unsigned sample_of(const Card& card, nvmlSamplingType_t what) {
  require(what < NVML_SAMPLINGTYPE_COUNT);
  switch (what) {
    case NVML_TOTAL_POWER_SAMPLES: return milliwatts_of(card);
    case NVML_GPU_UTILIZATION_SAMPLES: return utilization_of(card);
    case NVML_MEMORY_UTILIZATION_SAMPLES:
      return rounded(reported(memory_utilization_of(card), "memory utilization"));
    case NVML_PROCESSOR_CLK_SAMPLES: return present_megahertz_of(card, NVML_CLOCK_SM);
    case NVML_MEMORY_CLK_SAMPLES: return present_megahertz_of(card, NVML_CLOCK_MEM);
    default: refuse("polygpu's monitor does not report that kind of sample");
  }
}

unsigned field_of(const Card& card, unsigned field) {
  switch (field) {
    case NVML_FI_DEV_POWER_INSTANT: return milliwatts_of(card);
    case NVML_FI_DEV_NVLINK_LINK_COUNT: return static_cast<unsigned>(linked_cards(card).size());
    default: refuse("polygpu's monitor does not report field " + std::to_string(field));
  }
}

long long microseconds_since_1970() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

}  // namespace

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  return query(__func__, device, memory, memory_of);
}

// The monitor counts whatever the driver has reserved as used.
nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory) {
  return query(__func__, device, memory, [&](const Card& card) {
    require(memory->version == nvmlMemory_v2, NVML_ERROR_FUNCTION_NOT_FOUND);
    const auto [total, free, used] = memory_of(card);
    return nvmlMemory_v2_t{
        .version = nvmlMemory_v2, .total = total, .reserved = 0, .free = free, .used = used};
  });
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* utilization) {
  return query(__func__, device, utilization, [](const Card& card) {
    const std::optional<double> memory = memory_utilization_of(card);
    return nvmlUtilization_t{utilization_of(card), memory ? rounded(*memory) : not_available};
  });
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned* celsius) {
  return query(__func__, device, celsius, [&](const Card& card) { return celsius_of(card, sensor); });
}

nvmlReturn_t nvmlDeviceGetTemperatureV(nvmlDevice_t device, nvmlTemperature_t* temperature) {
  return run(__func__, [&] {
    require(temperature != nullptr);
    require(temperature->version == nvmlTemperature_v1, NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
    temperature->temperature = static_cast<int>(celsius_of(card_of(device), temperature->sensorType));
  });
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* milliwatts) {
  return query(__func__, device, milliwatts, milliwatts_of);
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned* megahertz) {
  return query(__func__, device, megahertz,
               [&](const Card& card) { return present_megahertz_of(card, clock); });
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned* megahertz) {
  return query(__func__, device, megahertz,
               [&](const Card& card) { return highest_megahertz_of(card, clock); });
}

nvmlReturn_t nvmlDeviceGetClock(nvmlDevice_t device, nvmlClockType_t clock, nvmlClockId_t which,
                                unsigned* megahertz) {
  return query(__func__, device, megahertz, [&](const Card& card) {
    require(which < NVML_CLOCK_ID_COUNT);
    if (which != NVML_CLOCK_ID_CURRENT) refuse("polygpu's monitor does not report application clocks");
    return present_megahertz_of(card, clock);
  });
}

// The monitor keeps no history, so there is always one sample: the present.
nvmlReturn_t nvmlDeviceGetSamples(nvmlDevice_t device, nvmlSamplingType_t what, unsigned long long after,
                                  nvmlValueType_t* type, unsigned* count, nvmlSample_t* samples) {
  return run(__func__, [&] {
    require(type != nullptr && count != nullptr && (samples == nullptr || *count > 0));
    const nvmlSample_t sample{static_cast<unsigned long long>(microseconds_since_1970()),
                              {.uiVal = sample_of(card_of(device), what)}};
    require(sample.timeStamp > after, NVML_ERROR_NOT_FOUND);
    *type = NVML_VALUE_TYPE_UNSIGNED_INT;
    *count = 1;
    if (samples != nullptr) *samples = sample;
  });
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t* fields) {
  const char* const function = __func__;
  return run(function, [&] {
    require(count > 0 && fields != nullptr);
    const Card& card = card_of(device);
    for (nvmlFieldValue_t& field : std::span(fields, static_cast<std::size_t>(count))) {
      const long long start = microseconds_since_1970();
      field.nvmlReturn = run(function, [&] { field.value.uiVal = field_of(card, field.fieldId); });
      field.valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
      field.timestamp = microseconds_since_1970();
      field.latencyUsec = field.timestamp - start;
    }
  });
}

// Each process has a simulated machine to itself.
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_t* processes) {
  return run(__func__, [&] {
    require(count != nullptr);
    if (simulated(card_of(device)) == nullptr)
      refuse("polygpu's monitor does not report this card's processes");
    std::vector<nvmlProcessInfo_t> users;
    if (const auto used = memory_of(*device).used; used > 0)
      users.push_back({static_cast<unsigned>(getpid()), used, not_available, not_available});
    write_list(users, *count, processes);
  });
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_t* processes) {
  return nvmlDeviceGetComputeRunningProcesses_v3(device, count, processes);
}
