#include "arrays/row_moves.hpp"

#include <polygpu/copy.hpp>
#include <polygpu/copy_batch.hpp>

#include <algorithm>

namespace polygpu::detail {
namespace {

/// For a row so far beyond an end of the array: how far from that end is the row that it repeats. A wide halo
/// is mirrored at both ends in turn.
std::size_t distance_inside(std::size_t beyond, std::size_t rows, Boundary boundary) {
  if (boundary == Boundary::clamped || rows == 1) return 0;
  const std::size_t there_and_back = 2 * (rows - 1);
  const std::size_t travelled = beyond % there_and_back;
  return std::min(travelled, there_and_back - travelled);
}

}  // namespace

RowMap::RowMap(std::span<const Share> shares) {
  for (std::size_t part = 0; part < shares.size(); ++part) {
    for (std::size_t place = 0; const Range rows : shares[part].ranges()) {
      runs_.push_back({part, {place, place + rows.size()}, rows.begin});
      place += rows.size();
    }
    rows_ += shares[part].size();
  }
  std::ranges::sort(runs_, {}, &RowMove::to);
}

void RowMap::locate(Range rows, std::size_t to, std::vector<RowMove>& moves) const {
  if (rows.size() == 0) return;
  auto run = std::prev(std::ranges::upper_bound(runs_, rows.begin, {}, &RowMove::to));
  for (std::size_t row = rows.begin; row < rows.end; ++run) {
    const std::size_t first = run->places.begin + (row - run->to);
    const std::size_t count = std::min(run->places.end - first, rows.end - row);
    moves.push_back({run->part, {first, first + count}, to + (row - rows.begin)});
    row += count;
  }
}

std::vector<RowMove> RowMap::halos(Range own, std::size_t width, Boundary boundary) const {
  std::vector<RowMove> moves;
  if (own.size() == 0) return moves;
  const std::size_t second_halo = width + own.size();
  if (boundary != Boundary::periodic) {
    const std::size_t before = std::min(width, own.begin);
    const std::size_t after = std::min(width, rows_ - own.end);
    locate({own.begin - before, own.begin}, width - before, moves);
    locate({own.end, own.end + after}, second_halo, moves);
    if (boundary == Boundary::fixed) return moves;
    const auto locate_row = [&](std::size_t row, std::size_t to) { locate({row, row + 1}, to, moves); };
    for (std::size_t beyond = 1; beyond <= width - before; ++beyond)
      locate_row(distance_inside(beyond, rows_, boundary), width - before - beyond);
    for (std::size_t beyond = 1; beyond <= width - after; ++beyond)
      locate_row(rows_ - 1 - distance_inside(beyond, rows_, boundary), second_halo + after + beyond - 1);
    return moves;
  }
  // A halo that is wider than the array goes round it more than once.
  const auto locate_wrapping = [&](std::size_t row, std::size_t to) {
    for (std::size_t left = width; left > 0;) {
      const std::size_t count = std::min(left, rows_ - row);
      locate({row, row + count}, to, moves);
      row = 0;
      to += count;
      left -= count;
    }
  };
  locate_wrapping((own.begin + rows_ - width % rows_) % rows_, 0);
  locate_wrapping(own.end % rows_, second_halo);
  return moves;
}

RowMap row_map_of(const ArrayCore& array) {
  std::vector<Share> shares;
  for (const ArrayCore::Part& part : array.parts) shares.push_back(part.share);
  return RowMap(shares);
}

std::vector<std::size_t> parts_read_by(std::span<const RowMove> moves) {
  std::vector<std::size_t> parts;
  for (const RowMove& move : moves) {
    if (std::ranges::count(parts, move.part) == 0) parts.push_back(move.part);
  }
  return parts;
}

void fetch_rows(const Stream& stream, const ArrayCore& source, std::span<const RowMove> moves,
                DeviceSpan<std::byte> to) {
  // Consecutive rows make a few large moves for each part. A cyclic distribution makes many small ones.
  constexpr std::size_t max_single_copies_per_part = 4;
  const bool is_worth_a_batch = moves.size() > max_single_copies_per_part * source.parts.size();
  for (const std::size_t part : parts_read_by(moves)) stream.wait(source.parts[part].ready, {});
  CopyBatch batch;
  for (const RowMove& move : moves) {
    const ArrayCore::Part& part = source.parts[move.part];
    const DeviceSpan<std::byte> rows = source.rows_of(part, move.places);
    const DeviceSpan<std::byte> room = to.subspan(move.to * source.row_bytes(), rows.size());
    if (is_worth_a_batch) {
      batch.add(rows, room);
    } else {
      polygpu::copy({stream, {}}, rows, room);
    }
  }
  polygpu::copy({stream, {}}, batch);
}

}  // namespace polygpu::detail
