#include "process_group.hpp"

#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>
#include <array>

namespace pg = polygpu;

namespace {

/// Bounds the device memory that a message takes.
constexpr std::size_t chunk_bytes = std::size_t{16} << 20;
constexpr std::size_t root = 0;

enum class Role : std::uint8_t { sender, receiver };

/// A communicator moves device memory, so host bytes pass through the device, a chunk at a time.
/// `communicate(chunk)` queues the send, receive or broadcast.
template <class Communicate>
void stage_through_device(pg::Communicator& ranks, std::span<std::byte> bytes, Role role,
                          Communicate communicate) {
  for (std::size_t first = 0; first < bytes.size(); first += chunk_bytes) {
    const auto part = bytes.subspan(first, std::min(chunk_bytes, bytes.size() - first));
    pg::DeviceBuffer<std::byte> chunk(ranks.stream(), part.size());
    if (role == Role::sender) pg::copy(ranks.stream(), part, chunk);
    communicate(chunk);
    ranks.synchronize();
    if (role == Role::receiver) pg::copy(ranks.stream(), chunk, part);
  }
}

void send_to_root(pg::Communicator& ranks, std::span<std::byte> bytes) {
  stage_through_device(ranks, bytes, Role::sender, [&](auto& chunk) { ranks.send(chunk, root); });
}

void receive_from(pg::Communicator& ranks, std::size_t rank, std::span<std::byte> bytes) {
  stage_through_device(ranks, bytes, Role::receiver, [&](auto& chunk) { ranks.receive(chunk, rank); });
}

/// One rank's Outcome, without pointers, so that it can be sent as bytes.
struct RankSummary {
  using Text = std::array<char, 128>;  ///< Ends in a zero; what is longer is cut off.

  double seconds;
  double sampled_error;
  double sampled_error_with_rounding;
  int device_index;
  Text device_name{};
  Text kernel{};
  std::size_t rows;
  std::size_t memory_bytes;
  std::size_t uploaded_bytes;
  std::size_t tile_products;
  std::size_t split_tile_products;
};

RankSummary summary_of(const Outcome& outcome) {
  const auto& [index, name, work] = outcome.devices.at(0);
  RankSummary summary{.seconds = outcome.seconds,
                      .sampled_error = outcome.sampled_error,
                      .sampled_error_with_rounding = outcome.sampled_error_with_rounding,
                      .device_index = index,
                      .rows = work.rows,
                      .memory_bytes = work.memory_bytes,
                      .uploaded_bytes = work.uploaded_bytes,
                      .tile_products = work.tile_products,
                      .split_tile_products = work.split_tile_products};
  name.copy(summary.device_name.data(), summary.device_name.size() - 1);
  work.kernel.copy(summary.kernel.data(), summary.kernel.size() - 1);
  return summary;
}

Outcome::DeviceLine device_line_of(const RankSummary& summary) {
  return {.index = summary.device_index,
          .name = summary.device_name.data(),
          .work = {.rows = summary.rows,
                   .kernel = summary.kernel.data(),
                   .memory_bytes = summary.memory_bytes,
                   .uploaded_bytes = summary.uploaded_bytes,
                   .tile_products = summary.tile_products,
                   .split_tile_products = summary.split_tile_products}};
}

}  // namespace

ProcessGroup::ProcessGroup(const Program& program, pg::Communicator* ranks, std::size_t rows,
                           pg::MatmulOptions& options)
    : ranks_(ranks),
      group_(ranks != nullptr ? ranks->group() : program.group()),
      rank_(ranks != nullptr ? ranks->rank() : 0) {
  if (program.was_given("--weights"))
    require_weight_for_each(options.distribution, ranks != nullptr ? ranks->size() : group_.size());
  if (ranks == nullptr) {
    shares_ = pg::Distribution::block().split(rows, 1);
    return;
  }
  shares_ = options.distribution.split(rows, ranks->size());
  options.distribution = pg::Distribution::block();
}

void ProcessGroup::broadcast_lines(std::span<std::byte> matrix, std::size_t line_bytes,
                                   const std::vector<pg::Share>& parts) const {
  if (ranks_ == nullptr) return;
  for (std::size_t owner = 0; owner < parts.size(); ++owner) {
    const Role role = owner == rank_ ? Role::sender : Role::receiver;
    for (const pg::Range lines : parts[owner].ranges()) {
      const auto bytes = matrix.subspan(lines.begin * line_bytes, lines.size() * line_bytes);
      stage_through_device(*ranks_, bytes, role, [&](auto& chunk) { ranks_->broadcast(chunk, owner); });
    }
  }
}

void ProcessGroup::gather_row_bytes(std::span<std::byte> own, std::span<std::byte> all,
                                    std::size_t row_bytes) const {
  if (!is_root()) return send_to_root(*ranks_, own);
  std::vector<std::byte> received;
  for (std::size_t rank = 0; rank < shares_.size(); ++rank) {
    std::span<std::byte> rest = own;
    if (rank != root) {
      received.resize(shares_[rank].size() * row_bytes);
      receive_from(*ranks_, rank, received);
      rest = received;
    }
    // A rank keeps its rows packed. Each range of them goes to its place in the whole.
    for (const pg::Range rows : shares_[rank].ranges()) {
      std::ranges::copy(rest.first(rows.size() * row_bytes), all.subspan(rows.begin * row_bytes).begin());
      rest = rest.subspan(rows.size() * row_bytes);
    }
  }
}

double ProcessGroup::largest_of_all_ranks(double own) const {
  if (ranks_ == nullptr) return own;
  std::array value{own};
  pg::DeviceBuffer<double> on_device(ranks_->stream(), 1);
  pg::copy(ranks_->stream(), value, on_device);
  ranks_->all_reduce(on_device, pg::Reduction::max);
  ranks_->synchronize();
  pg::copy(ranks_->stream(), on_device, value);
  return value[0];
}

void ProcessGroup::gather_outcome(Outcome& outcome) const {
  if (ranks_ == nullptr) return;
  RankSummary summary = summary_of(outcome);
  const auto bytes = std::as_writable_bytes(std::span(&summary, 1));
  if (!is_root()) return send_to_root(*ranks_, bytes);

  outcome.ranks = shares_.size();
  for (std::size_t rank = 1; rank < shares_.size(); ++rank) {
    receive_from(*ranks_, rank, bytes);
    outcome.seconds = std::max(outcome.seconds, summary.seconds);
    outcome.sampled_error = std::max(outcome.sampled_error, summary.sampled_error);
    outcome.sampled_error_with_rounding =
        std::max(outcome.sampled_error_with_rounding, summary.sampled_error_with_rounding);
    outcome.devices.push_back(device_line_of(summary));
  }
}
