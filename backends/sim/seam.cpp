// The parts of the seam that the simulator does its own way.
#include <polygpu/sim/launch.hpp>

#include <algorithm>
#include <cstring>

#include "common/runtime.hpp"
#include "sim/machine.hpp"

namespace polygpu::backend {
namespace {

/// Housekeeping is no call of the user's, so it leaves the last error as it was.
template <class Body>
void quietly(Body body) noexcept {
  const sim::Error last_error = sim::host_thread().last_error;
  sim::api(body);
  sim::host_thread().last_error = last_error;
}

}  // namespace

Status restore_device(Ordinal device) noexcept {
  return status_of(polygpuSimRestoreDevice(static_cast<int>(device)));
}

// Simulated streams already run side by side, so a partition needs nothing of its own.
Status split_device(int count, std::vector<Partition>& partitions) {
  partitions.assign(static_cast<std::size_t>(count), {nullptr, std::max(1, sim::compute_units / count)});
  return {};
}

Status create_stream(const Partition&, int priority, Stream& stream) noexcept {
  return create_stream(priority, stream);
}

void block_handed_out(std::byte* memory, std::size_t bytes, std::optional<Stream> stream) noexcept {
  quietly([&](sim::Call& call) {
    const auto allocation = call.machine.memory.find(memory);
    allocation->usable_bytes = bytes;
    const auto poison = [allocation, bytes] {
      std::memset(allocation->data, sim::poison, bytes);
      return polygpuSimSuccess;
    };
    if (!stream) {
      poison();
    } else {
      call.enqueue(*call.stream(native(*stream)), {sim::Work::Kind::ordering, poison});
    }
  });
}

void block_taken_back(std::byte* memory) noexcept {
  quietly([&](sim::Call& call) { call.machine.memory.find(memory)->usable_bytes = 0; });
}

Status launch(const detail::KernelEntry& kernel, const LaunchShape& shape, void** arguments,
              Stream stream) noexcept {
  std::unique_ptr<const sim::Kernel> bound(kernel.bind(kernel.function, arguments));
  return status_of(sim::launch({native(shape.grid), native(shape.block), shape.shared_bytes, native(stream)},
                               kernel.function, std::move(bound)));
}

}  // namespace polygpu::backend
