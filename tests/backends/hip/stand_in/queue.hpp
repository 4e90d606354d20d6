#pragma once

#include <hsa/hsa.h>
#include <linux/kfd_ioctl.h>

#include <stop_token>
#include <thread>

#include "events.hpp"
#include "memory.hpp"

namespace stand_in {

/// One hardware queue: a thread that takes AQL packets from the runtime's ring, one at a time, and completes
/// their signals. A page fault stops it for good, as it does on a GPU.
class Queue {
 public:
  Queue(Memory& memory, Events& events, const kfd_ioctl_create_queue_args& request);

 private:
  union Packet;

  void run(const std::stop_token& stop);
  /// Whether the signals that a barrier packet waits for let it pass. Other packets wait for nothing.
  [[nodiscard]] bool may_pass(const Packet& packet) const;
  [[nodiscard]] hsa_signal_value_t value_of(hsa_signal_t signal) const;
  void complete(hsa_signal_t signal, std::uint64_t start_tick);

  const AddressSpace memory_;
  Events& events_;
  const kfd_ioctl_create_queue_args layout_;
  std::jthread thread_;
};

}  // namespace stand_in
