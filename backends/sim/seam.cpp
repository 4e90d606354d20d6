// The parts of the seam that the simulator does its own way.
#include <polygpu/sim/launch.hpp>

#include <algorithm>
#include <cstring>

#include "common/runtime.hpp"
#include "seam/collectives.hpp"
#include "sim/check/runtime.hpp"
#include "sim/runtime/allocating.hpp"

namespace polygpu::backend {
namespace {

/// Housekeeping is no call of the user's, so it leaves the last error as it was.
template <class Body>
void call_keeping_last_error(Body body) noexcept {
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

std::byte* block_handed_out(std::byte* memory, std::size_t bytes, std::optional<Stream> stream) noexcept {
  std::byte* usable = memory;
  call_keeping_last_error([&](sim::Call& call) {
    const auto allocation = call.machine.memory.find(memory);
    sim::require(allocation != nullptr);
    // At an address of its own, a use of the block's last buffer cannot pass for a use of this one.
    if constexpr (is_checking) {
      sim::check::discard_contents(*allocation->region);
      sim::limit_pending_frees(call, allocation->device);
      const auto fresh = std::make_shared<sim::Allocation>(allocation->kind, allocation->device, bytes);
      call.machine.memory.add(fresh);
      allocation->device.silent_errors.follow_stand_in(*allocation, fresh);
      usable = fresh->data;
      return;
    }
    allocation->usable_bytes = bytes;
    const auto refill = [allocation, bytes] {
      std::memset(allocation->data, allocation->device.config.fill, bytes);
      return polygpuSimSuccess;
    };
    if (!stream) {
      refill();
    } else {
      call.enqueue(*call.stream(native(*stream)), {sim::Work::Kind::ordering, refill});
    }
  });
  return usable;
}

void block_taken_back(std::byte* memory, [[maybe_unused]] std::span<const Stream> users) noexcept {
  call_keeping_last_error([&](sim::Call& call) {
    const auto allocation = call.machine.memory.find(memory);
    sim::require(allocation != nullptr);
    allocation->usable_bytes = 0;
    if constexpr (is_checking) {
      std::vector<sim::Stream*> streams;
      for (Stream user : users) streams.push_back(call.stream_in_any_state(native(user)).get());
      call.machine.memory.remove(*allocation);
      allocation->device.bytes_awaiting_free += allocation->bytes;
      const auto when_freed = [allocation](void*) {
        allocation->device.bytes_awaiting_free -= allocation->bytes;
      };
      // An owner of nothing, whose deleter keeps the allocation until the free has happened.
      std::shared_ptr<void> owner(nullptr, when_freed);
      sim::check::free_after(*allocation->region, streams, std::move(owner));
    }
  });
}

void exempt_from_checks([[maybe_unused]] std::byte* memory) noexcept {
  if constexpr (is_checking)
    call_keeping_last_error(
        [&](sim::Call& call) { sim::check::discard_contents(*call.machine.memory.find(memory)->region); });
}

std::optional<int> vendor::rocm_release() noexcept {
  const Unobserved unobserved;
  const sim::Config& config = sim::Machine::instance().config;
  if (!config.is_amd()) return std::nullopt;
  return config.is_rocm_7() ? 7 : 6;
}

void prepare_for_exit() noexcept {}

// As AMD, the runtime warns of such a graph instead.
bool graphs_may_span_gpus() noexcept { return true; }

bool may_reissue([[maybe_unused]] Stream stream) noexcept {
  bool is_known = !is_checking;
  if constexpr (is_checking)
    call_keeping_last_error([&](sim::Call& call) {
      is_known = sim::check::happens_before_caller(call.stream(native(stream))->tail());
    });
  return is_known;
}

void wait_briefly(Event event) noexcept {
  constexpr std::chrono::milliseconds longest{2};
  call_keeping_last_error([&](sim::Call& call) {
    const sim::Marker marker = call.machine.events.at(native(event))->marker;
    call.machine.engine.wait_until(call.lock, marker, sim::Clock::now() + longest);
  });
}

void kernel_crosses_link(Stream stream, Ordinal from, Ordinal to) noexcept {
  call_keeping_last_error([&](sim::Call& call) {
    const auto fault = call.machine.count_link_transfer(call.device(static_cast<int>(from)),
                                                        call.device(static_cast<int>(to)));
    if (fault == sim::LinkFault::Kind::hang)
      call.enqueue(*call.stream(native(stream)), {sim::Work::Kind::hang, nullptr});
  });
}

const nccl::Library& nccl::library() {
  static constexpr Library none{"NCCL", "the devices are simulated"};
  return none;
}

Status launch(const detail::KernelEntry& kernel, const LaunchShape& shape, void** arguments,
              Stream stream) noexcept {
  return status_of(sim::launch({native(shape.grid), native(shape.block), shape.shared_bytes, native(stream)},
                               kernel.function, kernel.bind(kernel.function, arguments)));
}

}  // namespace polygpu::backend
