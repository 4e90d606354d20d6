// The driver's events, on which the runtime's threads sleep until a GPU interrupts them.
#pragma once

#include <linux/kfd_ioctl.h>

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>

#include "memory.hpp"

namespace stand_in {

enum class EventId : std::uint32_t {};

/// Any thread may use it; mutex_ guards every member. Requests return 0 or an errno.
class Events {
 public:
  int create(kfd_ioctl_create_event_args& request);
  int destroy(EventId event);
  int set(EventId event);
  int reset(EventId event);
  int wait(kfd_ioctl_wait_events_args& request);

  /// Sets the events that stand for a page fault.
  void report(GpuId gpu, PageFault fault);

 private:
  struct Event {
    std::uint32_t type;
    bool resets_itself;
    bool is_set = false;
    std::uint64_t age = 1;  ///< Goes up when it is set. A waiter tells which age it saw last.
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<EventId, Event> events_;
  kfd_hsa_memory_exception_data fault_{};
};

}  // namespace stand_in
