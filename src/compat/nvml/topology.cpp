// How the cards are joined to each other and to the host. AMD's xGMI counts as NVLink.
#include <climits>

#include "compat/nvml/cards.hpp"

using namespace polygpu::port::nvml;

namespace {

bool is_linked_to(const Card& card, const Card& peer) {
  return std::ranges::count(linked_cards(card), &peer) != 0;
}

bool may_access(const Card& card, const Card& peer) {
  if (simulated(card) != nullptr) return is_linked_to(card, peer);
  bool is_possible = false;
  require(polygpu::backend::can_access_peer(visible(card).ordinal, visible(peer).ordinal, is_possible).ok(),
          NVML_ERROR_UNKNOWN);
  return is_possible;
}

nvmlGpuP2PStatus_t peer_status_of(const Card& card, const Card& peer, nvmlGpuP2PCapsIndex_t ability) {
  require(ability < NVML_P2P_CAPS_INDEX_UNKNOWN);
  if (&card == &peer || !may_access(card, peer)) return NVML_P2P_STATUS_NOT_SUPPORTED;
  const bool is_linked = is_linked_to(card, peer);
  switch (ability) {
    case NVML_P2P_CAPS_INDEX_NVLINK: return is_linked ? NVML_P2P_STATUS_OK : NVML_P2P_STATUS_NOT_SUPPORTED;
    // The runtime tells of the best path alone, and not whether PCIe carries atomics.
    case NVML_P2P_CAPS_INDEX_ATOMICS: return is_linked ? NVML_P2P_STATUS_OK : NVML_P2P_STATUS_UNKNOWN;
    case NVML_P2P_CAPS_INDEX_PCI: return is_linked ? NVML_P2P_STATUS_UNKNOWN : NVML_P2P_STATUS_OK;
    default: return NVML_P2P_STATUS_OK;
  }
}

/// Programs try every link number, so one that the card lacks is refused in silence.
const Card& other_end_of(const Card& card, unsigned link) {
  const std::vector<nvmlDevice_t> linked = linked_cards(card);
  require(link < linked.size(), NVML_ERROR_NOT_SUPPORTED);
  return *linked[link];
}

// The simulated cards hang on one PCIe switch.
nvmlGpuTopologyLevel_t common_ancestor_of(const Card& card, const Card& other) {
  require(&card != &other, NVML_ERROR_NOT_SUPPORTED);
  if (simulated(card) != nullptr) return NVML_TOPOLOGY_SINGLE;
  const auto ancestor = pci_folder_of(card).common_ancestor(pci_folder_of(other));
  return topology_level_of(reported(ancestor, "place in the machine"));
}

}  // namespace

nvmlReturn_t nvmlDeviceGetP2PStatus(nvmlDevice_t device, nvmlDevice_t peer, nvmlGpuP2PCapsIndex_t ability,
                                    nvmlGpuP2PStatus_t* status) {
  return query(__func__, device, status,
               [&](const Card& card) { return peer_status_of(card, card_of(peer), ability); });
}

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t* state) {
  return query(__func__, device, state, [&](const Card& card) {
    static_cast<void>(other_end_of(card, link));
    return NVML_FEATURE_ENABLED;
  });
}

nvmlReturn_t nvmlDeviceGetNvLinkCapability(nvmlDevice_t device, unsigned link, nvmlNvLinkCapability_t ability,
                                           unsigned* has_it) {
  return query(__func__, device, has_it, [&](const Card& card) {
    require(ability < NVML_NVLINK_CAP_COUNT);
    const Card& peer = other_end_of(card, link);
    if (ability == NVML_NVLINK_CAP_VALID) return 1U;
    if (ability != NVML_NVLINK_CAP_P2P_SUPPORTED && ability != NVML_NVLINK_CAP_P2P_ATOMICS)
      refuse("polygpu's monitor reports only what a link can do between GPUs");
    return may_access(card, peer) ? 1U : 0U;
  });
}

nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo_v2(nvmlDevice_t device, unsigned link, nvmlPciInfo_t* place) {
  return query(__func__, device, place,
               [&](const Card& card) { return pci_info_of(other_end_of(card, link)); });
}

nvmlReturn_t nvmlDeviceGetNvLinkRemoteDeviceType(nvmlDevice_t device, unsigned link,
                                                 nvmlIntNvLinkDeviceType_t* type) {
  return query(__func__, device, type, [&](const Card& card) {
    static_cast<void>(other_end_of(card, link));
    return NVML_NVLINK_DEVICE_TYPE_GPU;
  });
}

nvmlReturn_t nvmlDeviceGetTopologyCommonAncestor(nvmlDevice_t device, nvmlDevice_t other,
                                                 nvmlGpuTopologyLevel_t* level) {
  return query(__func__, device, level,
               [&](const Card& card) { return common_ancestor_of(card, card_of(other)); });
}

// A count of 0 asks for the count alone.
nvmlReturn_t nvmlDeviceGetTopologyNearestGpus(nvmlDevice_t device, nvmlGpuTopologyLevel_t level,
                                              unsigned* count, nvmlDevice_t* others) {
  return run(__func__, [&] {
    require(count != nullptr);
    const Card& card = card_of(device);
    std::vector<nvmlDevice_t> near = all_cards();
    std::erase_if(near, [&](nvmlDevice_t other) {
      return other == device || common_ancestor_of(card, *other) > level;
    });
    if (*count != 0) return write_list(near, *count, others);
    *count = static_cast<unsigned>(near.size());
  });
}

nvmlReturn_t nvmlDeviceGetNumaNodeId(nvmlDevice_t device, unsigned* node) {
  return query(__func__, device, node,
               [](const Card& card) { return reported(pci_folder_of(card).numa_node(), "NUMA node"); });
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned words, unsigned long* processors) {
  return nvmlDeviceGetCpuAffinityWithinScope(device, words, processors, NVML_AFFINITY_SCOPE_NODE);
}

nvmlReturn_t nvmlDeviceGetCpuAffinityWithinScope(nvmlDevice_t device, unsigned words,
                                                 unsigned long* processors, nvmlAffinityScope_t scope) {
  return run("nvmlDeviceGetCpuAffinity", [&] {
    constexpr std::size_t word_bits = sizeof *processors * CHAR_BIT;
    require(words > 0 && processors != nullptr && scope <= NVML_AFFINITY_SCOPE_SOCKET);
    const std::vector<bool> is_local =
        reported(pci_folder_of(card_of(device)).local_processors(), "processors");
    if (scope != NVML_AFFINITY_SCOPE_NODE)
      refuse("polygpu's monitor knows the processors of a NUMA node, and not of a socket");
    std::fill_n(processors, words, 0);
    for (std::size_t at = 0; at < std::min(is_local.size(), words * word_bits); ++at) {
      if (is_local[at]) processors[at / word_bits] |= 1UL << at % word_bits;
    }
  });
}

#define POLYGPU_NVML_PCIE_LINK(name, property, which)                                     \
  nvmlReturn_t name(nvmlDevice_t device, unsigned* value) {                               \
    return query(#name, device, value, [](const Card& card) {                             \
      return reported(pci_folder_of(card).property(PciFolder::Link::which), "PCIe link"); \
    });                                                                                   \
  }

POLYGPU_NVML_PCIE_LINK(nvmlDeviceGetCurrPcieLinkWidth, lanes, current)
POLYGPU_NVML_PCIE_LINK(nvmlDeviceGetMaxPcieLinkWidth, lanes, fastest)
POLYGPU_NVML_PCIE_LINK(nvmlDeviceGetCurrPcieLinkGeneration, generation, current)
POLYGPU_NVML_PCIE_LINK(nvmlDeviceGetMaxPcieLinkGeneration, generation, fastest)
