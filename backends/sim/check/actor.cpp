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

// In bytes. Linux's pages are 4, 16 or 64 KiB.
constexpr std::uintptr_t smallest_page = 4096;
constexpr std::uintptr_t largest_page = 65536;

/// The timeline and the actor of one of the program's own threads.
struct HostThread {
  explicit HostThread(unsigned number) : actor(timeline, {.number = number}) {}

  Timeline timeline;
  Actor actor;
};

POLYGPU_SIM_PER_THREAD HostThread* own_thread = nullptr;

bool is_atomic(AccessKind kind) {
  return kind == AccessKind::atomic_read || kind == AccessKind::atomic_write;
}
bool is_read(AccessKind kind) {
  return kind == AccessKind::read || kind == AccessKind::atomic_read || kind == AccessKind::volatile_read;
}

const void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Narrows a range of pageable memory to the part around `address` that is all alike for a kernel. A kernel
/// may use the program's constants, which on a GPU are part of its code, and thread-local storage, which
/// holds its indices: such a segment no longer counts as pageable. Any other range is cut down to one page.
void narrow_for_kernel(AddressRange& range, std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    AddressRange found;
  } search{address, {.low = address, .length = 1, .is_pageable = true}};
  const auto visit = [](dl_phdr_info* module, std::size_t, void* data) {
    auto& [wanted, found] = *static_cast<Search*>(data);
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      const bool is_constant =
          segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0);
      const AddressRange part{segment.p_type == PT_TLS
                                  ? reinterpret_cast<std::uintptr_t>(module->dlpi_tls_data)
                                  : module->dlpi_addr + segment.p_vaddr,
                              segment.p_memsz};
      if ((is_constant || (segment.p_type == PT_TLS && part.low != 0)) && part.contains(wanted)) found = part;
    }
    return found.is_pageable ? 0 : 1;  // 1 ends the search
  };
  dl_iterate_phdr(visit, &search);

  if (!search.found.is_pageable) {
    range = search.found;
  } else {
    const std::uintptr_t low = std::max(range.low, address / smallest_page * smallest_page);
    range = {.low = low,
             .length = std::min(range.length - (low - range.low), smallest_page - low % smallest_page),
             .is_pageable = true};
  }
}

// msync fails with EINVAL unless its address starts a page, so each page size is tried in turn.
bool is_mapped(std::uintptr_t address) {
  for (std::uintptr_t page = smallest_page; page <= largest_page; page *= 4) {
    if (msync(const_cast<void*>(pointer_to(address / page * page)), 1, MS_ASYNC) == 0) return true;
    if (errno != EINVAL) break;
  }
  return false;
}

}  // namespace

std::uint64_t next_issue_order() noexcept {
  static constinit std::atomic<std::uint64_t> issues = 0;
  return ++issues;
}

Actor::Actor(Timeline& timeline, const Epoch& description, std::uint64_t peers)
    : timeline_(timeline), description_(description), peers_(peers), order_(timeline.clock) {}

Actor::Actor(const Actor& kernel, unsigned warp_size, AddressRange arguments)
    : timeline_(kernel.timeline_),
      description_(kernel.description_),
      epoch_(kernel.epoch_),
      peers_(kernel.peers_),
      block_(std::in_place, epoch_, timeline_.clock, warp_size),
      order_(timeline_.clock, &*block_),
      arguments_(std::move(arguments)) {}

Actor& Actor::own() {
  static constinit std::atomic<unsigned> threads = 0;
  if (own_thread == nullptr) own_thread = new HostThread(++threads);
  return own_thread->actor;
}

void Actor::retire_own() { delete std::exchange(own_thread, nullptr); }

std::uint32_t Actor::epoch() {
  if (epoch_ != 0) return epoch_;
  if (description_.kind == Epoch::Kind::host) description_.issue_order = next_issue_order();
  epoch_ = timeline_.begin(description_);
  return epoch_;
}

AccessRecord Actor::record(AccessKind kind, Site site) {
  if (block_) return make_record(block_->segment(), running_thread(), site, kind);
  return make_record(history().epochs[epoch()].first_segment, 0, site, kind);
}

const AddressRange& Actor::range_of(std::uintptr_t address) {
  if (borrowed_generation.load(std::memory_order_relaxed) != generation_) return find_range(address);
  for (const AddressRange& range : std::span(ranges_).first(std::min(ranges_found_, ranges_.size()))) {
    if (range.contains(address)) return range;
  }
  return arguments_.contains(address) ? arguments_ : find_range(address);
}

const AddressRange& Actor::find_range(std::uintptr_t address) {
  // A fast path borrows its shadow from a cached range, so none may outlive a range that is replaced.
  if (ranges_found_ >= ranges_.size() || borrowed_generation != generation_) fast_paths_ = {};
  if (const unsigned generation = borrowed_generation; generation != generation_) {
    generation_ = generation;
    ranges_ = {};
    ranges_found_ = 0;
    return range_of(address);
  }
  AddressRange& range = ranges_.at(ranges_found_ % ranges_.size());
  ++ranges_found_;
  range = find_region(address);
  if (range.is_pageable && block_) narrow_for_kernel(range, address);
  return range;
}

bool Actor::may_reach(const Region& region, AccessKind kind) const {
  const int device = description_.device;
  if (region.device == device || !region.is_on_device()) return true;
  if (!region.pool) return (peers_ >> region.device & 1) != 0;
  return ((is_read(kind) ? region.pool->readers : region.pool->writers) >> device & 1) != 0;
}

bool Actor::validate(const MemoryAccess& access) const {
  const Region& region = *access.region;
  const bool is_host = description_.kind == Epoch::Kind::host || description_.kind == Epoch::Kind::callback;
  const Region::State state = region.state.load(std::memory_order_relaxed);
  if (state == Region::State::unchecked) return false;
  const std::size_t offset = access.address - region.start;
  if (state == Region::State::freed ||
      (state == Region::State::dropped && description_.kind == Epoch::Kind::host)) {
    report_use_after_free(access);
  } else if (is_host && region.is_on_device()) {
    report_wrong_space(access);
  } else if (offset > region.bytes || access.bytes > region.bytes - offset) {
    // The host's own memory goes on beyond the part that it has registered.
    if (!is_host || reserved_bounds.contain(region.start)) report_out_of_bounds(access);
  } else {
    if (description_.kind == Epoch::Kind::compute && !may_reach(region, access.record.kind()))
      report_no_peer_access(access);
    return true;
  }
  return false;
}

void Actor::access(std::uintptr_t address, std::size_t bytes, AccessKind kind, const void* return_address) {
  // The thread's last read turns out to be the seed of this atomic, so its race is forgiven.
  if (is_atomic(kind) && cas_seed_.address == address &&
      (!block_ || cas_seed_.record.thread == running_thread()))
    conflict_of_cas_seed_ = {};
  finish_deferred();
  const AddressRange& range = range_of(address);
  if (range.region == nullptr) {
    if (!range.is_pageable || description_.kind != Epoch::Kind::compute) return;
    report_wrong_space({record(kind, site_at(return_address)), address, bytes, nullptr});
    if (block_ && !is_mapped(address)) fault(polygpuSimErrorIllegalAddress);
    return;
  }

  const bool is_volatile = kind >= AccessKind::volatile_read;
  const bool polls = kind == AccessKind::volatile_read;
  if (is_volatile && (range.region->space != Region::Space::shared || !block_))
    kind = polls ? AccessKind::atomic_read : AccessKind::atomic_write;
  const MemoryAccess access{record(kind, site_at(return_address)), address, bytes, range.region};
  if (!validate(access) || !range.shadow) return;
  const bool is_plain = kind == AccessKind::read || kind == AccessKind::write;
  if (block_ && is_plain && may_reach(*range.region, kind))
    fast_path_for(return_address) = {return_address, range.region, range.shadow.get(),
                                     site_at(return_address)};
  check(access, *range.shadow);
  if (is_volatile && !polls) release(pointer_to(address), block_.has_value());
  if (!polls) return;
  polled_ = pointer_to(address);
  poller_ = access.record.thread;
}

void Actor::check(const MemoryAccess& access, Shadow& shadow) {
  const Region& region = *access.region;
  const Shadow::Verdict verdict =
      shadow.access(access.address - region.start, access.bytes, access.record, order_);
  if (access.record.kind() == AccessKind::read && access.record.site != 0 &&
      verdict.conflict.kind() == AccessKind::atomic_write) {
    cas_seed_ = access;
    conflict_of_cas_seed_ = verdict.conflict;
  } else if (verdict.has_conflict()) {
    report_race({access.record, std::max(access.address, region.start + verdict.conflict_offset), 0, &region},
                verdict.conflict);
  } else if (!verdict.is_any_written && is_read(access.record.kind()) &&
             description_.kind == Epoch::Kind::compute) {
    report_uninitialized(access);
  }
}

void Actor::finish_deferred() {
  if (conflict_of_cas_seed_.segment != 0) report_race(cas_seed_, std::exchange(conflict_of_cas_seed_, {}));
  if (polled_ == nullptr) return;
  const void* polled = std::exchange(polled_, nullptr);
  if (block_) return block_->acquire(polled, poller_);
  check::acquire(polled, timeline_.clock);
}

void Actor::fence() {
  finish_deferred();
  has_fenced_ = true;
  if (block_) block_->fence(running_thread());
}

void Actor::release(const void* object, bool is_relaxed) {
  finish_deferred();
  if (block_) {
    if (!is_relaxed) block_->fence(running_thread());
    block_->release(object, running_thread());
  } else if (!is_relaxed || has_fenced_) {
    epoch_ = 0;
    check::release(object, timeline_.clock);
  }
}

void Actor::acquire(const void* object) {
  finish_deferred();
  if (block_) return block_->acquire(object, running_thread());
  check::acquire(object, timeline_.clock);
}

VectorClock Actor::release_clock() {
  finish_deferred();
  epoch_ = 0;
  return timeline_.clock;
}

void Actor::join(const VectorClock& clock) {
  finish_deferred();
  timeline_.clock.join(clock);
}

}  // namespace polygpu::sim::check
