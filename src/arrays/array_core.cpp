#include <polygpu/copy.hpp>
#include <polygpu/detail/array_core.hpp>
#include <polygpu/detail/team.hpp>

#include <algorithm>
#include <functional>
#include <utility>

#include "arrays/host_tiles.hpp"
#include "arrays/row_moves.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/stream/event_state.hpp"
#include "support/errors.hpp"
#include "support/task_group.hpp"

namespace polygpu::detail {
namespace {

using Part = ArrayCore::Part;

// Copies with pageable memory block, so from this size on each device gets a thread.
constexpr std::size_t bytes_worth_threads = std::size_t{4} << 20;
// Scattered rows are packed on the host in pieces of this size.
constexpr std::size_t max_packed_bytes = std::size_t{64} << 20;

void check_host_matrix(const char* operation, const ArrayShape& shape, const RawMatrix& whole) {
  if (whole.space == MemorySpace::device)
    reject(operation, ": the memory must be on the host; see gather_on() and redistribute()");
  if (whole.rows != shape.rows || whole.columns != shape.columns)
    reject(operation, ": the array is ", shape.rows, " x ", shape.columns, " but the host has ", whole.rows,
           " x ", whole.columns);
  if (!whole.is_row_major()) reject(operation, ": the host's matrix must be row-major");
}

void move_all_parts(const ArrayCore& array, bool uses_threads,
                    const std::function<void(const Part&)>& move_part) {
  TaskGroup tasks;
  for (const Part& part : array.parts) {
    if (uses_threads) {
      tasks.start([&] { move_part(part); });
    } else {
      move_part(part);
    }
  }
  // There is nothing to do between the waits, so their length does not matter.
  while (!tasks.finish_within(std::chrono::seconds(1))) {
  }
}

/// Calls move(part, tiles, places, on_device) for pieces of each part, and waits for them.
template <class Move>
void move_with_host(const ArrayCore& array, const RawMatrix& whole, Move move) {
  if (whole.region().bytes() == 0) return;
  const auto move_part = [&](const Part& part) {
    HostTiles tiles(whole, part.share);
    const std::size_t step = std::max<std::size_t>(1, max_packed_bytes / array.row_bytes());
    for (std::size_t first = 0; first < part.share.size(); first += step) {
      const Range places{first, std::min(first + step, part.share.size())};
      const DeviceSpan<std::byte> rows = array.rows_of(part, places);
      move(part, tiles, places,
           RawMatrix::over(region_of(rows), array.element_bytes, places.size(), array.shape.columns,
                           Layout::row_major));
    }
  };
  try {
    move_all_parts(array, whole.region().bytes() >= bytes_worth_threads, move_part);
  } catch (...) {
    // Copies with pinned memory may be queued, and must not go on touching it.
    for (const Part& part : array.parts) synchronize_quietly(part.stream);
    throw;
  }
  if (whole.space == MemorySpace::pinned) array.synchronize();
}

/// Keeps parts from overwriting their rows before another stream has copied them.
void make_parts_wait(const ArrayCore& source, std::span<const std::size_t> parts, const Event& until) {
  try_each(parts,
           [&](std::size_t part) { wait_for_event({source.parts[part].stream, {}}, until, WaitFor::order); });
}

/// Queues the moves on `stream`, in order with the source's earlier and later work.
void copy_rows_out(const Stream& stream, const ArrayCore& source, std::span<const RowMove> moves,
                   DeviceSpan<std::byte> to) {
  join_in_any_case([&] { fetch_rows(stream, source, moves, to); },
                   [&] { make_parts_wait(source, parts_read_by(moves), stream.record({})); });
}

}  // namespace

ArrayCore::ArrayCore(DeviceGroup devices, ArrayShape its_shape, std::size_t element_size,
                     const Distribution& distribution)
    : group(std::move(devices)), shape(its_shape), element_bytes(element_size) {
  // So that the rows and the two halos, each within the limit, can be added up.
  constexpr std::size_t limit = SIZE_MAX / 4;
  if (shape.columns > limit / element_bytes ||
      std::max(shape.rows, shape.halo) > limit / std::max<std::size_t>(row_bytes(), 1))
    reject("an array of ", shape.rows, " x ", shape.columns, " with a halo of ", shape.halo,
           " overflows the address space");
  for (Share& share : distribution.split(shape.rows, group)) {
    const bool has_gaps = !share.empty() && share[share.size() - 1] - share[0] + 1 != share.size();
    if (shape.halo != 0 && has_gaps)
      reject(
          "an array with a halo needs consecutive rows on each device, which a cyclic distribution does not "
          "give");
    const Device device = group[parts.size()];
    const Stream stream = state_of(device).lease_array_stream();
    const std::size_t halo_bytes = share.empty() ? 0 : shape.halo * row_bytes();
    DeviceBuffer<std::byte> memory({stream, {}}, share.size() * row_bytes() + 2 * halo_bytes);
    for (const std::size_t offset : {std::size_t{0}, memory.size() - halo_bytes})
      polygpu::fill({stream, {}}, memory.subspan(offset, halo_bytes), std::byte{});
    parts.push_back({.stream = stream,
                     .copy_stream = Stream(device, Priority::high),
                     .share = std::move(share),
                     .memory = std::move(memory),
                     .ready = Event(device),
                     .copies_done = Event(device)});
  }
}

DeviceSpan<std::byte> ArrayCore::rows_of(const Part& part, Range places) const {
  // After a fault, newer arrays are no longer in order with this one, and would not share its failure.
  if (const backend::Unobserved unobserved; state_of(part.stream).host->is_former_host)
    part.stream.synchronize(SourceLocation{});
  const std::size_t halo = part.share.empty() ? 0 : shape.halo;
  return part.memory.subspan((halo + places.begin) * row_bytes(), places.size() * row_bytes());
}

void ArrayCore::scatter(const RawMatrix& whole) {
  check_host_matrix("scatter", shape, whole);
  move_with_host(*this, whole, [&](const Part& part, HostTiles& tiles, Range places, const RawMatrix& tile) {
    // The host packs scattered rows itself, and the shard's earlier work may be writing them.
    if (part.share.ranges(places).size() > 1) part.stream.synchronize(SourceLocation{});
    tiles.upload({part.stream, {}}, places, {0, shape.columns}, tile);
  });
}

void ArrayCore::gather(const RawMatrix& whole) const {
  check_host_matrix("gather", shape, whole);
  move_with_host(*this, whole, [&](const Part& part, HostTiles& tiles, Range places, const RawMatrix& tile) {
    tiles.download({part.stream, {}}, tile, places, {0, shape.columns});
  });
}

const std::shared_ptr<Team>& ArrayCore::team() const {
  if (team_) return team_;
  std::vector<Stream> streams;
  for (const Part& part : parts) streams.push_back(part.stream);
  return team_ = std::make_shared<Team>(std::move(streams));
}

std::vector<std::size_t> ArrayCore::starts(const char* operation) const {
  std::vector<std::size_t> found{0};
  for (std::size_t row = 0; const Part& part : parts) {
    if (!part.share.empty() && part.share.ranges() != std::vector{Range{row, row + part.share.size()}})
      reject(
          operation,
          ": the shards must hold consecutive rows, in the group's order; redistribute the array in blocks");
    row += part.share.size();
    found.push_back(row * shape.columns);
  }
  return found;
}

void ArrayCore::mark_ready() const {
  for (const Part& part : parts) part.ready.record({part.stream, {}});
}

void ArrayCore::gather(const Stream& stream, DeviceSpan<std::byte> to) const {
  std::vector<RowMove> moves;
  row_map_of(*this).locate({0, shape.rows}, 0, moves);
  mark_ready();
  copy_rows_out(stream, *this, moves, to);
}

void ArrayCore::copy_from(const ArrayCore& other) {
  const RowMap map = row_map_of(other);
  other.mark_ready();
  for (const Part& part : parts) {
    std::vector<RowMove> moves;
    std::size_t to = 0;
    for (const Range rows : part.share.ranges()) {
      map.locate(rows, to, moves);
      to += rows.size();
    }
    copy_rows_out(part.stream, other, moves, rows_of(part, {0, part.share.size()}));
  }
}

void ArrayCore::begin_halo_exchange(Boundary boundary) {
  if (halo_sources_) throw Error(ErrorKind::bad_state, "a halo exchange has begun already; finish it first");
  const RowMap map = shape.halo != 0 ? row_map_of(*this) : RowMap({});
  mark_ready();
  std::vector<std::vector<std::size_t>>& sources = halo_sources_.emplace(parts.size());
  const auto fetch_halos = [&](std::size_t place) {
    const Part& part = parts[place];
    const Range own{part.share[0], part.share[0] + part.share.size()};
    const std::vector<RowMove> moves = map.halos(own, shape.halo, boundary);
    sources[place] = parts_read_by(moves);
    std::erase(sources[place], place);
    part.copy_stream.wait(part.ready, {});
    join_in_any_case([&] { fetch_rows(part.copy_stream, *this, moves, part.memory); },
                     [&] { part.copies_done.record({part.copy_stream, {}}); });
  };
  try {
    for (std::size_t place = 0; place < parts.size(); ++place) {
      if (!parts[place].share.empty() && shape.halo != 0) fetch_halos(place);
    }
  } catch (...) {
    // The caller will not finish an exchange that did not begin.
    ignoring_errors([this] { finish_halo_exchange(); });
    throw;
  }
}

void ArrayCore::finish_halo_exchange() {
  if (!halo_sources_) throw Error(ErrorKind::bad_state, "no halo exchange has begun");
  const std::vector<std::vector<std::size_t>> sources = std::move(*halo_sources_);
  halo_sources_.reset();
  if (shape.halo == 0) return;
  try_each(parts, [&](const Part& part) {
    const auto place = static_cast<std::size_t>(&part - parts.data());
    join_in_any_case([&] { part.stream.wait(part.copies_done, {}); },
                     [&] { make_parts_wait(*this, sources[place], part.copies_done); });
  });
}

void ArrayCore::synchronize() const {
  try_each(parts, [](const Part& part) { part.stream.synchronize(SourceLocation{}); });
}

void ArrayCore::require_same_rows(const char* operation, const ArrayCore& other) const {
  const auto are_alike = [](const Part& ours, const Part& theirs) {
    return ours.stream.device() == theirs.stream.device() && ours.share == theirs.share;
  };
  if (!std::ranges::equal(parts, other.parts, are_alike))
    reject(operation, ": the arrays must have the same rows on each device; redistribute one of them");
}

const std::size_t* ArrayCore::row_numbers(Part& part) {
  if (!part.row_numbers) {
    std::vector<std::size_t> numbers;
    if (const std::vector<Range> ranges = part.share.ranges(); ranges.size() > 1) {
      for (const Range rows : ranges) {
        for (std::size_t row = rows.begin; row < rows.end; ++row) numbers.push_back(row);
      }
    }
    DeviceBuffer<std::size_t> table({part.stream, {}}, numbers.size());
    polygpu::copy({part.stream, {}}, numbers, table);
    part.row_numbers = std::move(table);
  }
  return part.row_numbers->data();
}

}  // namespace polygpu::detail
