#include "sim/check/shadow.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

namespace polygpu::sim::check {
namespace {

bool may_be_guess(AccessRecord read, AccessRecord other) {
  return read.kind() == AccessKind::read && read.site != 0 && other.kind() == AccessKind::atomic_write;
}

}  // namespace

void Shadow::Verdict::add(Conflict conflict, AccessRecord now) {
  if (!may_be_guess(now, conflict.record) && !may_be_guess(conflict.record, now)) {
    if (!race) race = conflict;
    return;
  }
  const auto place = std::ranges::find_if(
      unless_guessed, [&](Conflict known) { return !known || known.record.site == conflict.record.site; });
  if (place != unless_guessed.end() && !*place) *place = conflict;
}

Shadow::Plane<AccessList>& Shadow::Overflow::lists_for(AccessKind kind) {
  if (kind == AccessKind::read) return reads;
  return is_read(kind) ? atomic_reads : atomic_writes;
}

template <class Visit>
void Shadow::Page::for_each_later_plane(Visit visit) {
  const auto visit_each = [&](auto&... planes) { ((planes ? visit(planes) : void()), ...); };
  visit_each(others[0], others[1]);
  if (!overflow) return;
  auto& [reads, atomic_reads, atomic_writes, witnesses, signals] = *overflow;
  visit_each(reads, atomic_reads, atomic_writes, witnesses, signals);
}

Shadow::Shadow(std::size_t bytes, AccessRecord initial, bool is_shared)
    : bytes_(bytes),
      initial_(initial),
      is_shared_(is_shared),
      pages_((bytes + page_bytes - 1) / page_bytes) {}

std::size_t Shadow::offset_of(const Page& page, std::size_t cell) const noexcept {
  return static_cast<std::size_t>(&page - pages_.data()) * page_bytes + (cell << page.cell_shift);
}

std::size_t Shadow::cells_in(const Page& page, unsigned cell_shift) const noexcept {
  return ((std::min(page_bytes, bytes_ - offset_of(page, 0)) - 1) >> cell_shift) + 1;
}

template <class Part>
Part& Shadow::cell_of(const Page& page, Plane<Part>& plane, std::size_t cell, const Part& blank) const {
  if (!plane) [[unlikely]] {
    plane = std::make_unique<Part[]>(cells_in(page, page.cell_shift));
    std::fill_n(plane.get(), cells_in(page, page.cell_shift), blank);
  }
  return plane[cell];
}

[[gnu::noinline]] void Shadow::refine(Page& page, unsigned cell_shift) const {
  const std::size_t cells = cells_in(page, cell_shift);
  const auto split = [&]<class Part>(Plane<Part>& plane) {
    auto finer = std::make_unique<Part[]>(cells);
    for (std::size_t cell = 0; cell < cells; ++cell)
      finer[cell] = plane[cell >> (page.cell_shift - cell_shift)];
    plane = std::move(finer);
  };
  if (page.writes) split(page.writes);
  page.for_each_later_plane(split);
  page.cell_shift = static_cast<std::uint8_t>(cell_shift);
}

bool Shadow::examine(const Page& page, std::size_t cell, AccessRecord now, const HappensBefore& order,
                     Verdict& verdict) const {
  const AccessRecord written = page.writes ? page.writes[cell] : initial_;
  (is_written(written, order) ? verdict.is_any_written : verdict.is_any_unwritten) = true;
  if (is_shared_ && written.kind() == AccessKind::unwritten_copy &&
      written.segment >= order.block().start_time())
    verdict.is_any_unwritten_copy = true;
  if (verdict.race) return false;

  bool meets_atomic = false;
  const auto note_race = [&](AccessRecord earlier) {
    if (earlier.segment == 0) return;
    verdict.add({earlier, offset_of(page, cell)}, now);
    meets_atomic = meets_atomic || may_be_guess(now, earlier);
  };
  if (!order.is_before(written, now, is_shared_)) note_race(written);
  for (const auto& plane : page.others) {
    if (plane && order.races(plane[cell], now, is_shared_)) note_race(plane[cell]);
  }
  if (!page.overflow) return meets_atomic;
  const auto& [reads, atomic_reads, atomic_writes, witnesses, signals] = *page.overflow;
  for (const auto* lists : {&reads, &atomic_reads, &atomic_writes}) {
    if (*lists) note_race(order.race_in((*lists)[cell], now, is_shared_));
  }
  if (signals && order.races(signals[cell], now, is_shared_) &&
      !order.is_any_before(witnesses[cell], now, is_shared_))
    note_race(signals[cell]);
  return meets_atomic;
}

void Shadow::note_write(Page& page, std::size_t cell, AccessRecord now) const {
  cell_of(page, page.writes, cell, initial_) = now;
  page.for_each_later_plane([&](auto& plane) { plane[cell] = {}; });
}

void Shadow::note_atomic(Page& page, std::size_t cell, AccessRecord now, HappensBefore& order,
                         bool is_signal) const {
  if (AccessRecord& written = cell_of(page, page.writes, cell, initial_);
      !is_read(now.kind()) && !is_written(written, order)) {
    if (is_shared_) written.segment = std::max<std::uint32_t>(written.segment, order.block().start_time());
    written = written.as(AccessKind::write);
  }
  if (is_signal) {
    if (!page.overflow) page.overflow = std::make_unique<Overflow>();
    cell_of(page, page.overflow->signals, cell) = now;
    cell_of(page, page.overflow->witnesses, cell) = nullptr;
    return;
  }
  if (page.overflow && page.overflow->signals && page.overflow->signals[cell].segment != 0) {
    AccessList& witnesses = page.overflow->witnesses[cell];
    if (needs_pruning(witnesses))
      witnesses = pruned(witnesses, Keep::earliest, [](AccessRecord) { return false; });
    // In shared memory, the list may be an earlier block's, whose signal races with nothing.
    if (!witnesses || !order.is_before(witnesses->record, now, is_shared_))
      witnesses = prepend(now, std::move(witnesses));
  }
  note_other(page, cell, now, order);
}

void Shadow::note_other(Page& page, std::size_t cell, AccessRecord now, HappensBefore& order) const {
  cell_of(page, page.writes, cell, initial_);
  for (auto& plane : page.others) {
    AccessRecord& other = cell_of(page, plane, cell);
    if (order.is_superseded(other, now, is_shared_)) {
      other = now;
      return;
    }
    if (order.stands_for(other, now)) return;
  }
  // An epoch's first access stays in the cell, since it is the likeliest to stand for the rest.
  AccessRecord& first = page.others[0][cell];
  AccessRecord evicted = std::exchange(page.others[1][cell], now);
  if (&history().epoch_of(first) != &history().epoch_of(now)) std::swap(first, evicted);
  if (!page.overflow) page.overflow = std::make_unique<Overflow>();
  order.extend(cell_of(page, page.overflow->lists_for(evicted.kind()), cell), evicted, now, is_shared_);
}

Shadow::Verdict Shadow::access(std::size_t offset, std::size_t bytes, AccessRecord now, HappensBefore& order,
                               bool is_signal) {
  if (is_shared_ && !is_read(now.kind())) is_partly_written_ = true;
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

    const bool is_write = is_plain_write(now.kind());
    const bool merges_cells = is_write && cell_shift == page_shift && page.cell_shift != page_shift;
    for (std::size_t cell = first >> page.cell_shift; cell <= (first + length - 1) >> page.cell_shift;
         ++cell) {
      const bool meets_atomic = examine(page, cell, now, order, verdict);
      if (merges_cells) continue;
      if (is_write) {
        note_write(page, cell, now);
      } else if (meets_atomic) {
        // Such a read is either reported or a guess, and further atomics would change neither.
        note_atomic(page, cell, now.as(AccessKind::atomic_read, AtomicScope::system), order, false);
      } else if (is_plain(now.kind())) {
        note_other(page, cell, now, order);
      } else {
        note_atomic(page, cell, now, order, is_signal);
      }
    }
    if (!merges_cells) continue;
    // A write of the whole page makes it one cell again.
    page.cell_shift = page_shift;
    page.writes.reset();
    page.others = {};
    page.overflow.reset();
    note_write(page, 0, now);
  }
  return verdict;
}

Shadow::Conflict Shadow::find_unordered(AccessRecord now, HappensBefore& order) {
  Verdict verdict;
  for (Page& page : pages_) {
    const std::scoped_lock lock(page);
    for (std::size_t cell = 0, cells = cells_in(page, page.cell_shift); cell < cells && !verdict.race; ++cell)
      examine(page, cell, now, order, verdict);
  }
  return verdict.race;
}

bool Shadow::has_atomic_write(std::size_t offset) {
  Page& page = pages_[offset / page_bytes];
  const std::scoped_lock lock(page);
  const std::size_t cell = offset % page_bytes >> page.cell_shift;
  const auto has_one = [&](const Plane<AccessRecord>& plane) {
    return plane && plane[cell].segment != 0 && !is_read(plane[cell].kind());
  };
  return std::ranges::any_of(page.others, has_one) ||
         (page.overflow && page.overflow->matters_to(AccessKind::read, cell));
}

void Shadow::mark_unwritten(Bytes bytes) {
  for (std::size_t offset = bytes.offset; offset < bytes.offset + bytes.count; ++offset) {
    Page& page = pages_[offset / page_bytes];
    AccessRecord& written = page.writes[offset % page_bytes >> page.cell_shift];
    written = written.as(AccessKind::unwritten_copy);
  }
}

std::vector<Shadow::Bytes> Shadow::unwritten_parts(Bytes bytes, const HappensBefore& order) {
  std::vector<Bytes> parts;
  for (std::size_t offset = bytes.offset, end = offset + bytes.count; offset < end;) {
    Page& page = pages_[offset / page_bytes];
    const std::scoped_lock lock(page);
    const std::size_t cell = offset % page_bytes >> page.cell_shift;
    const std::size_t next = std::min(end, offset_of(page, cell + 1));
    if (!is_written(page.writes ? page.writes[cell] : initial_, order)) {
      if (parts.empty() || parts.back().offset + parts.back().count != offset) parts.push_back({offset, 0});
      parts.back().count += next - offset;
    }
    offset = next;
  }
  return parts;
}

}  // namespace polygpu::sim::check
