// Runtime calls: peer access.
#include "sim/machine/machine.hpp"

using namespace polygpu::sim;

polygpuSimError_t polygpuSimDeviceCanAccessPeer(int* possible, int device, int peer) {
  return api([&](Call& call) {
    output(possible) = call.machine.have_direct_link(call.device(device), call.device(peer)) ? 1 : 0;
  });
}

polygpuSimError_t polygpuSimDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api([&](Call& call) {
    Device& accessor = call.current_device();
    std::set<int>& peers = accessor.context.peers;
    require(flags == 0);
    require(peer != accessor.ordinal || call.is_amd(), polygpuSimErrorPeerAccessUnsupported);
    require(call.machine.have_direct_link(accessor, call.device(peer)), polygpuSimErrorInvalidDevice);
    require(!peers.contains(peer), polygpuSimErrorPeerAccessAlreadyEnabled);
    require(peers.size() < call.machine.config.max_peers, polygpuSimErrorTooManyPeers);
    start_device(call.device(peer));
    peers.insert(peer);
  });
}

polygpuSimError_t polygpuSimDeviceDisablePeerAccess(int peer) {
  return api([&](Call& call) {
    Device& accessor = call.current_device();
    require(!call.is_amd() || call.machine.have_direct_link(accessor, call.device(peer)),
            polygpuSimErrorInvalidDevice);
    require(accessor.context.peers.erase(call.device(peer).ordinal) == 1,
            polygpuSimErrorPeerAccessNotEnabled);
  });
}

polygpuSimError_t polygpuSimDeviceGetP2PAttribute(int* value, polygpuSimDeviceP2PAttr attribute, int device,
                                                  int peer) {
  return api([&](Call& call) {
    require(device != peer, polygpuSimErrorInvalidDevice);
    require(attribute >= polygpuSimDevP2PAttrPerformanceRank &&
            attribute <= polygpuSimDevP2PAttrNativeAtomicSupported);
    const bool is_wired = call.machine.have_direct_link(call.device(device), call.device(peer));
    output(value) = attribute != polygpuSimDevP2PAttrPerformanceRank && is_wired ? 1 : 0;
  });
}
