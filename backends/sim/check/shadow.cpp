#include "sim/check/shadow.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <utility>

namespace polygpu::sim::check {
namespace {

/// The bits of its records, sorted.
using Set = std::vector<std::uint64_t>;

constexpr std::uint32_t max_sets = 1U << 28;  // the capacity costs address space alone

/// Owns one copy of each distinct overflow set, for ever. Any thread may use it. `mutex` guards `numbers`,
/// and `by_number` is read with no lock.
struct Sets {
  std::mutex mutex;
  std::map<Set, SetNumber> numbers;
  AppendOnlyTable<const Set*, max_sets> by_number;
};

Sets& sets() {
  static Sets& kept = *new Sets;
  return kept;
}

// By site. A plain read before an atomic on the same word seeds a compare-and-swap loop, and does no harm.
constinit std::array<std::atomic<bool>, 1U << site_bits> cas_seed_sites{};

bool writes(AccessKind kind) {
  return kind != AccessKind::read && kind != AccessKind::atomic_read && kind != AccessKind::volatile_read;
}
bool is_plain(AccessKind kind) { return kind <= AccessKind::write; }
bool is_volatile(AccessKind kind) { return kind >= AccessKind::volatile_read; }
bool is_plain(AccessRecord record) {
  return is_plain(record.kind()) && (record.kind() != AccessKind::read || !cas_seed_sites.at(record.site));
}

}  // namespace

void note_cas_seed(AccessRecord read) { cas_seed_sites.at(read.site) = read.site != 0; }

[[gnu::noinline]] bool HappensBefore::look_up(AccessRecord earlier, AccessRecord now, bool is_shared) const {
  const auto [epoch, block] = history().segments[earlier.segment];
  if (epoch == history().segments[now.segment].epoch) {
    if (block_ == nullptr || earlier.thread == AccessRecord::whole_epoch) return true;
    const bool is_same_block = block == block_->block();
    if (is_same_block && block_->orders(earlier, now.thread)) return true;
    if (!is_same_block && is_shared) return true;  // that block had its own shared memory
  } else if (clock_.covers(history().epochs[epoch])) {
    known_.at(earlier.segment % known_.size()) = earlier.segment;
    return true;
  } else if (is_shared || any_prefix_covers(clock_.prefixes, earlier)) {
    return true;
  }
  return block_ != nullptr && block_->has_acquired(earlier, now.thread);
}

// Volatile accesses to shared memory pass flags between warps, which is no race. Within one warp they rely on
// lockstep, which is.
bool HappensBefore::races(AccessRecord earlier, AccessRecord now, bool is_shared) const {
  if (!writes(earlier.kind()) && !writes(now.kind())) return false;
  const bool counts_on_lockstep = is_volatile(earlier.kind()) && is_volatile(now.kind()) &&
                                  block_->are_in_one_warp(earlier.thread, now.thread);
  return (is_plain(earlier) || is_plain(now) || counts_on_lockstep) && !is_before(earlier, now, is_shared);
}

[[gnu::noinline]] AccessRecord HappensBefore::race_in(SetNumber set, AccessRecord now) {
  SetNumber& clean = last_clean_.at(now.kind_code);
  if (set == 0 || set == clean) return {};
  for (const std::uint64_t bits : *sets().by_number[set]) {
    if (races(std::bit_cast<AccessRecord>(bits), now, false)) return std::bit_cast<AccessRecord>(bits);
  }
  clean = set;
  return {};
}

[[gnu::noinline]] SetNumber HappensBefore::extend(SetNumber set, AccessRecord evicted, AccessRecord now) {
  const Epoch& epoch = history().epoch_of(evicted);
  evicted.segment = epoch.first_segment;
  evicted.thread = AccessRecord::whole_epoch;
  Extension& cached = extensions_.at((set + evicted.segment + evicted.site) % extensions_.size());
  if (cached.from == set && cached.added == evicted && cached.by == now.kind()) return cached.to;

  Set members = set != 0 ? *sets().by_number[set] : Set{};
  std::erase_if(members, [&](std::uint64_t bits) {
    const auto member = std::bit_cast<AccessRecord>(bits);
    const Epoch& theirs = history().epoch_of(member);
    const bool is_outdated =
        member.kind() == evicted.kind() && theirs.timeline == epoch.timeline && theirs.tick <= epoch.tick;
    return is_outdated ||
           (member.kind() == now.kind() && &theirs != &history().epoch_of(now) && clock_.covers(theirs));
  });
  members.push_back(std::bit_cast<std::uint64_t>(evicted));
  std::ranges::sort(members);
  const std::scoped_lock lock(sets().mutex);
  const auto [entry, is_new] = sets().numbers.try_emplace(std::move(members));
  if (is_new) entry->second = sets().by_number.add(&entry->first);
  cached = {set, evicted, now.kind(), entry->second};
  return entry->second;
}

Shadow::Shadow(std::size_t bytes, AccessRecord initial, bool is_shared)
    : bytes_(bytes),
      initial_(initial),
      is_shared_(is_shared),
      pages_((bytes + page_bytes - 1) / page_bytes) {}

std::size_t Shadow::cells_in(const Page& page, unsigned cell_shift) const noexcept {
  const std::size_t bytes =
      std::min(page_bytes, bytes_ - static_cast<std::size_t>(&page - pages_.data()) * page_bytes);
  return ((bytes - 1) >> cell_shift) + 1;
}

template <class T>
T& Shadow::cell_of(const Page& page, std::unique_ptr<T[]>& plane, std::size_t cell, T blank) const {
  if (!plane) [[unlikely]] {
    plane = std::make_unique<T[]>(cells_in(page, page.cell_shift));
    std::fill_n(plane.get(), cells_in(page, page.cell_shift), blank);
  }
  return plane[cell];
}

[[gnu::noinline]] void Shadow::refine(Page& page, unsigned cell_shift) const {
  const std::size_t cells = cells_in(page, cell_shift);
  const auto split = [&]<class T>(std::unique_ptr<T[]>& plane) {
    if (!plane) return;
    auto finer = std::make_unique<T[]>(cells);
    for (std::size_t cell = 0; cell < cells; ++cell)
      finer[cell] = plane[cell >> (page.cell_shift - cell_shift)];
    plane = std::move(finer);
  };
  split(page.writes);
  split(page.others[0]);
  split(page.others[1]);
  split(page.sets);
  page.cell_shift = static_cast<std::uint8_t>(cell_shift);
}

void Shadow::examine(const Page& page, std::size_t cell, AccessRecord now, HappensBefore& order,
                     Verdict& verdict) const {
  const AccessRecord written = page.writes ? page.writes[cell] : initial_;
  verdict.is_any_written = verdict.is_any_written || written.kind() != AccessKind::allocation;
  if (verdict.has_conflict()) return;
  if (!order.is_before(written, now, is_shared_)) verdict.conflict = written;
  for (const auto& plane : page.others) {
    if (plane && !verdict.has_conflict() && order.races(plane[cell], now, is_shared_))
      verdict.conflict = plane[cell];
  }
  if (page.sets && !verdict.has_conflict()) verdict.conflict = order.race_in(page.sets[cell], now);
  if (verdict.has_conflict())
    verdict.conflict_offset =
        static_cast<std::size_t>(&page - pages_.data()) * page_bytes + (cell << page.cell_shift);
}

void Shadow::note_write(Page& page, std::size_t cell, AccessRecord now) const {
  cell_of(page, page.writes, cell, initial_) = now;
  for (const auto& plane : page.others) {
    if (plane) plane[cell] = {};
  }
  if (page.sets) page.sets[cell] = 0;
}

// Of a kernel's many readers, the first and the last are kept: a later write must race with one of those.
void Shadow::note_other(Page& page, std::size_t cell, AccessRecord now, HappensBefore& order) const {
  AccessRecord& written = cell_of(page, page.writes, cell, initial_);
  if (writes(now.kind()) && written.kind() == AccessKind::allocation)
    written = make_record(0, 0, {}, AccessKind::write);
  for (auto& plane : page.others) {
    const bool is_cas_seed = plane && plane[cell].kind() == AccessKind::read &&
                             plane[cell].segment == now.segment && plane[cell].thread == now.thread;
    if (!is_cas_seed || is_plain(now.kind())) continue;
    note_cas_seed(plane[cell]);
    plane[cell] = {};
  }
  for (auto& plane : page.others) {
    AccessRecord& other = cell_of(page, plane, cell);
    if (other.segment != 0 && (other.kind() != now.kind() || !order.is_before(other, now, is_shared_)))
      continue;
    other = now;
    return;
  }
  const auto is_alike = [&](AccessRecord other) {
    return other.kind() == now.kind() && &history().epoch_of(other) == &history().epoch_of(now);
  };
  // In shared memory, a record that a barrier has passed says nothing any more.
  const bool is_first_kept =
      is_shared_ ? !order.is_before(page.others[0][cell], now, true) : is_alike(page.others[0][cell]);
  AccessRecord& evicted = page.others.at(is_first_kept ? 1 : 0)[cell];
  if (!is_shared_ && !is_alike(evicted)) {
    SetNumber& set = cell_of(page, page.sets, cell);
    set = order.extend(set, evicted, now);
  }
  evicted = now;
}

[[gnu::flatten]] Shadow::Verdict Shadow::access(std::size_t offset, std::size_t bytes, AccessRecord now,
                                                HappensBefore& order) {
  Verdict verdict;
  for (const std::size_t end = offset + bytes; offset < end;) {
    Page& page = pages_[offset / page_bytes];
    const std::size_t first = offset % page_bytes;
    const std::size_t length = std::min(page_bytes - first, end - offset);
    offset += length;
    // The largest cells that have edges at both ends of the access. The allocation's end is an edge of any
    // cell.
    const auto cell_shift =
        static_cast<unsigned>(std::countr_zero(first | (offset == bytes_ ? 0 : length) | page_bytes));
    const std::scoped_lock lock(page);
    if (cell_shift < page.cell_shift) refine(page, cell_shift);

    const bool is_write = now.kind() == AccessKind::write || now.kind() == AccessKind::allocation;
    const bool merges_cells = is_write && cell_shift == page_shift && page.cell_shift != page_shift;
    for (std::size_t cell = first >> page.cell_shift; cell <= (first + length - 1) >> page.cell_shift;
         ++cell) {
      examine(page, cell, now, order, verdict);
      if (merges_cells) continue;
      if (is_write) {
        note_write(page, cell, now);
      } else {
        note_other(page, cell, now, order);
      }
    }
    if (!merges_cells) continue;
    // A write of the whole page makes it one cell again.
    page.cell_shift = page_shift;
    page.writes.reset();
    page.others = {};
    page.sets.reset();
    note_write(page, 0, now);
  }
  return verdict;
}

Shadow::Verdict Shadow::find_unordered(AccessRecord now, HappensBefore& order) {
  Verdict verdict;
  for (Page& page : pages_) {
    const std::scoped_lock lock(page);
    for (std::size_t cell = 0, cells = cells_in(page, page.cell_shift);
         cell < cells && !verdict.has_conflict(); ++cell)
      examine(page, cell, now, order, verdict);
  }
  return verdict;
}

}  // namespace polygpu::sim::check
