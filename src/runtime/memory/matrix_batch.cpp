#include <polygpu/matrix_batch.hpp>

#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

/// The bytes from a region's first to its last.
std::size_t reach_of(const Region& region) {
  return region.bytes() == 0 ? 0 : (region.rows - 1) * region.pitch + region.row_bytes;
}

/// The matrices' lines as one wider matrix's, if they lie side by side, as the heads of an attention layer
/// do.
std::optional<Region> side_by_side(const RawBatch& batch) {
  Region wide = batch.first.region();
  wide.row_bytes += (batch.count - 1) * batch.stride * batch.first.element_bytes;
  if (wide.row_bytes > wide.pitch) return std::nullopt;
  return wide;
}

}  // namespace

RawBatch RawBatch::over(const Region& storage, std::size_t element_bytes, std::size_t count, std::size_t rows,
                        std::size_t columns, Layout layout, std::optional<std::size_t> leading_dimension,
                        std::optional<std::size_t> stride) {
  // With no matrices, their shape takes no room.
  Region room = storage;
  if (count == 0) room.row_bytes = SIZE_MAX;
  const RawMatrix first = RawMatrix::over(room, element_bytes, rows, columns, layout, leading_dimension);
  const Region lines = first.region();
  const std::size_t distance = stride.value_or(lines.rows * first.leading_dimension);
  if (count <= 1 || lines.bytes() == 0) return {first, count, lines.bytes() == 0 ? 0 : distance};

  const std::size_t spare = (storage.bytes() - reach_of(lines)) / element_bytes;
  if (distance > spare / (count - 1)) {
    reject(count, " matrices of ", rows, " x ", columns, " with a stride of ", distance, " do not fit into ",
           storage.bytes() / element_bytes, " elements");
  }
  return {first, count, distance};
}

RawMatrix RawBatch::at(std::size_t index) const {
  if (index >= count) reject("there is no matrix ", index, " in a batch of ", count);
  RawMatrix matrix = first;
  matrix.data += index * stride * first.element_bytes;
  return matrix;
}

bool RawBatch::are_apart() const noexcept {
  const Region lines = first.region();
  const std::size_t stride_bytes = stride * first.element_bytes;
  if (count <= 1 || stride_bytes >= reach_of(lines)) return true;
  return stride_bytes >= lines.row_bytes && side_by_side(*this);
}

Region RawBatch::region() const noexcept {
  Region all = first.region();
  if (count == 0) all.rows = 0;
  if (count <= 1 || all.bytes() == 0) return all;
  if (const auto wide = side_by_side(*this)) return *wide;
  all.row_bytes = reach_of(all) + (count - 1) * stride * first.element_bytes;
  all.pitch = all.row_bytes;
  all.rows = 1;
  return all;
}

}  // namespace polygpu::detail
