#include "process_group.hpp"

#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>
#include <array>

namespace pg = polygpu;

namespace {

constexpr std::size_t chunk_bytes = std::size_t{16} << 20;

/// A communicator moves device memory, so host bytes pass through the device, a chunk at a time.
template <class Move>
void relay(pg::Communicator& ranks, std::span<std::byte> bytes, bool is_sender, Move move) {
  for (std::size_t first = 0; first < bytes.size(); first += chunk_bytes) {
    const auto part = bytes.subspan(first, std::min(chunk_bytes, bytes.size() - first));
    pg::DeviceBuffer<std::byte> chunk(ranks.stream(), part.size());
    if (is_sender) pg::copy(ranks.stream(), part, chunk);
    move(chunk);
    ranks.synchronize();
    if (!is_sender) pg::copy(ranks.stream(), chunk, part);
  }
}

void send_to_root(pg::Communicator& ranks, std::span<std::byte> bytes) {
  relay(ranks, bytes, true, [&](auto& chunk) { ranks.send(chunk, 0); });
}

void receive_from(pg::Communicator& ranks, std::size_t rank, std::span<std::byte> bytes) {
  relay(ranks, bytes, false, [&](auto& chunk) { ranks.receive(chunk, rank); });
}

/// One rank's Outcome, as bytes that can travel.
struct Summary {
  double seconds, sampled_error;
  int index;
  std::array<char, 128> name{}, kernel{};
  std::size_t rows, memory_bytes, uploaded_bytes, tile_products, split_tile_products;
};

}  // namespace

ProcessGroup::ProcessGroup(const Program& program, pg::Communicator* ranks, std::size_t rows,
                           pg::MatmulOptions& options)
    : ranks_(ranks),
      group_(ranks != nullptr ? ranks->group() : program.group()),
      rank_(ranks != nullptr ? ranks->rank() : 0) {
  if (program.was_given("--weights"))
    require_weight_for_each(options.distribution, ranks != nullptr ? ranks->size() : group_.size());
  shares_ = ranks != nullptr
                ? std::exchange(options.distribution, pg::Distribution::block()).split(rows, ranks->size())
                : pg::Distribution::block().split(rows, 1);
}

void ProcessGroup::broadcast_lines(std::span<std::byte> matrix, std::size_t line_bytes,
                                   const std::vector<pg::Share>& parts) const {
  for (std::size_t owner = 0; owner < parts.size() && ranks_ != nullptr; ++owner) {
    for (const pg::Range lines : parts[owner].ranges()) {
      relay(*ranks_, matrix.subspan(lines.begin * line_bytes, lines.size() * line_bytes), owner == rank_,
            [&](auto& chunk) { ranks_->broadcast(chunk, owner); });
    }
  }
}

void ProcessGroup::gather_row_bytes(std::span<std::byte> own, std::span<std::byte> all,
                                    std::size_t row_bytes) const {
  if (!is_root()) return send_to_root(*ranks_, own);
  std::vector<std::byte> received;
  for (std::size_t rank = 0; rank < shares_.size(); ++rank) {
    received.resize(rank == 0 ? 0 : shares_[rank].size() * row_bytes);
    receive_from(*ranks_, rank, received);
    std::span<std::byte> rest = rank == 0 ? own : received;
    for (const pg::Range rows : shares_[rank].ranges()) {
      std::ranges::copy(rest.first(rows.size() * row_bytes), all.subspan(rows.begin * row_bytes).begin());
      rest = rest.subspan(rows.size() * row_bytes);
    }
  }
}

void ProcessGroup::collect(Outcome& outcome) const {
  if (ranks_ == nullptr) return;
  const auto [index, name, work] = outcome.devices.at(0);
  Summary summary{outcome.seconds,
                  outcome.sampled_error,
                  index,
                  {},
                  {},
                  work.rows,
                  work.memory_bytes,
                  work.uploaded_bytes,
                  work.tile_products,
                  work.split_tile_products};
  name.copy(summary.name.data(), summary.name.size() - 1);
  work.kernel.copy(summary.kernel.data(), summary.kernel.size() - 1);
  const auto bytes = std::as_writable_bytes(std::span(&summary, 1));
  if (!is_root()) return send_to_root(*ranks_, bytes);

  outcome.ranks = shares_.size();
  for (std::size_t rank = 1; rank < shares_.size(); ++rank) {
    receive_from(*ranks_, rank, bytes);
    outcome.seconds = std::max(outcome.seconds, summary.seconds);
    outcome.sampled_error = std::max(outcome.sampled_error, summary.sampled_error);
    outcome.devices.push_back(
        {summary.index,
         summary.name.data(),
         {summary.rows, summary.kernel.data(), summary.memory_bytes, summary.uploaded_bytes, 0,
          summary.tile_products, summary.split_tile_products}});
  }
}
