#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/detail/element_type.hpp>

#include "collectives/ghosts/ghost_plan.hpp"
#include "collectives/recent_values.hpp"

namespace polygpu::detail {

/// One rank's part of a ghost exchange: its tables and scratch memory on its device, and the kernels before
/// and after the messages. Only the thread that is using the communicator touches it, so it has no lock.
class GhostPart {
 public:
  /// `packed` has the offset of each owned element that is sent, in the order of sending. It returns once the
  /// tables are on the device, so that any stream may read them.
  GhostPart(const StreamAt& stream, std::size_t owned, std::size_t ghosts, const IndexList& packed,
            const IndexList& ghost_of_arrival);

  /// The memory of one call.
  struct Memory {
    ElementType type;
    Region owned;
    Region ghosts;
    Region packed{};    ///< The owned elements as they travel.
    Region arrivals{};  ///< The ghosts as they travel. It is `ghosts` itself, if those are in that order.
  };

  /// Fills in `packed` and `arrivals`. Each stream has its own, so calls on different streams do not meet.
  void find_scratch(const StreamAt& stream, Memory& memory);

  void pack_owned(const StreamAt& stream, const Memory& memory) const;
  void unpack_ghosts(const StreamAt& stream, const Memory& memory) const;
  void pack_ghosts(const StreamAt& stream, const Memory& memory) const;
  void add_to_owned(const StreamAt& stream, const Memory& memory) const;

  const std::size_t owned_size;
  const std::size_t ghost_size;

 private:
  using Table = DeviceBuffer<std::size_t>;
  static constexpr std::size_t most_streams_with_scratch = 8;

  GhostPart(const StreamAt& stream, std::size_t owned, std::size_t ghosts, const IndexList& packed,
            const IndexList& ghost_of_arrival, const GhostSums& sums);

  Table packed_, ghost_of_arrival_, sum_elements_, sum_starts_, sum_terms_;
  RecentValues<Stream, DeviceBuffer<std::byte>, most_streams_with_scratch> scratch_;
};

}  // namespace polygpu::detail
