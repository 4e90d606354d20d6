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

inline constinit thread_local HostThread* own_thread = nullptr;

const void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool holds_only_poison(const MemoryAccess& access) {
  const std::span bytes(static_cast<const unsigned char*>(pointer_to(access.address)), access.bytes);
  return std::ranges::all_of(bytes, [](unsigned char byte) { return byte == poison; });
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
    : timeline_(timeline),
      description_(description),
      peers_(peers),
      order_(timeline.clock),
      recent_reads_(1) {}

Actor::Actor(const Actor& kernel, unsigned warp_size, AddressRange arguments)
    : timeline_(kernel.timeline_),
      description_(kernel.description_),
      epoch_(kernel.epoch_),
      peers_(kernel.peers_),
      block_(std::in_place, epoch_, timeline_.before_epoch, warp_size),
      order_(timeline_.clock, &*block_),
      arguments_(std::move(arguments)),
      recent_reads_(block_->thread_count()) {}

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

// An access may run on from one mapping into the next, unlike from one allocation into another.
std::size_t Actor::bytes_in_one_mapping(std::uintptr_t address, std::size_t bytes) {
  if (address % polygpuSimMemGranularity + bytes <= polygpuSimMemGranularity) return bytes;
  const Region* region = range_of(address).region;
  if (region == nullptr || region->space != Region::Space::mapped) return bytes;
  return std::min(bytes, region->start + region->bytes - address);
}

bool Actor::may_reach(const Region& region, AccessKind kind) const {
  const int device = description_.device;
  if (region.grants) return region.grants->allow(device, !is_read(kind));
  if (region.device == device || !region.is_on_device()) return true;
  if (!region.pool) return (peers_ >> region.device & 1) != 0;
  return region.pool->grants.allow(device, !is_read(kind));
}

bool Actor::validate(const MemoryAccess& access) const {
  const Region& region = *access.region;
  const bool is_host = description_.is_on_host();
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

Actor::Located Actor::locate(std::uintptr_t address, std::size_t bytes, AccessKind kind,
                             const void* return_address) {
  const AddressRange& range = range_of(address);
  if (range.region == nullptr && description_.kind != Epoch::Kind::compute)
    return {{make_record(0, 0, {}, kind), address, bytes, nullptr}, nullptr};
  const MemoryAccess access{record(kind, site_at(return_address)), address, bytes, range.region};
  if (range.region != nullptr) return {access, validate(access) ? range.shadow.get() : nullptr};
  if (range.is_pageable) {
    report_wrong_space(access);
    if (block_ && !is_mapped(address)) fault(polygpuSimErrorIllegalAddress);
  }
  return {access, nullptr};
}

bool Actor::access(std::uintptr_t address, std::size_t bytes, AccessKind kind, const void* return_address) {
  if (const std::size_t first = bytes_in_one_mapping(address, bytes); first != bytes) {
    const bool is_first_unwritten = access(address, first, kind, return_address);
    return access(address + first, bytes - first, kind, return_address) || is_first_unwritten;
  }
  finish_poll();
  Located located = locate(address, bytes, kind, return_address);
  if (located.shadow == nullptr) return false;
  AccessRecord& now = located.access.record;
  const Region& region = *located.access.region;
  if (block_ && may_reach(region, kind))
    fast_path_for(return_address) = {return_address, &region, located.shadow, site_at(return_address)};
  if (kind == AccessKind::read) {
    recent_reads_.note(now, address, bytes);
  } else {
    recent_reads_.note_other_access();
  }
  now = now.as(note_for_unwritten_reads(located.access));
  return check_plain(located);
}

void Actor::copy(std::uintptr_t to, std::uintptr_t from, std::size_t bytes, const void* return_address) {
  if (const std::size_t first = std::min(bytes_in_one_mapping(to, bytes), bytes_in_one_mapping(from, bytes));
      first != bytes) {
    copy(to, from, first, return_address);
    return copy(to + first, from + first, bytes - first, return_address);
  }
  std::vector<Shadow::Bytes> unwritten;
  std::size_t start = 0;
  if (access(from, bytes, AccessKind::read, return_address)) {
    const AddressRange& source = range_of(from);
    start = from - source.region->start;
    unwritten = source.shadow->unwritten_parts({start, bytes}, order_);
  }
  access(to, bytes, AccessKind::write, return_address);
  if (unwritten.empty()) return;
  const Located target = locate(to, bytes, AccessKind::unwritten_copy, return_address);
  if (target.shadow == nullptr) return;
  for (const auto [offset, count] : unwritten)
    target.shadow->access(target.offset() + (offset - start), count, target.access.record, order_);
}

AccessKind Actor::note_for_unwritten_reads(const MemoryAccess& access) {
  const AccessKind kind = access.record.kind();
  if (!unwritten_reads_.is_watching()) return kind;
  const bool is_store = kind == AccessKind::write || kind == AccessKind::volatile_write;
  if (is_store && access.region->space == Region::Space::shared)
    return unwritten_reads_.is_passed_on_by(access.record.thread) ? AccessKind::unwritten_copy : kind;
  unwritten_reads_.report_held();
  if (!is_read(kind)) unwritten_reads_.note_output(access.record.thread);
  return kind;
}

[[gnu::noinline]] bool Actor::check_plain(Located located) {
  const MemoryAccess& access = located.access;
  const Shadow::Verdict verdict =
      located.shadow->access(located.offset(), access.bytes, access.record, order_);
  const bool has_race = report_races(access, verdict);
  if (access.record.kind() != AccessKind::read) return false;
  if (verdict.unless_guessed[0]) {
    recent_reads_.keep_last();
    acquire_for_guess(access);
  }
  if (!has_race) note_unwritten_read(located, verdict);
  return verdict.is_any_unwritten;
}

bool Actor::report_races(const MemoryAccess& access, const Shadow::Verdict& verdict) {
  const auto first_byte_of = [&](Shadow::Conflict conflict) {
    const std::uintptr_t address = std::max(access.address, access.region->start + conflict.offset);
    return MemoryAccess{access.record, address, 0, access.region};
  };
  for (const Shadow::Conflict conflict : verdict.unless_guessed) {
    if (conflict) report_race_unless_guess(first_byte_of(conflict), conflict.record);
  }
  if (verdict.race) report_race(first_byte_of(verdict.race), verdict.race.record);
  return static_cast<bool>(verdict.race);
}

// Bytes that are written in part may be a struct with padding. And those that have lost their poison were
// written unseen: g++ has no hook where a call returns a struct straight into memory.
void Actor::note_unwritten_read(const Located& read, const Shadow::Verdict& verdict) {
  if (verdict.is_any_written || description_.kind != Epoch::Kind::compute) return;
  const AccessKind kind = read.access.record.kind();
  if (is_read(kind) && !verdict.is_any_unwritten_copy && !holds_only_poison(read.access)) {
    read.shadow->note_unseen_write();
  } else if (!block_ || (kind != AccessKind::read && kind != AccessKind::volatile_read)) {
    report_uninitialized(read.access);
  } else if (read.shadow->is_partly_written()) {
    unwritten_reads_.doubt(read.access, verdict.is_any_unwritten_copy);
  } else {
    unwritten_reads_.hold(read.access);
  }
}

void Actor::finish_deferred() {
  finish_poll();
  unwritten_reads_.report_held();
  recent_reads_.note_other_access();
}

void Actor::begin_block(std::uint32_t number) {
  finish_deferred();
  block()->end_block();
  block()->begin_block(number);
  recent_reads_.begin_block();
  unwritten_reads_.begin_block();
}

void Actor::pass_barrier() {
  finish_deferred();
  block()->pass_barrier();
  unwritten_reads_.pass_barrier();
}

void Actor::sync_lanes(unsigned warp, std::uint64_t lanes, bool is_whole_warp) {
  finish_deferred();
  block()->sync_lanes(warp, lanes, is_whole_warp);
  unwritten_reads_.note_warp_operation(warp * block()->warp_size(), lanes);
}

}  // namespace polygpu::sim::check
