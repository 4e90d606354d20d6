#pragma once

#include <polygpu/stream.hpp>

#include <array>
#include <memory>

namespace polygpu::detail {

/// The streams of one product on one device.
struct Lanes {
  explicit Lanes(Device device);

  // Transfers may be done by kernels, which should not queue behind a long product.
  Stream upload;
  Stream from_peers;
  Stream download;
  /// Tiles of C alternate between two, so that one product fills the units that another's last blocks leave
  /// idle.
  std::array<Stream, 2> compute;

  /// Waits for all, whatever fails.
  void drain() const noexcept;
};

struct ReturnLanes {
  void operator()(Lanes* lanes) const noexcept;
};

/// Lanes are kept between products, and with them their BLAS handles and their claim on cached memory.
using LanesLease = std::unique_ptr<Lanes, ReturnLanes>;
LanesLease lease_lanes(Device device);

}  // namespace polygpu::detail
