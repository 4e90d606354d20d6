// The second half of a reduction, without its types: from the blocks' partial results to one value.
#pragma once

#include <polygpu/buffer.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

namespace polygpu::detail {

/// What the kernel that combines partial results reads and writes. It may reach into other devices.
struct FoldOperands {
  static constexpr unsigned max_devices = 16;

  void add_source(const std::byte* partials, std::size_t count) noexcept {
    sources[source_count] = partials;
    counts[source_count++] = count;
  }
  void add_target(std::byte* target) noexcept { targets[target_count++] = target; }

  bool is_final = true;  ///< The targets get the result, and not one more partial result.
  unsigned source_count = 0;
  unsigned target_count = 0;
  const std::byte* sources[max_devices] = {};
  std::size_t counts[max_devices] = {};
  std::byte* targets[max_devices] = {};
};

/// A reduction's types and its operation.
struct Fold {
  std::size_t partial_bytes;
  std::size_t result_bytes;
  std::function<void(const StreamAt&, const FoldOperands&)> launch;
};

struct Destination {
  Region memory;
  const Stream* owner = nullptr;  ///< For a DeviceScalar's copy: the stream on which it will be read.
};

/// Owns partial results on one stream, or on all of an array's. One thread uses it at a time.
class Partials {
 public:
  Partials() = default;
  Partials(const Partials&) = delete;
  Partials& operator=(const Partials&) = delete;
  virtual ~Partials() = default;

  /// The stream that writes a single destination.
  [[nodiscard]] virtual const Stream& stream() const = 0;
  /// Queues the result's way to one destination, or to a DeviceScalar's copies.
  virtual void deliver(std::span<const Destination> destinations, SourceLocation where) = 0;
  /// Waits until the first destination has been written.
  virtual void wait(SourceLocation where) = 0;
};

/// For partial results on the stream of their buffer.
std::unique_ptr<Partials> make_partials(DeviceBuffer<std::byte> partials, Fold fold);

/// Throws unless the destination has room for exactly the result, and its owner is in order with `stream`.
/// Returns its address.
std::byte* prepare_destination(const StreamAt& stream, const Destination& destination, const Fold& fold);

}  // namespace polygpu::detail
