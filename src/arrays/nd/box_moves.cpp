#include "arrays/nd/box_moves.hpp"

#include <map>

#include "arrays/nd/box_kernel.hpp"

namespace polygpu::detail {
namespace {

/// The boxes that one place sends, or receives, one after another in a buffer and grouped by the other rank.
class PackedBoxes {
 public:
  enum class Role : std::uint8_t { sent, received };

  PackedBoxes(const Stream& stream, std::span<const BoxMove> moves, std::size_t rank, Role role,
              std::size_t element_bytes)
      : element_bytes_(element_bytes), buffer_({stream, {}}, 0) {
    std::size_t points = 0;
    for (const BoxMove& move : moves) {
      const bool is_sent = role == Role::sent;
      if (move.from_rank == move.to_rank || (is_sent ? move.from_rank : move.to_rank) != rank) continue;
      by_peer_[is_sent ? move.to_rank : move.from_rank].push_back(&move);
      points += move.size();
    }
    buffer_ = DeviceBuffer<std::byte>({stream, {}}, points * element_bytes);
  }

  /// Calls visit(move, address) for each box, and adds a Send or a Receive for each peer.
  template <class Message, class Visit>
  void lay_out(std::vector<Message>& messages, Visit visit) {
    std::size_t end = 0;
    for (const auto& [peer, moves] : by_peer_) {
      const std::size_t begin = end;
      for (const BoxMove* move : moves) {
        visit(*move, buffer_.data() + end);
        end += move->size() * element_bytes_;
      }
      messages.emplace_back(buffer_.subspan(begin, end - begin), peer);
    }
  }

 private:
  std::size_t element_bytes_;
  std::map<std::size_t, std::vector<const BoxMove*>> by_peer_;
  DeviceBuffer<std::byte> buffer_;
};

}  // namespace

void move_boxes_directly(std::span<const BoxMove> moves, const NdCore& from, const NdCore& to) {
  const Team& team = to.team();
  for (std::size_t place = 0; place < team.places(); ++place) {
    std::vector<BoxCopy> copies;
    for (const BoxMove& move : moves) {
      if (move.to_rank != place) continue;
      team.reach(place, move.from_rank);
      copies.push_back(
          {from.use(move.from_rank), move.source, to.use(place), move.destination, move.extents});
    }
    launch_box_copies(team.streams[place], copies, to.element_bytes);
  }
}

void move_boxes_in_messages(std::span<const BoxMove> moves, const NdCore& from, const NdCore& to,
                            const std::vector<Stream>& streams) {
  Team& team = to.team();
  std::vector<PackedBoxes> buffers;
  std::vector<Send> sends;
  std::vector<Receive> receives;
  std::vector<std::vector<BoxCopy>> unpacking(team.places());
  for (std::size_t place = 0; place < team.places(); ++place) {
    const std::size_t rank = team.first_rank + place;
    const std::byte* source = from.use(place);
    std::byte* destination = to.use(place);
    std::vector<BoxCopy> packing;
    for (const BoxMove& move : moves) {
      if (move.from_rank == rank && move.to_rank == rank)
        packing.push_back({source, move.source, destination, move.destination, move.extents});
    }
    buffers.emplace_back(streams[place], moves, rank, PackedBoxes::Role::sent, to.element_bytes)
        .lay_out(sends, [&](const BoxMove& move, std::byte* packed) {
          packing.push_back({source, move.source, packed, Placement::dense(move.extents), move.extents});
        });
    buffers.emplace_back(streams[place], moves, rank, PackedBoxes::Role::received, to.element_bytes)
        .lay_out(receives, [&](const BoxMove& move, const std::byte* packed) {
          unpacking[place].push_back(
              {packed, Placement::dense(move.extents), destination, move.destination, move.extents});
        });
    launch_box_copies(streams[place], packing, to.element_bytes);
  }
  team.communicator().on(streams).send_and_receive(sends, receives, {});
  for (std::size_t place = 0; place < team.places(); ++place)
    launch_box_copies(streams[place], unpacking[place], to.element_bytes);
}

}  // namespace polygpu::detail
