#include "runtime/memory/regions.hpp"

#include <polygpu/launch_shape.hpp>

#include <algorithm>
#include <cstdint>

namespace polygpu::detail {

bool overlap(const Region& one, const Region& other) noexcept {
  if (one.bytes() == 0 || other.bytes() == 0) return false;
  const auto start = [](const Region& region, std::size_t row) {
    return reinterpret_cast<std::uintptr_t>(region.data) + row * region.pitch;
  };
  const auto end = [&](const Region& region, std::size_t row) {
    return start(region, row) + region.row_bytes;
  };
  if (end(one, one.rows - 1) <= start(other, 0) || end(other, other.rows - 1) <= start(one, 0)) return false;
  // Blocks of one matrix interleave without touching, so walk the rows of both in address order.
  for (std::size_t i = 0, j = 0; i < one.rows && j < other.rows;) {
    if (end(one, i) <= start(other, j)) {
      ++i;
    } else if (end(other, j) <= start(one, i)) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

std::size_t Transfer::part_bytes(std::size_t parts, std::size_t least, std::size_t most) const noexcept {
  return std::clamp(bytes() / parts / host_page_bytes * host_page_bytes, least, most);
}

Transfer Transfer::flattened() const noexcept {
  if (from.rows > 1 && (from.pitch != from.row_bytes || to.pitch != to.row_bytes)) return *this;
  Transfer flat = *this;
  for (Region* side : {&flat.from, &flat.to}) {
    side->row_bytes = side->pitch = bytes();
    side->rows = 1;
  }
  return flat;
}

Chunks::Chunks(const Transfer& transfer, std::size_t chunk_bytes) noexcept
    : transfer_(transfer),
      width_(std::clamp<std::size_t>(transfer.from.row_bytes, 1, chunk_bytes)),
      height_(chunk_bytes / width_),
      per_row_(divide_up(transfer.from.row_bytes, width_)),
      size_(per_row_ * divide_up(transfer.from.rows, height_)) {}

Transfer Chunks::operator[](std::size_t index) const noexcept {
  const std::size_t row = index / per_row_ * height_;
  const std::size_t column = index % per_row_ * width_;
  Transfer chunk = transfer_;
  for (Region* side : {&chunk.from, &chunk.to}) {
    side->data += row * side->pitch + column;
    side->row_bytes = std::min(width_, side->row_bytes - column);
    side->rows = std::min(height_, side->rows - row);
  }
  return chunk;
}

Region packed_like(const Region& shape, std::byte* memory) noexcept {
  return {.data = memory, .row_bytes = shape.row_bytes, .rows = shape.rows, .space = MemorySpace::pinned};
}

}  // namespace polygpu::detail
