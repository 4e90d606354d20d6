// How fast data moves. Every transfer's data is verified, and wrong data or a hang is an Error.
#pragma once

#include <polygpu/device.hpp>

#include <chrono>
#include <cstddef>

namespace polygpu {

/// Each figure is the median of several runs.
struct TransferSpeed {
  double bytes_per_second;
  /// The time from queueing a copy of 4 bytes until the host knows that they have arrived.
  std::chrono::duration<double> latency;
};

struct BandwidthOptions {
  /// The size of one transfer. 0 means 1 GiB, or at most a sixteenth of the free memory.
  std::size_t bytes = 0;
  std::chrono::nanoseconds timeout = std::chrono::seconds(10);  ///< For one transfer.
};

/// Measures copies from pinned host memory to the device.
TransferSpeed measure_upload(Device device, const BandwidthOptions& options = {});
/// Measures copies from the device to pinned host memory.
TransferSpeed measure_download(Device device, const BandwidthOptions& options = {});
/// Measures copies between two devices, by the route that copy() takes. If they are one device, the bytes
/// read and the bytes written both count.
TransferSpeed measure_copy(Device from, Device to, const BandwidthOptions& options = {});
/// Measures copies in both directions at once, and gives the sum of the two speeds.
TransferSpeed measure_exchange(Device one, Device other, const BandwidthOptions& options = {});

}  // namespace polygpu
