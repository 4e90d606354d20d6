#include "queue.hpp"

#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ext_amd.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include "clock.hpp"
#include "give_up.hpp"
#include "kernels.hpp"

namespace stand_in {

/// Every kind has its header first and its completion signal last.
union Queue::Packet {
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
  hsa_amd_barrier_value_packet_t barrier_on_value;
};

namespace {

using namespace std::chrono_literals;

template <class T>
T load(T& shared) {
  return std::atomic_ref(shared).load(std::memory_order_acquire);
}

hsa_packet_type_t type_of(std::uint16_t header) { return static_cast<hsa_packet_type_t>(header & 0xff); }

bool holds(const hsa_amd_barrier_value_packet_t& condition, hsa_signal_value_t value) {
  switch (condition.cond) {
    case HSA_SIGNAL_CONDITION_EQ: return (value & condition.mask) == condition.value;
    case HSA_SIGNAL_CONDITION_NE: return (value & condition.mask) != condition.value;
    case HSA_SIGNAL_CONDITION_LT: return (value & condition.mask) < condition.value;
    default: return (value & condition.mask) >= condition.value;
  }
}

/// Asks ever less often, so that idle queues leave the CPU alone. False if it was stopped first.
template <class Condition>
bool poll_until(const std::stop_token& stop, Condition is_met) {
  for (auto pause = 10us; !stop.stop_requested(); pause = std::min<decltype(pause)>(pause + pause / 4, 1ms)) {
    if (is_met()) return true;
    std::this_thread::sleep_for(pause);
  }
  return false;
}

}  // namespace

Queue::Queue(Memory& memory, Events& events, const kfd_ioctl_create_queue_args& request)
    : memory_{memory, GpuId{request.gpu_id}},
      events_(events),
      layout_(request),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Queue::run(const std::stop_token& stop) try {
  const std::span ring(
      reinterpret_cast<Packet*>(memory_.bytes_at(layout_.ring_base_address, layout_.ring_size).data()),
      layout_.ring_size / sizeof(Packet));
  const std::atomic_ref read_count(memory_.at<std::uint64_t>(layout_.read_pointer_address));
  while (true) {
    Packet& slot = ring[read_count % ring.size()];
    // The runtime writes the header last.
    if (!poll_until(stop, [&] { return type_of(load(slot.dispatch.header)) != HSA_PACKET_TYPE_INVALID; }))
      return;
    const Packet packet = slot;
    if (!poll_until(stop, [&] { return may_pass(packet); })) return;

    const std::uint64_t start_tick = gpu_ticks();
    if (type_of(packet.dispatch.header) == HSA_PACKET_TYPE_KERNEL_DISPATCH)
      run_kernel(memory_, packet.dispatch);
    std::atomic_ref(slot.dispatch.header) = HSA_PACKET_TYPE_INVALID;
    ++read_count;
    complete(packet.dispatch.completion_signal, start_tick);
  }
} catch (const PageFault& fault) {
  events_.report(memory_.gpu, fault);
}

bool Queue::may_pass(const Packet& packet) const {
  switch (type_of(packet.dispatch.header)) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH: return true;
    case HSA_PACKET_TYPE_BARRIER_AND:
      return std::ranges::all_of(packet.barrier.dep_signal,
                                 [&](hsa_signal_t signal) { return value_of(signal) == 0; });
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC: {
      // The other packets of AMD's own look after caches.
      const auto& barrier = packet.barrier_on_value;
      return barrier.header.AmdFormat != HSA_AMD_PACKET_TYPE_BARRIER_VALUE || barrier.signal.handle == 0 ||
             holds(barrier, value_of(barrier.signal));
    }
    default: give_up("a queue has a new kind of packet");
  }
}

hsa_signal_value_t Queue::value_of(hsa_signal_t signal) const {
  return signal.handle == 0 ? 0 : memory_.at<amd_signal_t>(signal.handle).value;
}

void Queue::complete(hsa_signal_t signal, std::uint64_t start_tick) {
  if (signal.handle == 0) return;
  auto& state = memory_.at<amd_signal_t>(signal.handle);
  state.start_ts = start_tick;
  state.end_ts = gpu_ticks();
  // Once its value has changed, the runtime may reuse the signal.
  const bool interrupts = state.event_mailbox_ptr != 0;
  const EventId event{state.event_id};
  __atomic_fetch_sub(&state.value, 1, __ATOMIC_ACQ_REL);
  if (interrupts) events_.set(event);
}

}  // namespace stand_in
