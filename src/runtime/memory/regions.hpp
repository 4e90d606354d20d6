// Arithmetic on regions. Nothing here touches a device.
#pragma once

#include <polygpu/detail/region.hpp>

#include <cstddef>

namespace polygpu::detail {

/// The host's page size, as far as copies are tuned for it. Nothing goes wrong where pages are larger.
inline constexpr std::size_t host_page_bytes = 4096;

/// Whether two regions have a byte in common.
bool overlap(const Region& one, const Region& other) noexcept;

/// A copy's source and destination, which have the same number and length of rows.
struct Transfer {
  Region from;
  Region to;

  [[nodiscard]] std::size_t bytes() const noexcept { return from.bytes(); }
  /// A chunk size that cuts the transfer into about `parts` parts: in whole pages, and from `least` to `most`
  /// bytes.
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
  std::size_t width_;    ///< The bytes that a chunk takes of each of its rows.
  std::size_t height_;   ///< The rows in a chunk.
  std::size_t per_row_;  ///< The chunks that it takes to cover one row.
  std::size_t size_;
};

/// A region of `shape`'s rows without gaps, at the start of pinned `memory`.
Region packed_like(const Region& shape, std::byte* memory) noexcept;

}  // namespace polygpu::detail
