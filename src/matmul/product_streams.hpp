#pragma once

#include <polygpu/stream.hpp>

#include <array>
#include <memory>

namespace polygpu::detail {

/// The streams of one product on one device. A lease gives them to one product at a time, whose threads may
/// all use them.
struct ProductStreams {
  explicit ProductStreams(Device device);

  // Transfers may be done by kernels, which should not queue behind a long product.
  Stream upload;
  Stream from_peers;
  Stream download;
  /// Tiles of C alternate between two, so that one product fills the units that another's last blocks leave
  /// idle.
  std::array<Stream, 2> compute;

  /// Waits for all of them, and ignores their errors.
  void synchronize_all_quietly() const noexcept;
  /// Whether one has failed or is stuck, so that they must not serve another product.
  [[nodiscard]] bool has_a_fault() const noexcept;

 private:
  [[nodiscard]] std::array<const Stream*, 5> all() const noexcept {
    return {&upload, &from_peers, &compute.front(), &compute.back(), &download};
  }
};

struct ReturnStreams {
  void operator()(ProductStreams* streams) const noexcept;
};

/// When a lease ends, its streams are kept for the next product, and with them their BLAS handles and their
/// claim on cached memory.
using StreamsLease = std::unique_ptr<ProductStreams, ReturnStreams>;
StreamsLease lease_streams(Device device);

}  // namespace polygpu::detail
