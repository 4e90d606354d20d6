#include "events.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <chrono>
#include <span>

namespace stand_in {

int Events::create(kfd_ioctl_create_event_args& request) {
  const std::scoped_lock lock(mutex_);
  // The number is also a place in the runtime's page of mailboxes, so the lowest free one is taken.
  std::uint32_t number = 1;
  while (events_.contains(EventId{number})) ++number;
  if (number >= KFD_SIGNAL_EVENT_LIMIT) return ENOSPC;
  events_[EventId{number}] = {.type = request.event_type, .resets_itself = request.auto_reset != 0};
  request.event_id = request.event_slot_index = request.event_trigger_data = number;
  request.event_page_offset = 1;  // Any but 0 says that there is such a page.
  return 0;
}

int Events::destroy(EventId event) {
  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
  return events_.erase(event) == 1 ? 0 : EINVAL;
}

int Events::set(EventId event) {
  const std::scoped_lock lock(mutex_);
  const auto found = events_.find(event);
  if (found == events_.end()) return EINVAL;
  found->second.is_set = true;
  ++found->second.age;
  changed_.notify_all();
  return 0;
}

int Events::reset(EventId event) {
  const std::scoped_lock lock(mutex_);
  const auto found = events_.find(event);
  if (found == events_.end()) return EINVAL;
  found->second.is_set = false;
  return 0;
}

int Events::wait(kfd_ioctl_wait_events_args& request) {
  const std::span awaited(std::bit_cast<kfd_event_data*>(request.events_ptr), request.num_events);
  const auto has_come = [this](const kfd_event_data& wish) {
    const auto found = events_.find(EventId{wish.event_id});
    if (found == events_.end()) return true;
    const Event& event = found->second;
    const std::uint64_t last_age =
        event.type == KFD_IOC_EVENT_SIGNAL ? wish.signal_event_data.last_event_age : 0;
    return event.is_set || (last_age != 0 && last_age != event.age);
  };
  const auto is_over = [&] {
    return request.wait_for_all != 0 ? std::ranges::all_of(awaited, has_come)
                                     : std::ranges::any_of(awaited, has_come);
  };

  std::unique_lock lock(mutex_);
  // "For ever" is the largest timeout, which is 49 days.
  const bool is_complete = changed_.wait_for(lock, std::chrono::milliseconds(request.timeout), is_over);
  request.wait_result = is_complete ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
  for (kfd_event_data& wish : awaited) {
    const auto found = events_.find(EventId{wish.event_id});
    if (found == events_.end()) return EIO;
    if (!has_come(wish)) continue;
    Event& event = found->second;
    if (event.resets_itself) event.is_set = false;
    if (event.type == KFD_IOC_EVENT_SIGNAL) wish.signal_event_data.last_event_age = event.age;
    if (event.type == KFD_IOC_EVENT_MEMORY) wish.memory_exception_data = fault_;
  }
  return 0;
}

void Events::report(GpuId gpu, PageFault fault) {
  const std::scoped_lock lock(mutex_);
  fault_.gpu_id = static_cast<std::uint32_t>(gpu);
  fault_.va = fault.address;
  fault_.failure.NotPresent = 1;
  for (auto& [id, event] : events_) {
    if (event.type == KFD_IOC_EVENT_MEMORY) event.is_set = true;
  }
  changed_.notify_all();
}

}  // namespace stand_in
