#pragma once

#include <polygpu/span.hpp>

#include <cstddef>
#include <vector>

namespace polygpu {

namespace detail {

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

struct BatchState {
  struct Direction {
    Place from;
    Place to;
    std::vector<Piece> pieces;
  };

  void add(const Region& source, const Region& destination);

  std::vector<Direction> directions;
  std::vector<Block*> blocks;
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
