// Where the rows of a distributed array are. Nothing here touches a device.
#pragma once

#include <polygpu/detail/array_core.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace polygpu::detail {

/// Consecutive places of one part, and the row of a destination that the first goes to.
struct RowMove {
  std::size_t part;
  Range places;
  std::size_t to;

  friend bool operator==(const RowMove&, const RowMove&) = default;
};

/// Finds which part holds each row of the whole array, and where. It does not change once it is made.
class RowMap {
 public:
  explicit RowMap(std::span<const Share> shares);

  /// Adds the moves that bring `rows` of the whole to a destination, from its row `to` on.
  void locate(Range rows, std::size_t to, std::vector<RowMove>& moves) const;
  /// For the halos around `own`, where the destination starts with the first halo.
  [[nodiscard]] std::vector<RowMove> halos(Range own, std::size_t width, Boundary boundary) const;

 private:
  /// Each run of consecutive rows, as a move whose destination is the whole array. Sorted by `to`.
  std::vector<RowMove> runs_;
  std::size_t rows_ = 0;
};

RowMap row_map_of(const ArrayCore& array);

/// The parts that the moves read, each once.
std::vector<std::size_t> parts_read_by(std::span<const RowMove> moves);

/// Queues the moves on `stream`, after the `ready` of the parts that they read. Those must not write the rows
/// before `stream` has passed this point, even if this throws.
void fetch_rows(const Stream& stream, const ArrayCore& source, std::span<const RowMove> moves,
                DeviceSpan<std::byte> to);

}  // namespace polygpu::detail
