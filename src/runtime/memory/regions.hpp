// Arithmetic on regions. Nothing here touches a device.
#pragma once

#include <polygpu/detail/region.hpp>

#include <cstddef>

namespace polygpu::detail {

bool overlap(const Region& one, const Region& other) noexcept;

/// Two regions of one shape.
struct Transfer {
  Region from;
  Region to;

  [[nodiscard]] std::size_t bytes() const noexcept { return from.bytes(); }
  /// About one of so many equal parts, in whole pages and within the bounds.
  [[nodiscard]] std::size_t part_bytes(std::size_t parts, std::size_t least, std::size_t most) const noexcept;
  /// The same bytes as one row, if neither side has gaps.
  [[nodiscard]] Transfer flattened() const noexcept;
};

/// A transfer cut into parts of at most `chunk_bytes`: runs of whole rows, or pieces of one long row.
class Chunks {
 public:
  Chunks(const Transfer& transfer, std::size_t chunk_bytes) noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] Transfer operator[](std::size_t index) const noexcept;

 private:
  Transfer transfer_;
  std::size_t width_;
  std::size_t height_;
  std::size_t per_row_;
  std::size_t size_;
};

/// A region of `shape`'s rows without gaps, at the start of pinned `memory`.
Region packed_like(const Region& shape, std::byte* memory) noexcept;

}  // namespace polygpu::detail
