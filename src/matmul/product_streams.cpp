#include "matmul/product_streams.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {
namespace {

/// Owns the streams that no product has leased, until the process ends. Any thread that calls matmul touches
/// it. `mutex` guards the list, and no other lock is taken under it.
struct IdleStreams {
  backend::PrivateMutex mutex;
  std::vector<ProductStreams*> streams;
};

IdleStreams& idle_streams() {
  static IdleStreams& kept = *new IdleStreams;
  return kept;
}

}  // namespace

ProductStreams::ProductStreams(Device device)
    : upload(device, Priority::high),
      from_peers(device, Priority::high),
      download(device, Priority::high),
      compute{Stream(device), Stream(device)} {}

void ProductStreams::synchronize_all_quietly() const noexcept {
  for (const Stream* stream : all()) synchronize_quietly(*stream);
}

bool ProductStreams::has_a_fault() const noexcept {
  return std::ranges::any_of(all(), [](const Stream* stream) {
    const DependencyTracker& dependencies = state_of(*stream).dependencies;
    return dependencies.has_failed() || dependencies.is_abandoned();
  });
}

void ReturnStreams::operator()(ProductStreams* streams) const noexcept {
  if (streams->has_a_fault()) {
    delete streams;
    return;
  }
  const std::scoped_lock lock(idle_streams().mutex);
  idle_streams().streams.push_back(streams);
}

StreamsLease lease_streams(Device device) {
  std::unique_lock lock(idle_streams().mutex);
  auto& all = idle_streams().streams;
  const auto found =
      std::ranges::find(all, device, [](const ProductStreams* streams) { return streams->upload.device(); });
  if (found == all.end()) {
    lock.unlock();
    return StreamsLease(new ProductStreams(device));
  }
  StreamsLease lease(*found);
  all.erase(found);
  return lease;
}

}  // namespace polygpu::detail
