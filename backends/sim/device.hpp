#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>

#include "sim/config.hpp"
#include "sim/stream.hpp"

namespace polygpu::sim {

inline constexpr unsigned max_block_threads = 1024;
inline constexpr int compute_units = 64;

struct Device {
  Device(int place, const DeviceConfig& settings) : ordinal(place), config(settings) {}

  int ordinal;
  DeviceConfig config;
  bool started = false;
  std::atomic<Error> lost = polygpuSimSuccess;  ///< Once set, every call on the device returns it.
  std::uint64_t operations = 0;
  std::size_t allocated_bytes = 0;
  std::set<int> peers;  ///< The ordinals whose memory this device may reach.
  std::shared_ptr<Stream> null_stream;
};

struct Limits {
  dim3 block;
  dim3 grid;
  std::size_t shared_bytes;
  std::size_t shared_bytes_on_request;
  int lowest_priority;
  int highest_priority;
};

/// An H100's or an MI250's.
constexpr Limits limits_of(Vendor vendor) {
  constexpr unsigned int_max = 0x7fffffff;
  if (vendor == Vendor::amd) return {{1024, 1024, 1024}, {int_max, 65536, 65536}, 64 << 10, 64 << 10, 1, -1};
  return {{1024, 1024, 64}, {int_max, 65535, 65535}, 48 << 10, 227 << 10, 0, -5};
}

}  // namespace polygpu::sim
