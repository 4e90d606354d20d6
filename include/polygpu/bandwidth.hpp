// How fast data moves. Every transfer's data is verified, and wrong data or a hang is an Error.
#pragma once

#include <polygpu/device.hpp>

#include <chrono>
#include <cstddef>

namespace polygpu {

/// Medians.
struct TransferSpeed {
  double bytes_per_second;
  std::chrono::duration<double>
      latency;  ///< From queueing 4 bytes until the host knows that they have arrived.
};

struct BandwidthOptions {
  std::size_t bytes =
      0;  ///< Of one transfer. By default 1 GiB, or a sixteenth of the free memory if that is less.
  std::chrono::nanoseconds timeout = std::chrono::seconds(10);  ///< For one transfer.
};

/// From and to pinned memory.
TransferSpeed measure_upload(Device device, const BandwidthOptions& options = {});
TransferSpeed measure_download(Device device, const BandwidthOptions& options = {});
/// By the route that copy() takes. Within one device, the bytes read and the bytes written both count.
TransferSpeed measure_copy(Device from, Device to, const BandwidthOptions& options = {});
/// The sum of both directions at once.
TransferSpeed measure_exchange(Device one, Device other, const BandwidthOptions& options = {});

}  // namespace polygpu
