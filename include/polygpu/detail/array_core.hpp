// DistributedArray without its element type.
#pragma once

#include <polygpu/array_shape.hpp>
#include <polygpu/buffer.hpp>
#include <polygpu/distribution.hpp>
#include <polygpu/event.hpp>
#include <polygpu/matrix.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace polygpu::detail {

class Team;

/// Owns a distributed array's memory, streams and events. It has no lock: an array is used by one thread at a
/// time. The threads that scatter() and gather() start each work on a part of their own, and end before the
/// call returns.
class ArrayCore {
 public:
  /// One device's shard.
  struct Part {
    Stream stream;
    Stream copy_stream;  ///< For copies that overlap the stream's work.
    Share share;
    mutable DeviceBuffer<std::byte> memory;  ///< Its rows, with the halo on both sides.
    mutable Event ready;                     ///< Recorded on `stream`: after it, others may read the rows.
    mutable Event copies_done;  ///< Recorded on copy_stream: after it, this part has read the others' rows.
    std::optional<DeviceBuffer<std::size_t>> row_numbers{};  ///< Made by the first call of row_numbers().
  };

  ArrayCore(DeviceGroup devices, ArrayShape its_shape, std::size_t element_size,
            const Distribution& distribution);

  void scatter(const RawMatrix& whole);
  void gather(const RawMatrix& whole) const;
  /// `to` is dense, on any device, and is filled in the order of `stream`.
  void gather(const Stream& stream, DeviceSpan<std::byte> to) const;
  void copy_from(const ArrayCore& other);
  void begin_halo_exchange(Boundary boundary);
  void finish_halo_exchange();
  void synchronize() const;

  /// The parts' streams, for the algorithms. It is made at the first call.
  [[nodiscard]] const std::shared_ptr<Team>& team() const;
  /// Where each part starts among all elements, and then their number. Throws unless the parts follow one
  /// another.
  [[nodiscard]] std::vector<std::size_t> starts(const char* operation) const;

  /// Records each part's `ready`, for others to wait for before they read it.
  void mark_ready() const;
  /// Throws unless each device has the same rows of both.
  void require_same_rows(const char* operation, const ArrayCore& other) const;
  /// A table on the part's device of each of its rows' index in the whole array. Null if those are
  /// consecutive.
  const std::size_t* row_numbers(Part& part);

  [[nodiscard]] std::size_t row_bytes() const noexcept { return shape.columns * element_bytes; }
  /// Some of a part's rows. `places` count from its first row.
  [[nodiscard]] DeviceSpan<std::byte> rows_of(const Part& part, Range places) const;

  const DeviceGroup group;
  const ArrayShape shape;
  const std::size_t element_bytes;
  std::vector<Part> parts;

 private:
  /// While an exchange is under way, the other parts that each part has copied from.
  std::optional<std::vector<std::vector<std::size_t>>> halo_sources_;
  mutable std::shared_ptr<Team> team_;
};

/// Queues the kernel for some rows of the part at that place, on the input's stream.
using StencilRows = std::function<void(std::size_t place, Range rows)>;

/// The part of stencil() that needs no kernel: it checks the arrays, and orders the rows around the exchange.
void queue_stencil(ArrayCore& input, const ArrayCore& output, Boundary boundary, const StencilRows& compute);

}  // namespace polygpu::detail
