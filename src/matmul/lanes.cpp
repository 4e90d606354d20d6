#include "matmul/lanes.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {
namespace {

struct Spares {
  backend::PrivateMutex mutex;
  std::vector<Lanes*> lanes;
};

Spares& spares() {
  static Spares& kept = *new Spares;
  return kept;
}

}  // namespace

Lanes::Lanes(Device device)
    : upload(device, Priority::high),
      from_peers(device, Priority::high),
      download(device, Priority::high),
      compute{Stream(device), Stream(device)} {}

void Lanes::drain() const noexcept {
  for (const Stream* stream : {&upload, &from_peers, &compute.front(), &compute.back(), &download})
    synchronize_quietly(*stream);
}

void ReturnLanes::operator()(Lanes* lanes) const noexcept {
  const std::scoped_lock lock(spares().mutex);
  spares().lanes.push_back(lanes);
}

LanesLease lease_lanes(Device device) {
  std::unique_lock lock(spares().mutex);
  auto& all = spares().lanes;
  const auto found =
      std::ranges::find(all, device, [](const Lanes* lanes) { return lanes->upload.device(); });
  if (found == all.end()) {
    lock.unlock();
    return LanesLease(new Lanes(device));
  }
  LanesLease lease(*found);
  all.erase(found);
  return lease;
}

}  // namespace polygpu::detail
