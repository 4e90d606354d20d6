#include "common/amd_captures.hpp"

#include <chrono>
#include <thread>

#include "common/vendor_events.hpp"

namespace polygpu::backend {

void AmdCaptures::PrivateSharedMutex::lock() {
  const Unobserved unobserved;
  mutex_.lock();
}

void AmdCaptures::PrivateSharedMutex::unlock() {
  const Unobserved unobserved;
  mutex_.unlock();
}

void AmdCaptures::PrivateSharedMutex::lock_shared() {
  const Unobserved unobserved;
  mutex_.lock_shared();
}

void AmdCaptures::PrivateSharedMutex::unlock_shared() {
  const Unobserved unobserved;
  mutex_.unlock_shared();
}

AmdCaptures& AmdCaptures::instance() {
  const Unobserved unobserved;
  static AmdCaptures& captures = *new AmdCaptures;
  return captures;
}

void AmdCaptures::watch(Event event) {
  const Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  records_[event] = {};
}

void AmdCaptures::forget(Event event) {
  const Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  records_.erase(event);
}

AmdCaptures::Record AmdCaptures::record_of(Event event) {
  const Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  const auto found = records_.find(event);
  return found != records_.end() ? found->second : Record{};
}

Event AmdCaptures::event_or_proxy(Event event) {
  Event proxy = record_of(event).proxy;
  return proxy != nullptr ? proxy : event;
}

Status AmdCaptures::record(Event event, Stream stream) {
  const std::shared_lock no_stream_enters(entering_);
  if (const Status status = vendor_record(event, stream); !status.ok()) return status;
  const Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  const auto found = records_.find(event);
  if (found == records_.end()) return {};
  const auto member = members_.find(stream);
  Record& record = found->second;
  record = {.stream = stream, .number = ++last_number_, .is_captured = member != members_.end()};
  if (!record.is_captured) return {};

  if (const Status status = make_event(member->second); !status.ok()) return status;
  record.proxy = member->second.made.back();
  return vendor_record(record.proxy, stream);
}

Status AmdCaptures::wait(Stream stream, Event event) {
  if (const Record record = record_of(event); record.is_captured)
    return wait_in_capture(stream, event_or_proxy(event), record.stream);
  const std::shared_lock no_stream_enters(entering_);
  return vendor_wait(stream, event_or_proxy(event));
}

Status AmdCaptures::query(Event event) {
  const std::shared_lock no_stream_enters(entering_);
  return vendor_query(event_or_proxy(event));
}

// Before ROCm 7 a capture must not begin just before the vendor's wait does, and no lock can be held for as
// long as that takes. So this polls, as HIP's own wait does by default.
Status AmdCaptures::synchronize(Event event) {
  if (vendor::rocm_release() >= 7) return vendor_synchronize(event);
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds time_to_spin{1};
  constexpr std::chrono::microseconds pause{50};
  for (const auto start = Clock::now();;) {
    if (const Status status = query(event); status.outcome != Outcome::not_ready) return status;
    if (Clock::now() - start > time_to_spin) std::this_thread::sleep_for(pause);
    std::this_thread::yield();
  }
}

Status AmdCaptures::wait_in_capture(Stream stream, Event event, Stream recorded_on) {
  const Unobserved unobserved;
  const std::scoped_lock no_event_is_asked(entering_);
  const std::scoped_lock lock(mutex_);
  const auto source = members_.find(recorded_on);
  if (source == members_.end()) return vendor_wait(stream, event);
  if (stream == recorded_on) return {};
  Stream origin = source->second.origin;
  if (!members_.contains(stream)) {
    if (const Status status = enter(stream, origin); !status.ok()) return status;
  }
  if (stream == origin || source->second.number < members_.at(stream).number)
    return vendor_wait(stream, event);

  Event relay = members_.at(origin).made.front();
  Status status = vendor_wait(origin, event);
  if (status.ok()) status = vendor_record(relay, origin);
  return status.ok() ? vendor_wait(stream, relay) : status;
}

Status AmdCaptures::begin(Stream origin) {
  const Unobserved unobserved;
  const std::scoped_lock no_event_is_asked(entering_);
  const std::scoped_lock lock(mutex_);
  return enter(origin, origin);
}

Status AmdCaptures::make_event(Member& member) {
  Event event = nullptr;
  const Status status = vendor_create_event(false, event);
  if (status.ok()) member.made.push_back(event);
  return status;
}

Status AmdCaptures::enter(Stream stream, Stream origin) {
  Member& member = members_.try_emplace(stream, Member{origin, ++last_number_}).first->second;
  if (const Status status = make_event(member); !status.ok()) return status;

  // The proxies share a stream, so they are recorded in the order of their events.
  std::map<std::uint64_t, Event> earlier_events;
  for (const auto& [event, record] : records_) {
    if (record.stream == stream && !record.is_captured) earlier_events[record.number] = event;
  }
  for (const auto& [number, event] : earlier_events) {
    Status status = make_event(member);
    if (status.ok()) status = record_proxy(member.made.back(), event, stream);
    if (!status.ok()) return status;
    records_.at(event).proxy = member.made.back();
  }
  return {};
}

Status AmdCaptures::record_proxy(Event proxy, Event event, Stream stream) {
  // A proxy that was never recorded counts as reached, but would not tell the checker what came before it.
  const bool is_reached = vendor_query(event).ok();
  if (is_reached && !is_checking) return {};

  Ordinal device{};
  Status status = current_device(device);
  Stream& beside = proxy_streams_[{stream, device, is_reached}];
  if (status.ok() && beside == nullptr) status = create_stream(0, beside);
  if (status.ok()) status = vendor_wait(beside, event);
  if (status.ok()) status = vendor_record(proxy, beside);
  return status.ok() && is_reached ? vendor_synchronize(proxy) : status;
}

void AmdCaptures::end(Stream origin) {
  const Unobserved unobserved;
  const std::scoped_lock no_event_is_asked(entering_);
  const std::scoped_lock lock(mutex_);
  for (auto& [event, record] : records_) {
    const auto member = members_.find(record.stream);
    if (member == members_.end() || member->second.origin != origin) continue;
    record.proxy = nullptr;
    if (record.is_captured) record = {};
  }
  std::erase_if(members_, [&](const auto& entry) {
    const Member& member = entry.second;
    if (member.origin != origin) return false;
    for (Event event : member.made) static_cast<void>(vendor_destroy(event));
    return true;
  });
}

}  // namespace polygpu::backend
