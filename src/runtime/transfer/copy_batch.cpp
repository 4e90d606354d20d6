// A batch is one kernel that reads a table of pieces. Where that kernel cannot reach both sides, the pieces
// are packed on one side, moved by one ordinary copy, and unpacked on the other.
#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/copy_batch.hpp>

#include <algorithm>
#include <cstring>
#include <span>

#include "runtime/launch/kernels.hpp"
#include "runtime/transfer/links.hpp"
#include "runtime/transfer/transfers.hpp"
#include "support/host_workers.hpp"

namespace polygpu {
namespace detail {
namespace {

// These two bound the pinned memory and the scratch memory that a long batch takes at a time.
constexpr std::size_t max_table_pieces = std::size_t{16} << 10;
constexpr std::size_t max_packed_bytes = std::size_t{16} << 20;
/// The kernel's widest access.
constexpr std::size_t packed_alignment = 16;

Block& allocate_table(const Operation& operation, const Stream& stream, std::size_t bytes) {
  StreamState& queue = state_of(stream);
  try {
    // A graph keeps its tables, so they cannot come from the bounded pool.
    if (!queue.is_capturing()) return queue.device.batch_tables.allocate(operation, stream, bytes);
  } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch): stuck streams may hold all of that pool
  }
  return queue.device.pinned.allocate(operation, stream, bytes);
}

void copy_in_kernel(const StreamAt& stream, std::span<const Piece> pieces) {
  const Operation operation("batched copy", stream);
  for (std::size_t first = 0; first < pieces.size(); first += max_table_pieces) {
    const auto part = pieces.subspan(first, std::min(max_table_pieces, pieces.size() - first));
    const std::unique_ptr<Block, decltype(&release)> table(
        &allocate_table(operation, stream.stream, part.size_bytes()), release);
    std::memcpy(table->data, part.data(), part.size_bytes());
    launch_piece_copies(stream, reinterpret_cast<const Piece*>(table->data), part.size());
  }
}

void copy_pieces_on_host(std::span<const Piece> pieces) {
  constexpr std::size_t pieces_per_turn = 256;  // so that a thread seldom has to ask for more
  std::size_t bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.bytes;
  for_each_on_host(divide_up(pieces.size(), pieces_per_turn), threads_for_copy(bytes), [&](std::size_t turn) {
    const auto rest = pieces.subspan(turn * pieces_per_turn);
    for (const Piece& piece : rest.first(std::min(pieces_per_turn, rest.size())))
      std::memcpy(piece.to, piece.from, piece.bytes);
  });
}

/// Owns the room for packed pieces next to one side of a batch. It lives within one call, on one thread.
class PackedSide {
 public:
  PackedSide(const StreamAt& stream, Place place, std::size_t bytes) : stream_(stream), place_(place) {
    if (place.space == MemorySpace::device) {
      const bool is_own = place.device == &state_of(stream.stream).device;
      const Stream there = is_own ? stream.stream : state_of(stream.stream).companion(*place.device);
      region = region_of(on_device_.emplace(StreamAt(there, stream.where), bytes));
    } else {
      on_host_.resize(bytes);
      region = region_of(on_host_);
    }
  }

  void run(std::span<const Piece> pieces) const {
    if (place_.space != MemorySpace::device) {
      stream_.stream.synchronize(stream_.where);
      return copy_pieces_on_host(pieces);
    }
    on_device(stream_.stream, *place_.device,
              [&](const Stream& there) { copy_in_kernel({there, stream_.where}, pieces); });
  }

  Region region;

 private:
  const StreamAt& stream_;
  Place place_;
  std::optional<DeviceBuffer<std::byte>> on_device_;
  std::vector<std::byte> on_host_;
};

void copy_packed(const StreamAt& stream, const BatchState::Direction& direction) {
  const auto padded = [](const Piece& piece) {
    return divide_up(piece.bytes, packed_alignment) * packed_alignment;
  };
  for (std::span<const Piece> rest = direction.pieces; !rest.empty();) {
    std::size_t count = 0;
    std::size_t bytes = 0;
    for (; count < rest.size() && bytes + padded(rest[count]) <= max_packed_bytes; ++count)
      bytes += padded(rest[count]);
    const PackedSide source(stream, direction.from, bytes);
    const PackedSide destination(stream, direction.to, bytes);

    std::vector<Piece> gather;
    std::vector<Piece> scatter;
    for (std::size_t at = 0; const Piece& piece : rest.first(count)) {
      gather.push_back({piece.from, source.region.data + at, piece.bytes});
      scatter.push_back({destination.region.data + at, piece.to, piece.bytes});
      at += padded(piece);
    }
    source.run(gather);
    copy(stream, source.region, destination.region);
    destination.run(scatter);
    rest = rest.subspan(count);
  }
}

/// One of the devices whose memory is copied, and the stream's own where there is a choice.
DeviceState& device_for_kernel(const BatchState::Direction& direction, DeviceState& own) {
  if (direction.from.device == &own) return own;
  if (direction.to.device != nullptr) return *direction.to.device;
  if (direction.from.device != nullptr) return *direction.from.device;
  return own;
}

void copy_direction(const StreamAt& stream, const BatchState::Direction& direction) {
  const Place& from = direction.from;
  const Place& to = direction.to;
  StreamState& queue = state_of(stream.stream);
  if (from.space == MemorySpace::host || to.space == MemorySpace::host) {
    queue.refuse_capture({"batched copy", stream}, "a copy with a host range, unlike a PinnedBuffer,");
    if (from.device != nullptr || to.device != nullptr) return copy_packed(stream, direction);
    stream.stream.synchronize(stream.where);
    return copy_pieces_on_host(direction.pieces);
  }
  if (from.device != nullptr && to.device != nullptr && !is_direct(queue, *from.device, *to.device)) {
    return copy_packed(stream, direction);
  }
  on_device(stream.stream, device_for_kernel(direction, queue.device), [&](const Stream& there) {
    const StreamAt at(there, stream.where);
    if (from.device != nullptr && to.device != nullptr)
      require_direct({"batched copy", at}, state_of(there), *from.device, *to.device);
    copy_in_kernel(at, direction.pieces);
  });
}

}  // namespace

void BatchState::add_any(Region source, Region destination) {
  const std::size_t bytes = source.row_bytes;
  if (bytes != destination.row_bytes) {
    reject("batched copy ", size, ": the source has ", bytes, " bytes but the destination has ",
           destination.row_bytes);
  }
  if (ranges_overlap(source.data, destination.data, bytes)) {
    reject("batched copy ", size, ": the source and the destination overlap");
  }
  const Place from = place_of(source);
  const Place to = place_of(destination);
  auto direction = std::ranges::find_if(
      directions, [&](const Direction& known) { return known.from == from && known.to == to; });
  if (direction == directions.end()) direction = directions.insert(direction, {from, to});
  for (std::size_t at = 0; at < bytes; at += max_piece_bytes) {
    direction->pieces.push_back(
        {source.data + at, destination.data + at, std::min(max_piece_bytes, bytes - at)});
  }
  direction->last_from_block = source.origin.block;
  direction->last_to_block = destination.origin.block;
  // Most batches use the same two buffers throughout; a repeat that is missed only costs time.
  for (Block* block : {source.origin.block, destination.origin.block}) {
    const std::size_t count = blocks.size();
    const bool is_recent =
        (count >= 1 && blocks[count - 1] == block) || (count >= 2 && blocks[count - 2] == block);
    if (block != nullptr && !is_recent) blocks.push_back(block);
  }
  ++size;
}

}  // namespace detail

void CopyBatch::clear() noexcept {
  for (auto& direction : state_.directions) direction.pieces.clear();
  state_.blocks.clear();
  state_.size = 0;
}

void copy(StreamAt stream, const CopyBatch& batch) {
  const detail::Operation operation("batched copy", stream);
  detail::state_of(stream.stream).require_recorded_if_due(operation);
  const detail::BatchState& state = detail::Access::state(batch);
  for (detail::Block* block : state.blocks) note_use(operation, block, detail::state_of(stream.stream));
  for (const auto& direction : state.directions) {
    if (!direction.pieces.empty()) detail::copy_direction(stream, direction);
  }
}

}  // namespace polygpu
