#include "runtime/stream/dependencies.hpp"

#include <algorithm>

#include "runtime/device/device_state.hpp"
#include "runtime/transfer/link_state.hpp"
#include "support/atomic_max.hpp"
#include "support/deadline.hpp"

namespace polygpu::detail {
namespace {

constexpr const char* advice_after_failure = "; this stream cannot be used again, but a new one can";

Error lost_dependency_error(const Operation& operation, const DeviceState& lost, backend::Status loss) {
  return operation.error_about(lost, ErrorKind::device_lost,
                               text::concat("the results are not valid, because the work depends on device ",
                                            lost.index, ", and ", explain(loss), advice_after_failure),
                               loss.code);
}

/// The error for the first of these devices that is lost.
std::optional<Error> find_lost_device(const Operation& operation, const std::vector<DeviceState*>& devices) {
  for (DeviceState* device : devices) {
    if (const backend::Status* loss = device->look_for_loss(operation))
      return lost_dependency_error(operation, *device, *loss);
  }
  return std::nullopt;
}

}  // namespace

void Needs::add(DeviceState& device) {
  if (std::ranges::none_of(devices, [&](const DeviceState* known) { return &known->gpu == &device.gpu; }))
    devices.push_back(&device);
}

void Needs::add(LinkState& link) {
  if (std::ranges::count(links, &link) == 0) links.push_back(&link);
}

void Needs::add(const Needs& others) {
  for (DeviceState* device : others.devices) add(*device);
  for (LinkState* link : others.links) add(*link);
}

bool Dependencies::Entry::is_met() const noexcept {
  return position <= (link != nullptr ? source->links_met_ : source->devices_met_).load();
}

void Dependencies::Entry::mark_met() const noexcept {
  raise_to(source->links_met_, position);
  // A link's entry may have come by a wait for order alone, which says nothing of the data.
  if (link == nullptr) raise_to(source->devices_met_, position);
}

bool Dependencies::include_a_link() const noexcept {
  const backend::Unobserved unobserved;
  return std::ranges::any_of(upstream_,
                             [](const Entry& entry) { return entry.link != nullptr && !entry.is_met(); });
}

Needs Dependencies::needs() const {
  const backend::Unobserved unobserved;
  Needs needs;
  for (const Entry& entry : upstream_) {
    if (entry.is_met()) continue;
    if (entry.link != nullptr) needs.add(*entry.link);
    if (entry.device != nullptr) needs.add(*entry.device);
  }
  return needs;
}

void Dependencies::mark_met() const noexcept {
  for (const Entry& entry : upstream_) entry.mark_met();
  if (own_.source != nullptr) own_.mark_met();
}

void Dependencies::confirm(const Operation& operation) const {
  const backend::Unobserved unobserved;
  if (const std::optional<Error> error = find_lost_device(operation, needs().devices)) {
    own_.source->fail(*error);
    throw Error(*error);
  }
  mark_met();
}

bool Dependencies::try_to_confirm(const Operation& operation) const {
  const backend::Unobserved unobserved;
  if (find_lost_device(operation, needs().devices)) return false;
  mark_met();
  return true;
}

std::optional<Error> Dependencies::find_hang(const Operation& operation,
                                             std::chrono::nanoseconds waited) const {
  const backend::Unobserved unobserved;
  // The work may have crossed a link before that died, so it gets some time to finish in any case.
  const bool is_overdue = waited >= time_before_suspecting_a_link();
  for (const Entry& entry : upstream_) {
    if (entry.link == nullptr || entry.is_met() || !(is_overdue || entry.source->is_blamed_)) continue;
    if (!entry.link->turns_out_dead()) continue;
    entry.source->is_blamed_ = true;
    return operation.error_about(
        operation.device(), ErrorKind::timeout,
        text::concat("the work is stuck on ", entry.link->name(),
                     ", which has stopped delivering; later copies over it are staged",
                     advice_after_failure));
  }
  // No vendor promises that a wait for a lost GPU's event ever ends.
  if (waited < settings().link_timeout) return std::nullopt;
  Needs all = needs();
  for (const LinkState* link : all.links) {
    all.add(link->from);
    all.add(link->to);
  }
  return find_lost_device(operation, all.devices);
}

void Dependencies::give_up_if_stuck(const Operation& operation, std::chrono::nanoseconds waited) const {
  if (const std::optional<Error> hang = find_hang(operation, waited)) give_up(*hang);
}

void Dependencies::give_up(const Error& error) const {
  const backend::Unobserved unobserved;
  own_.source->abandon();
  own_.source->fail(error);
  throw Error(error);
}

std::optional<Error> Dependencies::wait_for(const Call& call, backend::Event event) const {
  if (are_local()) {
    call.check(backend::synchronize(event));
    return std::nullopt;
  }
  const Stopwatch stopwatch;
  std::optional<Error> hang;
  poll_for(std::chrono::nanoseconds::max(), [&] {
    backend::wait_briefly(event);
    if (call.is_done(backend::query(event))) return true;
    hang = find_hang(call, stopwatch.elapsed());
    return hang.has_value();
  });
  return hang;
}

void DependencyTracker::merge(const Entry& entry) {
  // If its own GPU is lost, the vendor fails this stream anyway.
  const bool is_own_gpu = entry.device != nullptr && &entry.device->gpu == &device_.gpu;
  if (entry.source == nullptr || is_own_gpu || entry.is_met()) return;
  const auto same = std::ranges::find_if(upstream_, [&](const Entry& known) {
    return known.source == entry.source && known.device == entry.device && known.link == entry.link;
  });
  if (same == upstream_.end()) {
    upstream_.push_back(entry);
  } else {
    same->position = std::max(same->position, entry.position);
  }
}

Dependencies DependencyTracker::take_snapshot() {
  const backend::Unobserved unobserved;
  const Position here = advance();
  for (LinkState* link : links_for_kernels_) merge({.source = this, .position = here, .link = link});
  std::erase_if(links_for_kernels_, [](const LinkState* link) { return !link->is_trusted(); });
  std::erase_if(upstream_, [](const Entry& entry) { return entry.is_met(); });
  Dependencies dependencies;
  dependencies.own_ = {.source = this, .position = here, .device = &device_};
  dependencies.upstream_ = upstream_;
  return dependencies;
}

Dependencies DependencyTracker::snapshot() {
  const std::scoped_lock lock(mutex_);
  return take_snapshot();
}

Dependencies DependencyTracker::record(const Call& call, backend::Event event, backend::Stream stream) {
  const std::scoped_lock lock(mutex_);
  call.check(backend::record(event, stream));
  return take_snapshot();
}

void DependencyTracker::wait(const Call& call, backend::Stream stream, backend::Event event,
                             const Dependencies& awaited, WaitFor purpose) {
  const std::scoped_lock lock(mutex_);
  add_wait(call, stream, event, awaited, purpose);
}

void DependencyTracker::add_wait(const Call& call, backend::Stream stream, backend::Event event,
                                 const Dependencies& awaited, WaitFor purpose) {
  call.check(backend::wait(stream, event));
  const backend::Unobserved unobserved;
  if (purpose == WaitFor::data) merge(awaited.own_);
  for (const Entry& entry : awaited.upstream_) {
    if (purpose == WaitFor::data || entry.link != nullptr) merge(entry);
  }
}

void DependencyTracker::add(const Needs& needs) {
  if (needs.empty()) return;
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  const Position here = advance();
  for (DeviceState* device : needs.devices) merge({.source = this, .position = here, .device = device});
  for (LinkState* link : needs.links) merge({.source = this, .position = here, .link = link});
}

void DependencyTracker::add(LinkState& link) {
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  merge({.source = this, .position = advance(), .link = &link});
}

void DependencyTracker::add_for_kernels(LinkState& link) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(links_for_kernels_, &link) == 0) links_for_kernels_.push_back(&link);
}

void DependencyTracker::fail(const Error& error) {
  DependencyTracker& failed = root();
  const std::scoped_lock lock(failed.mutex_);
  if (!failed.first_error_) failed.failure_ = &failed.first_error_.emplace(error);
}

bool DependencyTracker::is_doomed(const Operation& operation) {
  if (has_failed()) return true;
  const Needs needs = snapshot().needs();
  return find_lost_device(operation, needs.devices) ||
         !std::ranges::all_of(needs.links, &LinkState::is_trusted);
}

void DependencyTracker::repeat_failure() const {
  if (const Error* error = root().failure_.load(std::memory_order_acquire)) throw Error(*error);
}

void DependencyTracker::reset() {
  const backend::Unobserved unobserved;
  root_ = this;
  is_abandoned_ = false;
  is_blamed_ = false;
  const std::scoped_lock lock(mutex_);
  links_for_kernels_.clear();
}

}  // namespace polygpu::detail
