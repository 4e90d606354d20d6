#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "events.hpp"
#include "memory.hpp"
#include "queue.hpp"

namespace stand_in {

/// What is behind /dev/kfd. It is made at first use and never destroyed. Any thread may use it; mutex_ guards
/// the members after it.
class Driver {
 public:
  static Driver& instance();

  /// The file that the runtime gets when it opens the driver or a render node.
  [[nodiscard]] int file() const { return memory_.file(); }
  /// Answers an ioctl, with 0 or an errno.
  int answer(unsigned long request, void* arguments);

 private:
  int create_queue(kfd_ioctl_create_queue_args& request);
  int destroy_queue(const kfd_ioctl_destroy_queue_args& request);

  Memory memory_;
  Events events_;
  std::mutex mutex_;
  std::map<std::uint32_t, Queue> queues_;
};

}  // namespace stand_in
