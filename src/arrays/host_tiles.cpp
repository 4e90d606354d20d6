#include "arrays/host_tiles.hpp"

#include <polygpu/copy.hpp>

#include "runtime/transfer/host_copy.hpp"
#include "support/host_workers.hpp"

namespace polygpu::detail {
namespace {

RawMatrix submatrix(const RawMatrix& matrix, Range rows, Range columns) {
  return matrix.block(rows.begin, columns.begin, rows.size(), columns.size());
}

/// Calls move(rows in the matrix, the same rows in the packed tile) for each range, on several threads.
template <class Move>
void for_each_packed_range(const RawMatrix& matrix, const std::vector<Range>& ranges, Range columns,
                           const RawMatrix& packed, Move move) {
  std::vector<std::size_t> places{0};
  for (const Range& range : ranges) places.push_back(places.back() + range.size());
  for_each_on_host(ranges.size(), threads_for_copy(packed.region().bytes()), [&](std::size_t index) {
    move(submatrix(matrix, ranges[index], columns).region(),
         submatrix(packed, {places[index], places[index + 1]}, {0, packed.columns}).region());
  });
}

}  // namespace

RawMatrix HostTiles::packed_like(const RawMatrix& tile) {
  packed_.resize(tile.region().bytes());
  return RawMatrix::over(region_of(packed_), tile.element_bytes, tile.rows, tile.columns, tile.layout);
}

void HostTiles::upload(const StreamAt& stream, Range places, Range columns, const RawMatrix& tile) {
  const std::vector<Range> ranges = rows_.ranges(places);
  if (ranges.size() == 1) return copy(stream, submatrix(matrix_, ranges[0], columns), tile);
  const RawMatrix packed = packed_like(tile);
  for_each_packed_range(matrix_, ranges, columns, packed,
                        [](const Region& whole, const Region& own) { copy_on_host({whole, own}); });
  copy(stream, packed, tile);
}

void HostTiles::download(const StreamAt& stream, const RawMatrix& tile, Range places, Range columns) {
  const std::vector<Range> ranges = rows_.ranges(places);
  if (ranges.size() == 1) return copy(stream, tile, submatrix(matrix_, ranges[0], columns));
  const RawMatrix packed = packed_like(tile);
  copy(stream, tile, packed);
  for_each_packed_range(matrix_, ranges, columns, packed,
                        [](const Region& whole, const Region& own) { copy_on_host({own, whole}); });
}

}  // namespace polygpu::detail
