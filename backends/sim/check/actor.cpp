#include "sim/check/actor.hpp"

#include <link.h>
#include <sys/mman.h>

#include <polygpu/sim/kernel.hpp>

#include <algorithm>
#include <cerrno>
#include <span>
#include <utility>

#include "sim/machine/device.hpp"

namespace polygpu::sim::check {
namespace {

struct HostThread {
  explicit HostThread(unsigned number) : actor(timeline, {.number = number}) {}

  Timeline timeline;
  Actor actor;
};

POLYGPU_SIM_PER_THREAD HostThread* own_thread = nullptr;

bool is_atomic(Touch touch) { return touch == Touch::atomic_read || touch == Touch::atomic_write; }
bool is_read(Touch touch) {
  return touch == Touch::read || touch == Touch::atomic_read || touch == Touch::volatile_read;
}

const void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Narrows a view of pageable memory. Constants are part of a kernel's code, and its indices are
/// thread-local.
void narrow_for_kernel(View& view, std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    View found;
  } search{address, {.low = address, .length = 1, .is_pageable = true}};
  const auto visit = [](dl_phdr_info* module, std::size_t, void* data) {
    auto& [wanted, found] = *static_cast<Search*>(data);
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      const bool is_constant =
          segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0);
      const View part{segment.p_type == PT_TLS ? reinterpret_cast<std::uintptr_t>(module->dlpi_tls_data)
                                               : module->dlpi_addr + segment.p_vaddr,
                      segment.p_memsz};
      if ((is_constant || (segment.p_type == PT_TLS && part.low != 0)) && part.contains(wanted)) found = part;
    }
    return found.is_pageable ? 0 : 1;
  };
  dl_iterate_phdr(visit, &search);
  constexpr std::uintptr_t page = 4096;
  if (!search.found.is_pageable) {
    view = search.found;
  } else {
    const std::uintptr_t low = std::max(view.low, address / page * page);
    view = {.low = low,
            .length = std::min(view.length - (low - view.low), page - low % page),
            .is_pageable = true};
  }
}

bool is_mapped(std::uintptr_t address) {
  constexpr std::uintptr_t largest_page = 1 << 16;
  for (std::uintptr_t page = 4096; page <= largest_page; page *= 4) {
    if (msync(const_cast<void*>(pointer_to(address / page * page)), 1, MS_ASYNC) == 0) return true;
    if (errno != EINVAL) break;
  }
  return false;
}

}  // namespace

std::uint64_t next_issue() noexcept {
  static constinit std::atomic<std::uint64_t> issues = 0;
  return ++issues;
}

Actor::Actor(Timeline& timeline, const Event& description, std::uint64_t peers)
    : timeline_(timeline), description_(description), peers_(peers), viewpoint_(timeline.knowledge) {}

Actor::Actor(const Actor& kernel, unsigned warp_size, View arguments)
    : timeline_(kernel.timeline_),
      description_(kernel.description_),
      event_(kernel.event_),
      peers_(kernel.peers_),
      block_(std::in_place, event_, timeline_.knowledge, warp_size),
      viewpoint_(timeline_.knowledge, &*block_),
      arguments_(std::move(arguments)) {}

Actor& Actor::own() {
  static constinit std::atomic<unsigned> threads = 0;
  if (own_thread == nullptr) own_thread = new HostThread(++threads);
  return own_thread->actor;
}

void Actor::retire_own() { delete std::exchange(own_thread, nullptr); }

std::uint32_t Actor::event() {
  if (event_ != 0) return event_;
  if (description_.kind == Event::Kind::host) description_.issue = next_issue();
  return event_ = timeline_.begin(description_);
}

Record Actor::record(Touch touch, Site site) {
  return block_ ? make_record(block_->segment(), running_thread(), site, touch)
                : make_record(history().events[event()].first_segment, 0, site, touch);
}

const View& Actor::view_of(std::uintptr_t address) {
  if (borrowed_generation.load(std::memory_order_relaxed) != generation_) return find_view(address);
  for (const View& view : std::span(views_).first(std::min(views_found_, views_.size()))) {
    if (view.contains(address)) return view;
  }
  return arguments_.contains(address) ? arguments_ : find_view(address);
}

const View& Actor::find_view(std::uintptr_t address) {
  if (views_found_ >= views_.size() || borrowed_generation != generation_) shortcuts_ = {};
  if (const unsigned generation = borrowed_generation; generation != generation_) {
    generation_ = generation;
    views_ = {};
    views_found_ = 0;
    return view_of(address);
  }
  View& view = views_.at(views_found_++ % views_.size()) = find_region(address);
  if (view.is_pageable && block_) narrow_for_kernel(view, address);
  return view;
}

bool Actor::may_reach(const Region& region, Touch touch) const {
  const int device = description_.device;
  if (region.device == device || !region.is_on_device()) return true;
  if (!region.pool) return (peers_ >> region.device & 1) != 0;
  return ((is_read(touch) ? region.pool->readers : region.pool->writers) >> device & 1) != 0;
}

/// Reports what is wrong with the access whatever else has happened, and says whether races can be looked
/// for.
bool Actor::is_in_order(const Incident& incident) const {
  const Region& region = *incident.region;
  const bool is_host = description_.kind <= Event::Kind::callback;
  const Region::State state = region.state.load(std::memory_order_relaxed);
  if (state == Region::State::unchecked) return false;
  const std::size_t offset = incident.address - region.start;
  if (state == Region::State::freed ||
      (state == Region::State::dropped && description_.kind == Event::Kind::host)) {
    report_use_after_free(incident);
  } else if (is_host && region.is_on_device()) {
    report_wrong_space(incident);
  } else if (offset > region.bytes || incident.bytes > region.bytes - offset) {
    // The host's own memory goes on beyond the part that it has registered.
    if (!is_host || reserved_bounds.contain(region.start)) report_out_of_bounds(incident);
  } else {
    if (description_.kind == Event::Kind::compute && !may_reach(region, incident.record.touch()))
      report_no_peer_access(incident);
    return true;
  }
  return false;
}

void Actor::access(std::uintptr_t address, std::size_t bytes, Touch touch, const void* return_address) {
  if (is_atomic(touch) && guess_.address == address && (!block_ || guess_.record.thread == running_thread()))
    rival_of_guess_ = {};
  settle();
  const View& view = view_of(address);
  if (view.region == nullptr) {
    if (!view.is_pageable || description_.kind != Event::Kind::compute) return;
    report_wrong_space({record(touch, site_at(return_address)), address, bytes, nullptr});
    if (block_ && !is_mapped(address)) fault(polygpuSimErrorIllegalAddress);
    return;
  }

  const bool is_volatile = touch >= Touch::volatile_read;
  const bool polls = touch == Touch::volatile_read;
  if (is_volatile && (view.region->space != Region::Space::shared || !block_))
    touch = polls ? Touch::atomic_read : Touch::atomic_write;
  const Incident incident{record(touch, site_at(return_address)), address, bytes, view.region};
  if (!is_in_order(incident) || !view.shadow) return;
  const bool is_plain = touch == Touch::read || touch == Touch::write;
  if (block_ && is_plain && may_reach(*view.region, touch))
    shortcut_for(return_address) = {return_address, view.region, view.shadow.get(), site_at(return_address)};
  check(incident, *view.shadow);
  if (is_volatile && !polls) release(pointer_to(address), block_.has_value());
  if (!polls) return;
  polled_ = pointer_to(address);
  poller_ = incident.record.thread;
}

void Actor::check(const Incident& incident, Shadow& shadow) {
  const Region& region = *incident.region;
  const Shadow::Verdict verdict =
      shadow.access(incident.address - region.start, incident.bytes, incident.record, viewpoint_);
  if (incident.record.touch() == Touch::read && incident.record.site != 0 &&
      verdict.rival.touch() == Touch::atomic_write) {
    guess_ = incident;
    rival_of_guess_ = verdict.rival;
  } else if (verdict.has_rival()) {
    report_race(
        {incident.record, std::max(incident.address, region.start + verdict.rival_offset), 0, &region},
        verdict.rival);
  } else if (!verdict.is_any_written && is_read(incident.record.touch()) &&
             description_.kind == Event::Kind::compute) {
    report_uninitialized(incident);
  }
}

void Actor::settle() {
  if (rival_of_guess_.segment != 0) report_race(guess_, std::exchange(rival_of_guess_, {}));
  if (polled_ == nullptr) return;
  const void* polled = std::exchange(polled_, nullptr);
  block_ ? block_->acquire(polled, poller_) : check::acquire(polled, timeline_.knowledge);
}

void Actor::fence() {
  settle();
  has_fenced_ = true;
  if (block_) block_->fence(running_thread());
}

void Actor::release(const void* object, bool is_relaxed) {
  settle();
  if (block_) {
    if (!is_relaxed) block_->fence(running_thread());
    block_->release(object, running_thread());
  } else if (!is_relaxed || has_fenced_) {
    event_ = 0;
    check::release(object, timeline_.knowledge);
  }
}

void Actor::acquire(const void* object) {
  settle();
  block_ ? block_->acquire(object, running_thread()) : check::acquire(object, timeline_.knowledge);
}

Knowledge Actor::share() {
  settle();
  event_ = 0;
  return timeline_.knowledge;
}

void Actor::learn(const Knowledge& knowledge) {
  settle();
  timeline_.knowledge.join(knowledge);
}

}  // namespace polygpu::sim::check
