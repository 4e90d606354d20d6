#pragma once

#include <polygpu/detail/element_mismatch.hpp>
#include <polygpu/span.hpp>

#include <cstddef>
#include <functional>
#include <vector>

namespace polygpu {

namespace detail {

/// Longer ranges are cut into pieces, so that the kernel's work is spread evenly.
inline constexpr std::size_t max_piece_bytes = std::size_t{16} << 10;

struct Piece {
  const std::byte* from;
  std::byte* to;
  std::size_t bytes;
};

/// A memory space, and for device memory its device.
struct Place {
  MemorySpace space;
  DeviceState* device;

  friend bool operator==(const Place&, const Place&) = default;
};

inline Place place_of(const Region& region) noexcept {
  return {region.space, region.space == MemorySpace::device ? region.origin.device : nullptr};
}

/// Whether two ranges of that length share a byte.
inline bool ranges_overlap(const std::byte* one, const std::byte* other, std::size_t bytes) noexcept {
  return std::less{}(one, other + bytes) && std::less{}(other, one + bytes);
}

/// The pieces of a CopyBatch, by direction. It owns none of the memory that they name. It has no lock: like a
/// container, it may be read by several threads or changed by one.
struct BatchState {
  struct Direction {
    Place from;
    Place to;
    std::vector<Piece> pieces{};
    /// The buffers of the last piece, if there is one. They are in `blocks` already.
    Block* last_from_block = nullptr;
    Block* last_to_block = nullptr;
  };

  /// The usual copy is short and between the same buffers as the one before. That case is inline, because a
  /// call for each would take longer than the device takes to make the copies.
  void add(const Region& source, const Region& destination) {
    const std::size_t bytes = source.row_bytes;
    const bool is_one_piece = bytes == destination.row_bytes && bytes != 0 && bytes <= max_piece_bytes &&
                              !ranges_overlap(source.data, destination.data, bytes);
    for (Direction& direction : directions) {
      if (is_one_piece && !direction.pieces.empty() && direction.last_from_block == source.origin.block &&
          direction.last_to_block == destination.origin.block && direction.from == place_of(source) &&
          direction.to == place_of(destination)) {
        // Field by field, since a whole Piece would be built on the stack and then copied.
        Piece& piece = direction.pieces.emplace_back();
        piece.from = source.data;
        piece.to = destination.data;
        piece.bytes = bytes;
        ++size;
        return;
      }
    }
    add_any(source, destination);
  }
  void add_any(Region source, Region destination);

  std::vector<Direction> directions;
  std::vector<Block*> blocks;  ///< Of the buffers that the pieces lie in, perhaps with repeats.
  std::size_t size = 0;
};

}  // namespace detail

/// Many small copies, in any mix of directions, that are made together at a fraction of the cost of a call
/// each. They happen in no particular order, so none may write what another reads or writes. A batch may be
/// copied again and again while its memory lives.
class CopyBatch {
 public:
  /// Takes what copy() takes.
  template <class Source, class Destination>
    requires detail::CopyableTo<const Source, Destination>
  void add(const Source& source, Destination&& destination) {
    state_.add(detail::region_of(source), detail::region_of(destination));
  }
  /// @cond
  // This turns a copy between element types into a short error.
  template <int = 0>
  void add(detail::AnyElements<detail::Form::range>, detail::ElementTypesMustMatch<detail::Form::range>);
  /// @endcond

  [[nodiscard]] std::size_t size() const noexcept { return state_.size; }
  /// Empties the batch, and keeps its storage for the next one.
  void clear() noexcept;

 private:
  friend detail::Access;

  detail::BatchState state_;
};

/// Makes the batch's copies in the order of `stream`. The batch itself may change as soon as this returns.
void copy(StreamAt stream, const CopyBatch& batch);

}  // namespace polygpu
