// Finding a card, and what it is.
#include "compat/nvml/cards.hpp"

using namespace polygpu::port::nvml;

namespace {

/// Absent for a real card that has none, or that the runtime hides.
std::optional<std::string> uuid_of_card(const Card& card) {
  if (!card.monitors.empty() && !card.monitors.front().uuid.empty()) return card.monitors.front().uuid;
  if (const auto* facts = simulated(card)) return facts->uuid;
  const VisibleCard* shown = find_visible(card);
  if (shown == nullptr || shown->properties.uuid.empty()) return std::nullopt;
  return shown->properties.uuid;
}

polygpu::ComputeCapability capability_of_card(const Card& card) {
  const auto* facts = simulated(card);
  return facts != nullptr ? facts->compute_capability : visible(card).properties.compute_capability;
}

nvmlDeviceArchitecture_t architecture_of_card(const Card& card) {
  if (simulated(card) == nullptr) return NVML_DEVICE_ARCH_UNKNOWN;  // NVML has no names for AMD's.
  const auto [major, minor] = capability_of_card(card);
  switch (major * 10 + minor) {
    case 70: return NVML_DEVICE_ARCH_VOLTA;
    case 75: return NVML_DEVICE_ARCH_TURING;
    case 80:
    case 86: return NVML_DEVICE_ARCH_AMPERE;
    case 89: return NVML_DEVICE_ARCH_ADA;
    case 90: return NVML_DEVICE_ARCH_HOPPER;
    default: return NVML_DEVICE_ARCH_UNKNOWN;
  }
}

}  // namespace

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  return run(__func__, [&] {
    require(count != nullptr);
    *count = static_cast<unsigned>(all_cards().size());
  });
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  return run(__func__, [&] {
    require(device != nullptr && index < all_cards().size());
    *device = all_cards()[index];
  });
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  return run(__func__, [&] {
    require(uuid != nullptr && device != nullptr);
    std::vector<nvmlDevice_t> handles = all_cards();
    for (nvmlDevice_t card : all_cards())
      handles.insert(handles.end(), card->slices.begin(), card->slices.end());
    const auto found = std::ranges::find_if(handles, [&](nvmlDevice_t card) {
      const auto own = uuid_of_card(*card);
      return own == uuid || own == std::string("GPU-") + uuid;
    });
    require(found != handles.end(), NVML_ERROR_NOT_FOUND);
    *device = *found;
  });
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* address, nvmlDevice_t* device) {
  return run(__func__, [&] {
    require(address != nullptr && device != nullptr);
    const auto wanted = parse_pci_address(address);
    require(wanted.has_value());
    const auto found =
        std::ranges::find_if(all_cards(), [&](nvmlDevice_t card) { return card->address == wanted; });
    require(found != all_cards().end(), NVML_ERROR_NOT_FOUND);
    *device = *found;
  });
}

nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned* index) {
  return query(__func__, device, index, [&](const Card& card) {
    const std::vector<nvmlDevice_t>& siblings = card.whole != nullptr ? card.whole->slices : all_cards();
    return static_cast<unsigned>(std::ranges::find(siblings, device) - siblings.begin());
  });
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned length) {
  return run(__func__, [&] {
    const auto* facts = simulated(card_of(device));
    write_text(facts != nullptr ? facts->name : visible(*device).properties.name, name, length);
  });
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  return run(__func__, [&] {
    require(uuid != nullptr);
    write_text(reported(uuid_of_card(card_of(device)), "UUID"), uuid, length);
  });
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t* place) {
  return query(__func__, device, place, pci_info_of);
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int* major, int* minor) {
  return run(__func__, [&] {
    require(major != nullptr && minor != nullptr);
    const polygpu::ComputeCapability capability = capability_of_card(card_of(device));
    *major = capability.major;
    *minor = capability.minor;
  });
}

nvmlReturn_t nvmlDeviceGetArchitecture(nvmlDevice_t device, nvmlDeviceArchitecture_t* architecture) {
  return query(__func__, device, architecture, architecture_of_card);
}

nvmlReturn_t nvmlDeviceGetMemoryBusWidth(nvmlDevice_t device, unsigned* bits) {
  return query(__func__, device, bits, [](const Card& card) {
    const auto* facts = simulated(card);
    if (facts == nullptr) refuse("polygpu's monitor does not report this card's memory bus");
    return static_cast<unsigned>(facts->memory_bus_bits);
  });
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned* current, unsigned* pending) {
  return run(__func__, [&] {
    require(current != nullptr && pending != nullptr && card_of(device).whole == nullptr);
    *current = *pending = device->slices.empty() ? NVML_DEVICE_MIG_DISABLE : NVML_DEVICE_MIG_ENABLE;
  });
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned* count) {
  return query(__func__, device, count,
               [](const Card& card) { return static_cast<unsigned>(card.slices.size()); });
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index, nvmlDevice_t* slice) {
  return query(__func__, device, slice, [&](const Card& card) {
    require(index < card.slices.size(), NVML_ERROR_NOT_FOUND);
    return card.slices[index];
  });
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t slice, nvmlDevice_t* device) {
  return query(__func__, slice, device, [](const Card& card) {
    require(card.whole != nullptr);
    return card.whole;
  });
}

nvmlReturn_t nvmlDeviceIsMigDeviceHandle(nvmlDevice_t device, unsigned* is_slice) {
  return query(__func__, device, is_slice, [](const Card& card) { return card.whole != nullptr ? 1U : 0U; });
}
