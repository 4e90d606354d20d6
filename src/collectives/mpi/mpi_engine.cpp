// MPI's own collectives, a chunk at a time through pinned memory. A call waits for the rank's stream and for
// the other ranks, and returns with its last upload queued.
#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>
#include <array>

#include "collectives/arithmetic.hpp"
#include "collectives/mpi/ranks.hpp"
#include "runtime/device/operation.hpp"

namespace polygpu::detail {
namespace {

using Kind = Collective::Kind;
using Pinned = PinnedBuffer<std::byte>;

/// Bounds the pinned memory of an operand or a message, and keeps counts within the `int` that MPI takes.
constexpr std::size_t mpi_chunk_bytes = std::size_t{8} << 20;

template <class W>
MPI_Datatype mpi_datatype_of() {
  if constexpr (std::is_floating_point_v<W>) return sizeof(W) == 4 ? MPI_FLOAT : MPI_DOUBLE;
  if constexpr (std::is_signed_v<W>) return sizeof(W) == 4 ? MPI_INT32_T : MPI_INT64_T;
  return sizeof(W) == 4 ? MPI_UINT32_T : MPI_UINT64_T;
}

MPI_Op mpi_operator_of(Reduction reduction) {
  // In the order of Reduction. An average is a sum, which finish() divides.
  return std::array{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_SUM}.at(static_cast<std::size_t>(reduction));
}

/// Serves the one rank of this process, and shares the ownership of its Ranks. Only the thread that is using
/// the communicator touches it, so it has no lock.
class MpiEngine final : public Engine {
 public:
  MpiEngine(std::shared_ptr<Ranks> ranks, std::function<void(Streams)> await_streams)
      : ranks_(std::move(ranks)), await_streams_(std::move(await_streams)) {}

  [[nodiscard]] std::string_view name() const override { return "MPI"; }
  [[nodiscard]] bool can_be_captured() const override { return false; }

  void run(const CheckedCollective& collective, CallEvents& events) override {
    const CollectiveShape& shape = collective.shape;
    const auto rank = static_cast<std::size_t>(ranks_->rank());
    // The root has the most parts, so going by it gives every rank the same chunks.
    const std::size_t most_parts =
        std::max({shape.input_parts(shape.root), shape.output_parts(shape.root), 1UL});
    const std::size_t chunk = divide_up(mpi_chunk_bytes, most_parts * collective.type.bytes);
    const StreamAt stream(collective.streams[0], collective.where);
    std::size_t first = 0;
    // At least once, since a barrier has no elements.
    do {
      const std::size_t count = std::min(chunk, shape.count - first);
      const std::size_t bytes = count * collective.type.bytes;
      const auto on_device = [&](const Region& operand, std::size_t part) {
        return elements_of(operand, collective.type, part * shape.count + first, count);
      };
      const auto on_host = [&](Pinned& memory, std::size_t part) {
        return elements_of(region_of(memory), collective.type, part * count, count);
      };
      Ranks::Requests requests(*ranks_);
      Pinned& input = requests.keep(Pinned(stream, shape.input_parts(rank) * bytes));
      Pinned& output = requests.keep(Pinned(stream, shape.output_parts(rank) * bytes));
      for (std::size_t part = 0; part < shape.input_parts(rank); ++part)
        copy(stream, on_device(collective.inputs[0], part), on_host(input, part));
      await_streams_(collective.streams);
      if (shape.reduces()) {
        visit(collective.type.number,
              [&](auto zero) { reduce<decltype(zero)>(collective, count, input, output, requests); });
      } else {
        move_bytes(shape, static_cast<int>(bytes), input, output, requests);
      }
      for (std::size_t part = 0; part < shape.output_parts(rank); ++part)
        copy(stream, on_host(output, part), on_device(collective.outputs[0], part));
      first += count;
    } while (first < shape.count);
    events.end_separately(collective.streams);
  }

  // In rounds, each with the next chunk of every message.
  void run(const Exchange& exchange, CallEvents& events) override {
    const StreamAt stream(exchange.streams[0], exchange.where);
    for (std::size_t first = 0;; first += mpi_chunk_bytes) {
      Ranks::Requests requests(*ranks_);
      const std::vector<Chunk> sends = chunks_at(stream, first, exchange.sends, requests);
      const std::vector<Chunk> receives = chunks_at(stream, first, exchange.receives, requests);
      if (sends.empty() && receives.empty()) return events.end_separately(exchange.streams);
      for (const Chunk& chunk : sends) copy(stream, chunk.on_device, chunk.on_host);
      await_streams_(exchange.streams);
      for (const auto& [on_device, on_host, peer] : receives) {
        check_mpi(MPI_Irecv(on_host.data, static_cast<int>(on_host.bytes()), MPI_BYTE, peer, Ranks::data,
                            ranks_->comm(), requests.add(peer)));
      }
      for (const auto& [on_device, on_host, peer] : sends) {
        check_mpi(MPI_Isend(on_host.data, static_cast<int>(on_host.bytes()), MPI_BYTE, peer, Ranks::data,
                            ranks_->comm(), requests.add(peer)));
      }
      requests.finish(exchange.name);
      for (const Chunk& chunk : receives) copy(stream, chunk.on_host, chunk.on_device);
    }
  }

 private:
  struct Chunk {
    Region on_device;
    Region on_host;
    int peer;
  };

  static std::vector<Chunk> chunks_at(const StreamAt& stream, std::size_t first,
                                      const std::vector<LocalMessage>& messages, Ranks::Requests& requests) {
    std::vector<Chunk> chunks;
    for (const LocalMessage& message : messages) {
      if (message.memory.bytes() <= first) continue;
      const std::size_t bytes = std::min(mpi_chunk_bytes, message.memory.bytes() - first);
      chunks.push_back({elements_of(message.memory, element_type<std::byte>(), first, bytes),
                        region_of(requests.keep(Pinned(stream, bytes))), static_cast<int>(message.peer)});
    }
    return chunks;
  }

  /// The collectives that do no arithmetic.
  void move_bytes(const CollectiveShape& shape, int bytes, const Pinned& input, Pinned& output,
                  Ranks::Requests& requests) {
    MPI_Comm comm = ranks_->comm();
    if (shape.kind == Kind::broadcast) {
      std::ranges::copy(input, output.begin());
      check_mpi(
          MPI_Ibcast(output.data(), bytes, MPI_BYTE, static_cast<int>(shape.root), comm, requests.add()));
    } else if (shape.kind == Kind::barrier) {
      check_mpi(MPI_Ibarrier(comm, requests.add()));
    } else {
      const auto start = shape.kind == Kind::all_gather ? MPI_Iallgather : MPI_Ialltoall;
      check_mpi(start(input.data(), bytes, MPI_BYTE, output.data(), bytes, MPI_BYTE, comm, requests.add()));
    }
    requests.finish(shape.name());
  }

  /// In the wide type: MPI has no 16-bit floats, and some saturate small integers.
  template <class T>
  void reduce(const CheckedCollective& collective, std::size_t count, const Pinned& input, Pinned& output,
              Ranks::Requests& requests) {
    const CollectiveShape& shape = collective.shape;
    const auto given = retype<const T>(input.span());
    const auto* from = requests.keep(std::vector<Wide<T>>(given.begin(), given.end())).data();
    auto* to = requests.keep(std::vector<Wide<T>>(count)).data();
    const auto size = static_cast<int>(count);
    MPI_Datatype type = mpi_datatype_of<Wide<T>>();
    MPI_Op how = mpi_operator_of(collective.reduction);
    MPI_Comm comm = ranks_->comm();
    if (shape.kind == Kind::reduce) {
      check_mpi(MPI_Ireduce(from, to, size, type, how, static_cast<int>(shape.root), comm, requests.add()));
    } else {
      const auto start = shape.kind == Kind::all_reduce ? MPI_Iallreduce : MPI_Ireduce_scatter_block;
      check_mpi(start(from, to, size, type, how, comm, requests.add()));
    }
    requests.finish(shape.name());
    const auto results = retype<T>(output.span());
    for (std::size_t at = 0; at < results.size(); ++at)
      results[at] = finish<T>(collective.reduction, to[at], static_cast<unsigned>(shape.ranks));
  }

  std::shared_ptr<Ranks> ranks_;
  std::function<void(Streams)> await_streams_;
};

}  // namespace

std::unique_ptr<Engine> make_mpi_engine(std::shared_ptr<Ranks> ranks,
                                        std::function<void(Streams)> await_streams) {
  return std::make_unique<MpiEngine>(std::move(ranks), std::move(await_streams));
}

}  // namespace polygpu::detail
